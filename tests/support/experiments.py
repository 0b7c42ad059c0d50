"""A run that is disturbed halfway."""

import subprocess
import sys
import uuid

from tests.support.projects import Run, rubric_files
from tests.support.sandboxes import eventually, running

CONFTEST = """
import os
from pathlib import Path

import pytest

@pytest.fixture
def sandbox(sandbox, bench_task):
    here = Path(__file__).parent
    with (here / "started").open("a") as file:
        print(bench_task.name, os.getpid(), file=file)
    if bench_task.name == "c-stalls" and (here / "stall").exists():
        sandbox.write("/tmp/stall", (here / "stall").read_text())
    return sandbox
"""
STALL = "[ ! -e /tmp/stall ] || exec -a $(cat /tmp/stall) sleep 600; echo 42 >/outputs/a.txt"
UNDISTURBED = {
    "a-right": ("finished", 1.0, 0.75, 0.825),
    "b-wrong": ("finished", 0.5, 0.75, 0.675),
    "c-stalls": ("finished", 1.0, 0.75, 0.825),
    "d-last": ("finished", 1.0, 0.75, 0.825),
}


class Experiment:
    """Four judged trials. The third stalls for as long as the project has a file "stall"."""

    def __init__(self, project):
        self.project = project
        self.marker = f"stalled-{uuid.uuid4().hex}"
        self.process = self.run = None
        for name in UNDISTURBED:
            solve = "echo 41 >/outputs/a.txt" if name == "b-wrong" else STALL
            project.task(name, solve=solve, files=rubric_files())
        project.write("conftest.py", CONFTEST)
        project.write("stall", self.marker)

    def start(self, *args, sandbox="bubblewrap"):
        out, arguments = self.project.arguments(
            "--agent=oracle", "--bench-judge=anthropic/j", *args, sandbox=sandbox
        )
        self.run = Run(None, out)
        # A shell's background job, as CI may be, starts with these ignored.
        command = ["env", "--default-signal=INT,HUP", sys.executable, "-m", "pytest", *arguments]
        with (self.project.root / "output").open("w") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, start_new_session=True
            )

    def stall(self, *args, sandbox="bubblewrap"):
        self.start(*args, sandbox=sandbox)
        eventually(lambda: self.is_stalled or self.process.poll() is not None, 120)
        assert self.is_stalled, self.output

    @property
    def is_stalled(self):
        return running(self.marker)

    @property
    def output(self):
        return (self.project.root / "output").read_text()

    def started(self, root=None):
        lines = ((root or self.project.root) / "started").read_text().splitlines()
        return [(name, int(pid)) for name, pid in map(str.split, lines)]

    def wait(self):
        status = self.process.wait(120)
        assert "INTERNALERROR" not in self.output and "Traceback" not in self.output, self.output
        return status

    def assert_resumes(self, *args, again):
        """To the results of an undisturbed run, with agents at work on ``again`` alone."""
        eventually(lambda: not self.is_stalled)
        self.project.write("started", "")
        (self.project.root / "stall").unlink(missing_ok=True)
        run = self.project.resume(self.run, *args).expect(passed=3, failed=1)
        assert sorted(name for name, _ in self.started()) == again
        assert results(run) == UNDISTURBED
        assert (run.summary["not_run"], run.suite.get("tests")) == (0, "4")
        assert not (run.path / ".work").exists()


def results(run):
    return {
        name: (one["status"], one["partial"], one["judge"], one["final"])
        for name, one in run.trials.items()
    }
