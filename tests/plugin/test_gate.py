import shutil

import pytest

from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files, write

RIGHT, WRONG = "echo 42 >/outputs/a.txt", "echo 41 >/outputs/a.txt"


def agent(project, command):
    project.write("agentbench.toml", f'[agents.mine]\ncommand = "{command}"')


def gate_failure(run):
    failure = run.case("gate").find("failure")
    assert (failure is not None) == (not run.summary["gate"]["passed"])
    return None if failure is None else failure.get("message")


@pytest.mark.parametrize("extra", [[], ["-n2", "--no-summary"]], ids=["alone", "xdist"])
def test_fail_under_alone_decides_and_junit_agrees(project, extra):
    project.task("right")
    project.task("wrong", WRONG)
    passing = project.run("--agent=oracle", "--bench-fail-under=0.75", *extra).expect(
        passed=1, xfailed=1
    )
    assert (passing.status, gate_failure(passing), passing.suite.get("failures")) == (0, None, "0")
    assert "to contain '42'" in passing.case("wrong").find("skipped").get("message")
    failing = project.run("--agent=oracle", "--bench-fail-under=0.76", *extra)
    assert (failing.status, failing.suite.get("tests"), failing.suite.get("failures")) == (
        1,
        "3",
        "1",
    )
    assert "final 0.7500 is under 0.76" in gate_failure(failing)
    assert "**Gate failed" in (failing.path / "summary.md").read_text()


def test_errors_and_an_empty_selection_fail_the_gate(project):
    project.task("right")
    project.task("broken", checks=[])
    run = project.run("--agent=oracle", "--bench-fail-under=0")
    assert (run.status, gate_failure(run)) == (1, "Gate failed: 1 trial could not be scored")
    nothing = project.run("--agent=oracle", "--bench-fail-under=0", "-k", "no_such_task")
    assert nothing.status != 0
    assert "no trial ran" in nothing.case("gate").find("failure").get("message")
    assert project.run("--bench-fail-under=0").status == 4


def test_a_committed_summary_catches_a_regression(project):
    for number in range(8):
        task = project.task(f"task{number}")
    agent(project, RIGHT)
    shutil.copy(project.run("--agent=mine").path / "summary.json", project.root / "baseline.json")
    same = project.run("--agent=mine", "--bench-baseline=baseline.json")
    assert (same.status, gate_failure(same)) == (0, None)
    agent(project, WRONG)
    write(task / "instruction.md", "Another.")
    worse = project.run("--agent=mine", "--bench-baseline=baseline.json", "-n2").expect(xfailed=8)
    assert (worse.status, gate_failure(worse)) == (1, "Gate failed: worse than the baseline")
    said = worse.output.partition("agentbench gate")[2]
    assert all(word in said for word in ("task0", "answer", "task7"))


def test_nothing_to_compare_is_refused_before_any_trial(project):
    task = project.task("one", files=rubric_files())
    with ScriptedModel(lambda request: verdict(request, 4)) as model:
        project.use(model)
        baseline = (
            f"--bench-baseline={project.run('--agent=oracle', '--bench-judge=openai/a').path}"
        )
        runs = [project.run("--agent=oracle", "--bench-judge=openai/b", baseline)]
    runs += [
        project.run("--agent=noop", baseline),
        project.run("--agent=oracle", "--bench-baseline=none"),
    ]
    write(task / "instruction.md", "Another.")
    runs += [project.run("--agent=oracle", baseline, *extra) for extra in ([], ["-n1"])]
    assert [(run.status, run.path.exists()) for run in runs] == [(4, False)] * 5


def test_a_matrix_prints_the_papers_tables_and_its_progress(project):
    seed = {"workspace_seed/n.txt": "Take 42."}
    project.task("steady", files=seed)
    project.task("misled", f"[ $(ls | wc -l) = 1 ] && {RIGHT} || {WRONG}", files=seed)
    project.write(
        "conftest.py",
        "from pytest_agentbench.plugin.controller import run\nrun.PROGRESS_SECONDS = 0",
    )
    run = project.run("--agent=oracle", "--bench-noise=normal,low", "--bench-repeats=2")
    run.result.stdout.re_match_lines(
        [
            r"agentbench: 3 of 8 trials done, partial 0.833 over 3, .* about \d+ min left",
            r"oracle +- +low +4 +0 +0.5000 +0.7500 +- +0.7500",
            r" +0\.\d\d-[01]\.\d\d .*",
            r"oracle +- +low +2 +0.5000 +0.5000 +0.5000",
            r"oracle +- +low +final +25.00",
            r"agent +model +noise +seconds .* cost",
        ]
    )
    assert run.summary["configs"][1]["pass_all_k"] == {"1": 0.5, "2": 0.5}
    assert (run.path / "report.html").is_file()
