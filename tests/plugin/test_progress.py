"""What a real terminal shows while trials run, and after one has failed."""

import re
import shlex
import sys
import threading

import pexpect

from pytest_agentbench.testing import ScriptedModel
from tests.support import react
from tests.support.terminals import terminal

PYTEST = sys.executable, "-m", "pytest", "--bench-sandbox=bubblewrap", "--agent=react", "--model=m"


def held(seen):
    def script(request):
        if request.turn:
            seen.wait(120)
        return react.SOLVES[request.turn]

    return ScriptedModel(script)


def test_a_long_run_shows_what_is_running_the_spend_and_the_time_left(project):
    project.write(
        "conftest.py",
        "from pytest_agentbench.plugin.controller import run\nrun.PROGRESS_SECONDS = 0",
    )
    for name in ("one", "two"):
        project.task(name)
    with held(seen := threading.Event()) as model:
        react.configure(project, model)
        with terminal(*PYTEST, cwd=project.root) as run:
            run.expect(r"0 of 2 trials done, \$0.01\s+running: one \(0:\d\d, 1 step\)")
            seen.set()
            run.expect(r"1 of 2 trials done, .*about \d+ min left")
            run.expect("2 passed")


def test_s_streams_the_steps_of_a_single_trial(project):
    project.task("one")
    with held(seen := threading.Event()) as model:
        react.configure(project, model)
        with terminal(*PYTEST, "-s", cwd=project.root) as run:
            run.expect(r"\d s bash: echo 42 >/outputs/a.txt")
            seen.set()
            run.expect(r"output \[exit status 0\]\s+[\d.]+ s Done\.")
            run.expect(pexpect.EOF)


def test_a_failure_prints_the_command_that_repeats_it_with_its_seeds(project):
    arms = "import pytest\n@pytest.fixture(params=['a b', 'c'], autouse=True)\ndef arm(): ..."
    project.write("conftest.py", arms)
    project.task("a task", files={"workspace_seed/n.csv": "a,b\n10,20\n"})
    options = "--bench-noise=high", "--bench-repeats=2", "--bench-seed=7"
    first = project.run("--agent=noop", *options).expect(failed=4)
    commands = re.findall(r"To run it again: pytest (.*)", first.output)
    (command,) = [one for one in commands if "repeat=2" in one and "a b" in one]
    again = project.run(*shlex.split(command)).expect(failed=1, deselected=1).trial
    (same,) = [one for one in first.summary["trials"] if (one["repeat"], one["arm"]) == (2, "a b")]
    assert (again["seeds"], again["distractors"]) == (same["seeds"], same["distractors"])
    assert len({str(one["seeds"]) for one in first.summary["trials"]}) == 2
