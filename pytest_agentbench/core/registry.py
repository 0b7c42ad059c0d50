"""Everything that the hooks have registered."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from pytest_agentbench.artifacts.reader import Reader
    from pytest_agentbench.checks.types import CheckType
    from pytest_agentbench.core.protocols import Agent, Backend


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Callable[[str | None], Agent]]
    check_types: Mapping[str, CheckType]
    readers: Mapping[str, Reader]
    backends: Mapping[str, Callable[[], Backend]]

    @classmethod
    def gather(cls, hooks: pluggy.HookRelay) -> Registry:
        return cls(
            agents=_merged(hooks.pytest_agentbench_agents()),
            check_types=_merged(hooks.pytest_agentbench_check_types()),
            readers=_merged(hooks.pytest_agentbench_readers()),
            backends=_merged(hooks.pytest_agentbench_backends()),
        )


def _merged(results: list[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: part for result in reversed(results) for name, part in result.items()}
