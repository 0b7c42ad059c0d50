import json
import uuid

import pytest

from pytest_agentbench.testing import Failure, ScriptedModel, verdict
from tests.support.projects import ANSWER, EXISTS, rubric_files

PYTHON_CHECK = """
    def check_doubled(trial):
        assert int(trial.text("run_outputs/a.txt")) * 2 == 84
"""


@pytest.mark.parametrize("extra", [[], ["-n2"], ["--no-summary"]], ids=str)
@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_junit_summary_and_terminal_carry_the_same_scores(project, extra, protocol):
    files = {**rubric_files(), "evaluator/checks.py": PYTHON_CHECK}
    project.task("good", files=files)
    project.task("wrong", solve="echo 41 >/outputs/a.txt", files=files)
    project.task("absent", solve="true", files=files)
    with ScriptedModel(lambda request: verdict(request, 3)) as model:
        project.use(model)
        run = project.run("--agent=oracle", f"--bench-judge={protocol}/j", *extra)
    run.expect(passed=1, failed=2)
    expected = {"good": (1, 0.75, 0.825), "wrong": (1 / 3, 0.75, 0.625), "absent": (0, 0, 0)}
    assert (run.suite.get("tests"), run.suite.get("failures")) == ("3", "2")
    for name, scores in expected.items():
        saved = json.loads(run.file("trial.json", name).read_text())
        for source in (run.trials[name], saved, run.properties(name)):
            assert [float(source[key]) for key in ("partial", "judge", "final")] == list(scores)
    assert run.properties("wrong")["check.answer"] == "failed"
    failure = run.case("wrong").find("failure").text
    assert "2 of 3 checks failed" in failure
    assert "'42'" in failure
    assert "assert (41 * 2) == 84" in failure
    (config,) = run.summary["configs"]
    assert config["final"] == pytest.approx(1.45 / 3)
    if "--no-summary" not in extra:
        run.result.stdout.re_match_lines(
            [r"oracle +- +normal +3 +0 +0.3333 +0.4444 +0.5000 +0.4833"]
        )


def test_without_a_judge_rubrics_leave_the_mean_null(project):
    project.task("plain")
    project.task("rubric", files=rubric_files())
    run = project.run("--agent=oracle").expect(passed=2)
    assert run.trials["plain"]["final"] == 1
    assert run.trials["rubric"]["final"] is None
    assert run.summary["configs"][0]["final"] is None
    assert run.properties("rubric")["judge"] == "null"
    assert "not judged" in run.output
    assert run.status == 0


def test_a_failing_judge_gives_null_and_fails_the_run(project):
    project.task("plain")
    project.task("rubric", files=rubric_files())
    with ScriptedModel(lambda request: Failure(404)) as model:
        project.use(model)
        run = project.run("--agent=oracle", "--bench-judge=openai/j").expect(passed=1, errors=1)
    assert run.status == 1
    assert (run.trials["rubric"]["partial"], run.trials["rubric"]["judge"]) == (1, None)
    assert run.summary["configs"][0]["bounds"]["judge"] == [0.5, 1]
    assert "judge is a mean over 1 of 2 trials" in run.output
    assert run.suite.get("errors") == "1"


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_a_broken_task_errors_alone(project, extra):
    project.task("fine")
    project.task("settings", settings={"agent": {"timeout_sec": "soon"}})
    project.task("type", checks=[{**EXISTS, "type": "evaluate_contian"}])
    project.task("bug", files={"evaluator/checks.py": "def check_it(trial): 1 / 0"})
    (project.task("unsolved") / "solution/solve.sh").unlink()
    run = project.run("--agent=oracle", *extra).expect(passed=1, errors=4)
    assert "task.yaml: agent.timeout_sec must be a number" in run.trials["settings"]["reason"]
    assert "Did you mean" in run.trials["type"]["reason"]
    assert "ZeroDivisionError" in run.trials["bug"]["reason"]
    assert "solve.sh is missing" in run.trials["unsolved"]["reason"]
    assert "Traceback" not in run.output
    (config,) = run.summary["configs"]
    assert (config["errors"], config["partial"], config["bounds"]["partial"]) == (4, 1, [0.2, 1])
    assert (run.suite.get("tests"), run.suite.get("errors")) == ("5", "4")


def test_a_mistyped_key_is_a_warning(project):
    project.task("one", settings={"agent": {"timeout_secs": 5}})
    assert "Did you mean 'timeout_sec'?" in project.run("--agent=oracle").expect(passed=1).output


def test_the_agents_own_failures_are_graded_and_counted(project, backend):
    late = "echo 41 >/outputs/a.txt; trap 'echo 42 >/outputs/a.txt' TERM EXIT; sleep 600"
    project.task("late", solve=late, settings={"agent": {"timeout_sec": 2}})
    project.task("crash", solve="echo 42 >/outputs/a.txt; printf 'bad \\xff\\e[2J\\0'; exit 3")
    project.task("link", solve="ln -s /etc/passwd /outputs/a.txt", checks=[EXISTS])
    run = project.run("--agent=oracle", sandbox=backend.name).expect(passed=1, failed=2)
    assert (run.trials["late"]["status"], run.trials["late"]["partial"]) == ("timeout", 0.5)
    assert run.trials["crash"]["status"] == "agent_failed"
    assert "link to the outside" in run.trials["link"]["checks"][0]["detail"]
    (config,) = run.summary["configs"]
    assert (config["partial"], config["scored"]["partial"]) == (0.5, 3)
    assert run.trials["late"]["limits"]["seconds"] == 2
    assert len(run.trials["late"]["task_digest"]) == 64


def test_nothing_of_the_agents_runs_when_its_files_are_collected(project, backend):
    marker = f"late-{uuid.uuid4().hex}"
    solve = f"""
        setsid -f bash -c 'echo 42 >/outputs/a.txt; exec -a {marker} sleep 600'
        until grep -qs '^{marker}' /proc/*/cmdline; do sleep .05; done
    """
    project.task("finished", solve)
    project.task("timeout", f"{solve}sleep 600", settings={"agent": {"timeout_sec": 3}})
    project.write(
        "conftest.py",
        f"""
        import subprocess
        import pytest

        @pytest.fixture
        def sandbox(sandbox):
            def collect(*args, original=sandbox.collect):
                found = subprocess.getoutput("grep -ls '^{marker}' /proc/*/cmdline")
                with open("survivors", "a") as file:
                    file.write(found)
                return original(*args)

            sandbox.collect = collect
            return sandbox
        """,
    )
    run = project.run("--agent=oracle", sandbox=backend.name)
    assert [trial["status"] for trial in run.trials.values()] == list(run.trials)
    assert (project.root / "survivors").read_text() == ""


def test_a_flood_of_output_is_capped_and_stays_text(project):
    solve = "head -c 40M /dev/zero; printf '\\n<b>\\e[31m\\xff]]>'; "
    solve += "printf '\\e[2J' >/outputs/a.txt; false"
    project.task("flood", solve=solve, checks=[ANSWER])
    run = project.run("--agent=oracle", "-n1").expect(failed=1)
    log = run.file("logs/agent.log").read_bytes()
    assert len(log) < 18 << 20
    assert log.endswith(b"]]>")
    assert "\x1b" not in run.output
    assert "<b>" in run.case("flood").find("failure").text


def test_a_failed_teardown_does_not_make_a_second_test_case(project):
    project.task("one", solve="true")
    project.write(
        "conftest.py",
        """
        import pytest

        @pytest.fixture
        def sandbox(sandbox):
            yield sandbox
            raise OSError("teardown")
        """,
    )
    run = project.run("--agent=oracle")
    assert run.suite.get("tests") == "1"
    assert [child.tag for child in run.case("one")] == ["properties", "failure", "error"]


def test_a_crashed_worker_leaves_an_error_on_record(project):
    project.task("a")
    project.task("b")
    project.write(
        "conftest.py",
        """
        import os

        def pytest_runtest_setup(item):
            if item.name == "a[r2]":
                os._exit(1)
        """,
    )
    run = project.run("--agent=oracle", "-n2", "--bench-repeats=2").expect(passed=3, errors=1)
    (lost,) = [trial for trial in run.summary["trials"] if trial["status"] == "error"]
    assert (lost["task"], lost["repeat"], lost["partial"]) == ("a", 2, None)
    assert run.properties("a[r2]")["status"] == "error"
