"""The agents that need no model: a task's ceiling and its floor."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import msgspec

from pytest_agentbench.agents.command import conversation_variables
from pytest_agentbench.agents.runtimes import conda_programs, python_packages
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.results.steps import ToolCall
from pytest_agentbench.tasks.harbor.uploads import ignored_in
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import read_text
from pytest_agentbench.tasks.variables import HostVariables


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

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        return self.run(sandbox, job)

    def turns_taken(self, task: Task) -> int:
        return 1 + len(task.user.turns if task.user else ())


class Oracle(Noop):
    """It runs its script in the last turn, and in an earlier one ``turnN.sh`` if there is one."""

    name = "oracle"
    script = "solve.sh"
    folder_of_turns = ""

    def __init__(self, version: str | None = None) -> None:
        self.secrets: list[str] = []

    def bundles(self, task: Task) -> Sequence[Bundle]:
        bundles: list[Bundle] = []
        if task.steps:
            return bundles
        if requirements := _solution_text(task, "requirements.txt"):
            bundles.append(python_packages("solution packages", requirements))
        lines = _solution_text(task, "programs.txt").splitlines()
        if specs := [spec for line in lines if (spec := line.partition("#")[0].strip())]:
            bundles.append(conda_programs("solution programs", specs))
        return bundles

    def run(self, sandbox: Sandbox, job: Job) -> int:
        if job.task.steps:
            return self._solve_step(sandbox, job)
        solution = _holding(self.script, job.task.solution_dir, job.task)
        is_last = job.turn >= self.turns_taken(job.task)
        chosen = self.script if is_last else f"{self.folder_of_turns}turn{job.turn}.sh"
        if not (solution / chosen).is_file():
            return 0
        sandbox.upload(solution, "/solution")
        # A wrong solution often calls the right one.
        for name in {chosen, Oracle.script}:
            if (file := solution / name).is_file() and b"\r\n" in (script := file.read_bytes()):
                sandbox.write(f"/solution/{name}", script.replace(b"\r\n", b"\n"))
        command, message = ["bash", f"/solution/{chosen}"], job.prompt if job.turn > 1 else ""
        env = conversation_variables(sandbox, job)
        return sandbox.run(command, stdin=message, env=env, log=job.log).exit_code

    def _solve_step(self, sandbox: Sandbox, job: Job) -> int:
        """As Harbor does: by the script's own first line, and with the solution's variables."""
        task, is_last = job.task, job.turn == len(job.task.steps)
        script = self.script if is_last else Oracle.script
        folder = task.steps[job.turn - 1].solution if script == Oracle.script else task.solution_dir
        solution = _holding(script, folder, task)
        variables = HostVariables(task.host_variables.allowed, given=self.secrets)
        env = {"DEBIAN_FRONTEND": "noninteractive", **variables.in_table(task.solution_env)}
        variables.require_all()
        sandbox.upload(solution, "/solution", ignored_in(solution))
        command = ["bash", "-c", 'chmod +x "$0"; "$0"', f"/solution/{script}"]
        return sandbox.run(command, env=env, log=job.log).exit_code

    def turns_taken(self, task: Task) -> int:
        if not (task.user and task.user.goal and task.solution_dir):
            return super().turns_taken(task)
        folder = task.solution_dir / self.folder_of_turns
        return next(n for n in count(1) if not (folder / f"turn{n}.sh").is_file())

    def stated_calls(self, logs: Path, last_turn: int) -> dict[int, list[ToolCall]] | None:
        """A script has no model, so it may list the calls that it stands for, here by turn."""
        if not (file := logs / "tool_calls.jsonl").is_file():
            return None
        calls: dict[int, list[ToolCall]] = {}
        try:
            for line in filter(bytes.strip, file.read_bytes().splitlines()):
                call = msgspec.json.decode(line, type=ToolCall)
                calls.setdefault(msgspec.json.decode(line).get("turn", last_turn), []).append(call)
        except msgspec.DecodeError as error:
            raise TaskError(
                f"the solution's /logs/{file.name} is not valid ({error}). Write a line such as "
                '{"name": "refund", "arguments": {}} for each call.'
            ) from None
        return calls


class WrongSolution(Oracle):
    """Runs a script of solution/wrong/, which the checks should catch."""

    name = "wrong"

    def __init__(self, file_name: str) -> None:
        super().__init__()
        self.script = f"wrong/{file_name}"
        self.folder_of_turns = f"wrong/{file_name.removesuffix('.sh')}/"


def _holding(script: str, solution: Path | None, task: Task) -> Path:
    if not solution or not (solution / script).is_file():
        raise TaskError(
            f"{(solution or task.path / 'solution') / script} is missing, so the oracle has "
            "nothing to run. Write it, or run this task with another agent."
        )
    return solution


def _solution_text(task: Task, name: str) -> str:
    file = task.solution_dir and task.solution_dir / name
    return read_text(file).strip() if file and file.is_file() else ""
