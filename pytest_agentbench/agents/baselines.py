"""The agents that need no model: a task's ceiling and its floor."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import msgspec

from pytest_agentbench.agents.runtimes import conda_programs, python_packages
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.results.steps import ToolCall
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import read_text


class Noop:
    name = "noop"
    version = ""
    needs_model = False
    takes_model = False

    def __init__(self, version: str | None = None) -> None:
        pass

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return ()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        return 0


class Oracle(Noop):
    name = "oracle"
    script = "solve.sh"

    def bundles(self, task: Task) -> Sequence[Bundle]:
        bundles = []
        if requirements := _solution_text(task, "requirements.txt"):
            bundles.append(python_packages("solution packages", requirements))
        lines = _solution_text(task, "programs.txt").splitlines()
        if specs := [spec for line in lines if (spec := line.partition("#")[0].strip())]:
            bundles.append(conda_programs("solution programs", specs))
        return bundles

    def run(self, sandbox: Sandbox, job: Job) -> int:
        solution = job.task.solution_dir
        if not solution or not (solution / self.script).is_file():
            raise TaskError(
                f"{job.task.path / 'solution' / self.script} is missing, so the oracle has nothing "
                "to run. Write it, or run this task with another agent."
            )
        sandbox.upload(solution, "/solution")
        # A wrong solution often calls the right one.
        for name in {self.script, Oracle.script}:
            if (file := solution / name).is_file() and b"\r\n" in (script := file.read_bytes()):
                sandbox.write(f"/solution/{name}", script.replace(b"\r\n", b"\n"))
        return sandbox.run(["bash", f"/solution/{self.script}"], log=job.log).exit_code

    def stated_calls(self, logs: Path) -> list[ToolCall] | None:
        """A script has no model, so it lists the calls that it stands for, or else gives None."""
        if not (file := logs / "tool_calls.jsonl").is_file():
            return None
        try:
            calls = filter(bytes.strip, file.read_bytes().splitlines())
            return [msgspec.json.decode(line, type=ToolCall) for line in calls]
        except msgspec.DecodeError as error:
            raise TaskError(
                f"the solution's /logs/{file.name} is not valid ({error}). Write a line such as "
                '{"name": "refund", "arguments": {}} for each call.'
            ) from None


class WrongSolution(Oracle):
    """Runs a script of solution/wrong/, which the checks should catch."""

    name = "wrong"

    def __init__(self, file_name: str) -> None:
        self.script = f"wrong/{file_name}"


def _solution_text(task: Task, name: str) -> str:
    file = task.solution_dir and task.solution_dir / name
    return read_text(file).strip() if file and file.is_file() else ""
