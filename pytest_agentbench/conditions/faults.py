"""The faults of one trial."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_agentbench.conditions import CURRENT
from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.network import NetworkFaultInjector
from pytest_agentbench.conditions.tools import ToolFaultInjector
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.network_faults import NetworkFaults
from pytest_agentbench.tasks.tool_faults import ToolFaults


@dataclass(frozen=True)
class Faults:
    """What the ``faults`` fixture gives. ``Faults()`` injects nothing."""

    network: NetworkFaults = field(default_factory=lambda: NetworkFaults(enabled=False))
    tools: ToolFaults = field(default_factory=lambda: ToolFaults(False, 0, {}))

    @classmethod
    def of(cls, task: Task, seed: int | None = None) -> Faults:
        if seed is None:
            return cls(task.network_faults, task.tool_faults)
        return cls(replace(task.network_faults, seed=seed), replace(task.tool_faults, seed=seed))

    @property
    def enabled(self) -> bool:
        return self.network.enabled or self.tools.enabled

    def seeds(self, task: str, repeat: int) -> dict[str, int]:
        return {
            "network": derive(self.network.seed, task, repeat, "network"),
            "tools": derive(self.tools.seed, task, repeat, "tools"),
        }

    @contextmanager
    def in_force(
        self,
        sandbox: Sandbox,
        seeds: dict[str, int],
        logs: Path,
        hidden: Sequence[str] = (),
        version: int = CURRENT,
    ) -> Iterator[tuple[NetworkFaultInjector, list[dict[str, Any]]]]:
        """Yields the faults' clock, and a list that on leaving holds the faults that were met."""
        if not isinstance(router := sandbox.network, NetworkRouter):
            raise SandboxError("this sandbox's network is not the one that its spec gave it")
        met: list[dict[str, Any]] = []
        with (
            closing(EventLog(logs / "tool_faults.jsonl")) as tool_log,
            closing(
                ToolFaultInjector(self.tools, seeds["tools"], tool_log, version)
            ) as tool_faults,
        ):
            tool_faults.install(sandbox, hidden)
            with closing(EventLog(logs / "network_faults.jsonl")) as network_log:
                injector = NetworkFaultInjector(router, self.network, seeds["network"], network_log)
                injector.logs.append(tool_log)
                try:
                    yield injector, met
                finally:
                    met += injector.close()
        met += tool_faults.met()
