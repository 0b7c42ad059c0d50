"""What the adapters of the five CLIs share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from pytest_agentbench.agents.model_facts import ModelFacts, model_facts
from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.core.protocols import Bundle, Completed, Endpoint, Job, Sandbox
from pytest_agentbench.tasks.model import Task

MCP_START_SECONDS = 120
_COPY_SKILLS = '[ ! -d "$0" ] || [ "$0" -ef "$1" ] || { mkdir -p "$1"; cp -RL "$0"/. "$1"; }'


@dataclass(frozen=True)
class Tuning:
    """What a user adds to a CLI. ``home`` has been laid over its home when it starts."""

    home: Path | None = None
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    instructions: str = ""

    def settings(self, name: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        if not self.home or not (file := self.home / name).is_file():
            return {}
        try:
            return dict(parse(file.read_text("utf-8-sig")) or {})
        except Exception as error:
            cause = " ".join(describe(error).split())
            raise ConfigError(
                f"{file}, in the home of an agent in {FILE_NAME}, cannot be read ({cause}). "
                "Correct it."
            ) from None


class Cli(ABC):
    """``instructions`` and ``skills`` are where in its home it looks for those, if anywhere."""

    name: str
    pinned: ClassVar[str]
    smallest_context: ClassVar[int]
    instructions: ClassVar[str | None] = None
    skills: ClassVar[str]
    mcp_transports: Sequence[str] = ("stdio", "sse", "streamable-http")
    needs_model = True

    def __init__(self, version: str | None = None, tuning: Tuning | None = None) -> None:
        self.version = version or self.pinned
        self.told: ModelFacts | None = None
        self._tuning = tuning or Tuning()

    @abstractmethod
    def bundles(self, task: Task) -> Sequence[Bundle]: ...

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        self.told = model_facts(job.endpoint, self.name, self.smallest_context)
        if job.task.skills_dir:
            places = job.task.skills_dir, f"{job.home}/{self.skills}"
            sandbox.run(["bash", "-c", _COPY_SKILLS, *places], log=job.log)
        return self._take_turn(sandbox, job, job.endpoint, self.told)

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        return self.run(sandbox, job)

    @abstractmethod
    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        """Set the CLI up and run it. After the first turn, it goes on with its own session."""

    def _launch(
        self,
        sandbox: Sandbox,
        job: Job,
        command: Sequence[str],
        env: Mapping[str, str],
        last: Sequence[str] = (),
    ) -> Completed:
        """The user's arguments go between ``command`` and ``last``."""
        variables = {**env, **self._tuning.env}
        return sandbox.run(
            [*command, *self._tuning.args, *last], stdin=job.prompt, env=variables, log=job.log
        )
