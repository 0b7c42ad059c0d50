import pytest

from pytest_agentbench.cli import main
from tests.support.projects import ANSWER, BUNDLED


def validate(path, capsys, *options):
    def snapshot():
        return {one: one.stat().st_mtime_ns for one in path.rglob("*")}

    before = snapshot()
    status = main(["validate", "--sandbox=bubblewrap", *options, str(path)])
    assert snapshot() == before
    lines = capsys.readouterr().out.splitlines()
    assert status == (1 if lines else 0)
    return lines


@pytest.mark.parametrize("task", BUNDLED, ids=lambda task: task.name)
def test_a_bundled_task_is_clean(task, capsys):
    assert validate(task, capsys, "--mutate") == []


def test_a_task_that_passes_idle_and_whose_solution_spoils_it(project, capsys):
    check = {**ANSWER, "args": {"file": "run_workspace/a.txt", "keywords": ["42"]}}
    task = project.task("t", "rm /workspace/a.txt", [check], files={"workspace_seed/a.txt": "42"})
    idle, solution = validate(task, capsys)
    assert idle.startswith("t: verdicts: it passes when nothing is done")
    assert "the solution does not complete it: check answer failed" in solution


def test_a_solution_that_noise_defeats(project, capsys):
    solve = '[ "$(find /workspace -type f | wc -l)" = 1 ] && echo 42 >/outputs/a.txt'
    task = project.task("t", solve, files={"workspace_seed/n.csv": "a,b\n1,2\n3,4\n"})
    (line,) = validate(task, capsys)
    assert "under faults and high noise" in line


def test_a_solution_that_faults_defeat(project, capsys):
    fault = {"kind": "CRASH", "probability": 1, "exit_code": 3, "max_injections": 1}
    faults = {"enabled": True, "tools": {"sort": {"faults": [fault]}}}
    task = project.task("t", "echo 42 | sort >/outputs/a.txt", files={"tool_faults.yaml": faults})
    (line,) = validate(task, capsys)
    assert "under faults and high noise" in line


def test_wrong_solutions(project, capsys):
    files = {
        "solution/wrong/caught.sh": "cd /solution/wrong\r\necho 41 >/outputs/a.txt\r\n",
        "solution/wrong/crashes.sh": "no-such-command",
        "solution/wrong/slips by.sh": 'bash "$(dirname "$0")/../solve.sh"',
    }
    crashes, slips = validate(project.task("t", files=files), capsys)
    assert "crashes.sh shows nothing about the checks" in crashes
    assert "slips by.sh passes every check" in slips


def test_an_unknown_sandbox_is_not_the_tasks_fault(project, capsys):
    assert main(["validate", "--sandbox=dokcer", str(project.task("t"))]) == 4
    assert capsys.readouterr().out == ""


def test_the_projects_fixtures_apply_but_not_its_agent_or_its_options(project, capsys):
    project.write(
        "conftest.py",
        """
        import pytest

        @pytest.fixture
        def sandbox(sandbox, bench_task):
            if bench_task.name == "skipped":
                pytest.skip("not today")
            sandbox.write("/home/agent/answer", "42")
            return sandbox

        @pytest.fixture
        def agent():
            raise SystemExit("validate has its own agents")
        """,
    )
    project.write("pytest.ini", "[pytest]\naddopts = -x -n2 -k other --reruns=1 --junitxml=j.xml")
    files = {"solution/wrong/same.sh": "bash /solution/solve.sh"}
    task = project.task("t", "cp ~/answer /outputs/a.txt", files=files)
    (line,) = validate(task, capsys)
    assert "same.sh passes every check" in line
    assert not (project.root / "j.xml").exists()
    assert main(["validate", "--sandbox=bubblewrap", str(project.task("skipped"))]) == 0
    assert "it was not run" in capsys.readouterr().err
