import threading

import pytest

from pytest_agentbench.plugin.connection.selection import without_local_paths
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files

LOGGING = """
import os
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent

def note(word):
    with (HERE / "order").open("a") as file:
        print(word, file=file)

@pytest.fixture(scope="session", autouse=True)
def once():
    note("up")
    yield
    note("down")

def pytest_runtest_call(item):
    note(item.name)
"""


def order(project):
    words = (project.root / "order").read_text().split()
    (project.root / "order").unlink()
    return words


def test_no_trial_waits_behind_a_long_one(project):
    for name in "abcdef":
        project.task(name)
    outlasting = """
    deadline = time.monotonic() + 60
    while item.name == "a" and not set("bcdef") <= set((HERE / "order").read_text().split()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
"""
    project.write("conftest.py", LOGGING + outlasting)
    run = project.run("--agent=oracle", "-n2").expect(passed=6)
    assert run.suite.get("tests") == "6"
    assert sorted(order(project)) == sorted([*"abcdef", "up", "up", "down", "down"])


def test_the_longest_start_first_once_a_run_has_timed_them(project):
    for name in "abc":
        project.task(name)
    reporting = """
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    report.duration = {"a": 10, "b": 1000, "c": 100}.get(item.name, 0)
    return report
"""
    project.write("conftest.py", LOGGING + reporting)
    project.run("--agent=oracle", "-n1").expect(passed=3)
    assert order(project) == ["up", "a", "b", "c", "down"]
    project.task("d")
    project.write("test_mine.py", "def test_mine(): pass")
    project.run("--agent=noop", "-n1", "test_mine.py", "benchmark_tasks").expect(failed=4, passed=1)
    assert order(project) == ["up", "d", "b", "c", "a", "test_mine", "down"]


@pytest.mark.parametrize("mode", ["worksteal", "loadfile"])
def test_xdists_other_modes_still_work(project, mode):
    for name in "abc":
        project.task(name)
    project.run("--agent=oracle", "-n2", f"--dist={mode}").expect(passed=3)


def test_running_each_trial_on_every_worker_is_refused(project):
    project.task("a")
    run = project.run("--agent=oracle", "-n2", "--dist=each")
    assert (run.status, "--bench-repeats" in run.output) == (4, True)


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["-q", "tasks", "-k", "a"], ["-q", "-k", "a"]),
        (["tasks", "-k", "tasks"], ["-ktasks"]),
        (["-k", "tasks", "tasks"], ["-ktasks"]),
        (["--bench-out", "runs", "tasks", "-k", ""], ["--bench-out=runs", "-k="]),
    ],
)
def test_remote_workers_get_no_argument_that_is_a_path_here(args, expected, pytester):
    pytester.mkdir("tasks"), pytester.mkdir("runs")
    assert without_local_paths(args, ["tasks"]) == expected


def test_a_session_fixture_that_fails_at_the_end_fails_the_run(project):
    project.task("a")
    project.task("b")
    project.write("conftest.py", LOGGING.replace('note("down")', 'pytest.fail("not tidy")'))
    run = project.run("--agent=oracle", "-n1").expect(passed=2, errors=1)
    assert (run.status, "not tidy" in run.output) == (1, True)


def test_a_trial_that_another_plugin_runs_again_says_so(project):
    project.task("a", solve="cp /tmp/answer /outputs/a.txt", files=rubric_files())
    project.write(
        "conftest.py",
        """
        import pytest
        from _pytest.runner import runtestprotocol

        ANSWERS = ["42", "41"]

        @pytest.fixture
        def sandbox(sandbox):
            sandbox.write("/tmp/answer", ANSWERS.pop())
            return sandbox

        def pytest_runtest_protocol(item):
            runtestprotocol(item)
        """,
    )
    second = threading.Event()

    def slow_for_the_first(request):
        if len(judge.requests) > 1:
            second.set()
        second.wait(30)
        return verdict(request, 4)

    with ScriptedModel(slow_for_the_first) as judge:
        project.use(judge)
        run = project.run("--agent=oracle", "--bench-judge=anthropic/j")
    assert (run.trial["partial"], run.trial["final"]) == (1, 1)
    assert "only its last attempt counts" in run.output
