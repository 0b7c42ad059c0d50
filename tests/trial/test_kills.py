import json
import os
import signal

import pytest

from tests.support.experiments import UNDISTURBED, results
from tests.support.sandboxes import eventually

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.mark.parametrize(
    ("send", "number", "workers"),
    [
        (os.killpg, signal.SIGINT, "-n0"),
        (os.killpg, signal.SIGINT, "-n1"),
        (os.kill, signal.SIGTERM, "-n0"),
        (os.kill, signal.SIGTERM, "-n1"),
        (os.killpg, signal.SIGHUP, "-n1"),
    ],
    ids=["ctrl-c", "ctrl-c-xdist", "term", "term-xdist", "hangup-xdist"],
)
def test_a_signal_leaves_a_summary_and_nothing_else(experiment, own_cache, send, number, workers):
    experiment.stall(workers)
    records = list(experiment.run.path.glob("trials/[ab]*/trial.json"))
    eventually(lambda: all(json.loads(one.read_text())["final"] for one in records))
    send(experiment.process.pid, number)
    assert experiment.wait() == 2
    assert not experiment.is_stalled
    run = experiment.run
    assert results(run) == {name: UNDISTURBED[name] for name in ("a-right", "b-wrong")}
    assert (run.summary["not_run"], run.suite.get("tests")) == (2, "2")
    assert run.properties("a-right")["final"] == "0.825"
    assert (run.path / "report.html").is_file()
    assert f"pytest --bench-resume={run.path}" in experiment.output
    assert list(own_cache.glob("scratch/*")) == []


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_killed_controller_loses_no_finished_trial(experiment, backend, workers):
    experiment.stall(workers, sandbox=backend.name)
    experiment.process.kill()
    experiment.wait()
    experiment.assert_resumes(workers, again=["c-stalls", "d-last"])


def test_a_killed_worker_costs_only_its_trial(experiment, backend):
    experiment.stall("-n2", sandbox=backend.name)
    os.kill(dict(experiment.started())["c-stalls"], signal.SIGKILL)
    assert experiment.wait() == 1
    assert results(experiment.run) == UNDISTURBED | {"c-stalls": ("error", None, None, None)}
    experiment.assert_resumes(again=["c-stalls"])


def test_a_kill_during_the_checks_does_not_cost_the_agents_work(experiment):
    project = experiment.project
    (project.root / "stall").unlink()
    project.write("die", "")
    project.write(
        "benchmark_tasks/d-last/evaluator/checks.py",
        f"""
        import os

        def check_survives(trial):
            if os.path.exists({str(project.root / "die")!r}):
                os.remove({str(project.root / "die")!r})
                os.kill(os.getpid(), 9)
        """,
    )
    experiment.start()
    assert experiment.wait() == -signal.SIGKILL
    experiment.assert_resumes(again=[])


def test_a_worker_that_dies_with_its_trial_saved_does_not_erase_it(experiment):
    project = experiment.project
    (project.root / "stall").unlink()
    dying = """
@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report):
    if "a-right" in report.nodeid and "PYTEST_XDIST_WORKER" in os.environ:
        os._exit(1)
"""
    project.write("conftest.py", (project.root / "conftest.py").read_text() + dying)
    experiment.start("-n1")
    assert experiment.wait() == 1
    assert results(experiment.run) == UNDISTURBED
    experiment.assert_resumes(again=[])


def test_a_killed_regrade_does_not_pass_off_the_old_scores(project):
    task = project.task("one")
    first = project.run("--agent=oracle").expect(passed=1)
    project.write("die", "")
    project.write(
        task / "evaluator/checks.py",
        f"""
        import os

        def check_new(trial):
            if os.path.exists({str(project.root / "die")!r}):
                os.kill(os.getpid(), 9)
            assert not trial.exists("run_outputs/a.txt")
        """,
    )
    second = project.run(f"--bench-regrade={first.path}")
    (project.root / "die").unlink()
    assert project.resume(second).expect(failed=1).trial["partial"] == pytest.approx(2 / 3)


def test_a_fixture_that_breaks_in_a_resume_erases_nothing(project):
    project.task("one")
    run = project.run("--agent=oracle").expect(passed=1)
    before = run.file("trial.json").read_bytes()
    project.write("conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef bad(): 1/0")
    assert project.resume(run).expect(errors=1).file("trial.json").read_bytes() == before


def test_a_worker_that_is_asked_to_end_is_replaced(experiment, own_cache):
    experiment.stall("-n1")
    os.kill(dict(experiment.started())["c-stalls"], signal.SIGTERM)
    assert experiment.wait() == 1
    assert results(experiment.run) == UNDISTURBED | {"c-stalls": ("error", None, None, None)}
    assert list(own_cache.glob("scratch/*")) == []


@pytest.mark.parametrize("workers", ["-n1", "--tx=popen//chdir=."])
def test_a_replacement_that_finds_other_tasks_does_not_hang_the_run(experiment, workers):
    experiment.stall(workers)
    experiment.project.task("added")
    os.kill(dict(experiment.started())["c-stalls"], signal.SIGKILL)
    assert experiment.wait() == 2
    assert "no worker is left" in experiment.output
    assert experiment.run.summary["not_run"] == 1


def test_a_signal_that_python_drops_still_ends_the_run(project):
    project.task("one", solve="sleep 600")
    project.write(
        "conftest.py",
        """
        import signal

        class Finalised:
            def __del__(self):
                signal.raise_signal(signal.SIGTERM)

        def pytest_runtest_logstart():
            Finalised()
        """,
    )
    assert project.run("--agent=oracle", "--bench-timeout=60").status == 2


@pytest.mark.parametrize("hook", ["pytest_sessionfinish", "pytest_terminal_summary"])
def test_a_signal_at_the_very_end_costs_no_file(project, hook):
    project.task("one")
    project.write(
        "conftest.py", f"import signal\ndef {hook}(): signal.raise_signal(signal.SIGTERM)"
    )
    run = project.run("--agent=oracle").expect(passed=1)
    assert (run.trial["partial"], run.properties("one")["partial"]) == (1, "1.0")
