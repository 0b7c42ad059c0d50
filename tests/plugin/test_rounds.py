import time

import pytest

from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files

RIGHT, WRONG = "echo 42 >/outputs/a.txt", "echo 41 >/outputs/a.txt"
WORKERS = pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])


def agent(project, command):
    project.write("agentbench.toml", f'[agents.mine]\ncommand = "{command}"')


def slow_zero(request):
    time.sleep(2)
    return verdict(request, 0)


def rounds_of(run):
    return sorted(one["repeat"] for one in run.summary["trials"])


@pytest.fixture
def against_baseline(project):
    for name in "ab":
        project.task(name)
    agent(project, RIGHT)
    baseline = project.run("--agent=mine", "--bench-repeats=5")
    return "--agent=mine", f"--bench-baseline={baseline.path}"


@WORKERS
def test_it_stops_once_the_verdict_is_settled_either_way(project, against_baseline, extra):
    project.write("benchmark_tasks/test_plain.py", "def test_plain(): pass")
    same = project.run(*against_baseline, "--bench-repeats=auto", *extra).expect(passed=5)
    assert (same.status, rounds_of(same), same.summary["not_run"]) == (0, [1, 1, 2, 2], 0)
    assert "Settled after 2 of 5 rounds." in same.output
    assert "To finish the run" not in same.output
    agent(project, WRONG)
    worse = project.run(*against_baseline, "--bench-repeats=auto:9", *extra)
    # One round gives p = 1/36, which would do for a single look, and two give 1/441.
    assert (worse.status, rounds_of(worse)) == (1, [1, 1, 2, 2, 3, 3])
    assert "Gate failed: worse than the baseline" in worse.output


def test_a_settled_run_is_whole_for_a_resume_and_a_replay(project, against_baseline):
    run = project.run(*against_baseline, "--bench-repeats=auto")
    assert rounds_of(project.resume(run).expect(passed=4)) == [1, 1, 2, 2]
    assert rounds_of(project.run(f"--bench-replay={run.path}").expect(passed=4)) == [1, 1, 2, 2]


def test_an_interrupted_run_goes_on_with_its_rounds(project, against_baseline):
    stop = "import pytest\ndef pytest_runtest_setup(item):\n    if item.name == 'b[r2]':\n"
    project.write("conftest.py", f"{stop}        raise KeyboardInterrupt")
    run = project.run(*against_baseline, "--bench-repeats=auto")
    assert (run.status, rounds_of(run)) == (2, [1, 1, 2])
    project.write("conftest.py", "")
    resumed = project.resume(run, against_baseline[1])
    assert (resumed.status, rounds_of(resumed)) == (0, [1, 1, 2, 2])


@WORKERS
def test_a_look_waits_for_the_judge(project, extra):
    project.task("a", files=rubric_files())
    with ScriptedModel(slow_zero) as model:
        project.use(model)
        options = "--bench-judge=openai/j", "--bench-fail-under=0.9", "--bench-repeats=auto:3"
        run = project.run("--agent=oracle", *options, *extra)
    assert (run.status, rounds_of(run)) == (1, [1, 2])


def test_a_steady_score_above_the_mark_needs_two_rounds(project):
    project.task("a")
    run = project.run("--agent=oracle", "--bench-fail-under=0.9", "--bench-repeats=auto")
    assert (run.status, rounds_of(run)) == (0, [1, 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bench-repeats=auto"], "Add --bench-baseline"),
        (["--bench-repeats=auto", "--bench-shard=1/2"], "a shard has only some"),
        (["--bench-repeats=auto:1"], "as in auto:8"),
        (["--bench-repeats=auto", "--bench-fail-under=1", "-n2", "--dist=worksteal"], "--dist"),
    ],
)
def test_refusals(project, options, cause):
    project.task("a")
    run = project.run("--agent=oracle", *options)
    assert (run.status, cause in run.output) == (4, True)
