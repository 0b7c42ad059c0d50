"""A program that speaks DuMateBench's step protocol: it decides on the host, and we act inside."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pytest_agentbench.agents.command import TableAgent, model_variables
from pytest_agentbench.agents.shell import run_command
from pytest_agentbench.agents.table import AgentTable
from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox, Stopped, stdout_of
from pytest_agentbench.tasks.model import Task

_MOST_STEPS = 20
_LONGEST_OUTPUT = 6000
_RULES = (
    'At each step print one JSON object: {"command": "...", "reason": "..."} to run a bash '
    'command, or {"finish": true, "reason": "..."} once the deliverables exist.'
)


class StepAgent(TableAgent):
    def __init__(self, table: AgentTable) -> None:
        super().__init__(table)
        self._history: list[dict[str, Any]] = []
        self._instruction = ""
        if unused := [key for key in ("install", "runtime") if key in table.settings]:
            raise ConfigError(
                f"agents.{table.name} in {FILE_NAME} runs on the host, so remove "
                f"{' and '.join(unused)}."
            )

    def bundles(self, task: Task) -> Sequence[Bundle]:
        _ = self.secrets
        return ()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        self._history, self._instruction = [], job.task.instruction
        return self._take_steps(sandbox, job)

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        """The protocol has no turns, so the later ones become part of the instruction."""
        self._instruction += (
            f"\n\nYou answered:\n{job.earlier[-1][1]}\nThe user then said:\n{job.prompt}"
        )
        return self._take_steps(sandbox, job)

    def _take_steps(self, sandbox: Sandbox, job: Job) -> int:
        history = self._history
        most = self._table.settings.get("max_steps", _MOST_STEPS)
        for step in range(1, most + 1):
            state = {
                "schema_version": "0.1",
                "step": step,
                "max_steps": most,
                "instruction": self._instruction,
                "system_prompt": f"{job.preamble}\n{_RULES}",
                "history": history,
                "last_observation": history[-1]["observation"] if history else None,
            }
            status, said = self._ask(json.dumps(state).encode(), job)
            if status:
                return status
            action = _action(said)
            if action.get("finish") is True:
                stdout_of(job.log)(f"{action.get('reason') or ''}\n".encode(errors="replace"))
                return 0
            if not isinstance(action.get("command"), str):
                job.log(
                    f'step {step} gave neither "command" nor "finish": {said[:200]!r}\n'.encode()
                )
                return 1
            started = time.monotonic()
            status, output = run_command(sandbox, job, action["command"])
            observation = {
                "returncode": status,
                "elapsed_sec": round(time.monotonic() - started, 3),
                "output": output[-_LONGEST_OUTPUT:],
            }
            history.append({"action": action, "observation": observation})
        job.log(f"did not finish in max_steps = {most}\n".encode())
        return 1

    def _ask(self, state: bytes, job: Job) -> tuple[int, str]:
        env = {**os.environ, **self._table.env}
        if job.endpoint:
            env |= model_variables(job.endpoint, job.endpoint.host_url)
            env["no_proxy"] = env["NO_PROXY"] = (
                f"127.0.0.1,{env.get('no_proxy') or env.get('NO_PROXY', '')}"
            )
        # Not a pipe: after its first time-out, communicate() writes no more of its input.
        with tempfile.TemporaryFile() as given:
            given.write(state)
            given.seek(0)
            program = subprocess.Popen(
                ["bash", "-c", self._table.settings["command"]],
                cwd=self._table.project,
                env=env,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        with program:
            while not job.over.is_set():
                with suppress(subprocess.TimeoutExpired):
                    said, complaints = program.communicate(timeout=0.1)
                    job.log(complaints)
                    return program.returncode, said.decode(errors="replace")
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
        raise Stopped("the trial is over")


def _action(said: str) -> dict[str, Any]:
    """The whole output, or else its last line: programs often log before they answer."""
    for text in (said, said.strip().rpartition("\n")[2]):
        with suppress(ValueError, RecursionError):
            if isinstance(action := json.loads(text), dict):
                return action
    return {}
