"""The hooks through which everything registers, the built-in parts included.

Each returns a mapping from name to implementation. Where two plugins give one name, a
conftest.py wins over an installed plugin, and both win over the built-in one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from pytest_agentbench.artifacts.reader import Reader
    from pytest_agentbench.checks.types import CheckType
    from pytest_agentbench.core.protocols import Agent, Backend
    from pytest_agentbench.tasks.discovery import TaskFormat

hookspec = pluggy.HookspecMarker("pytest")
hookimpl = pluggy.HookimplMarker("pytest")


@hookspec
def pytest_agentbench_agents() -> Mapping[str, Callable[[str | None], Agent]]:
    """Name agents. A factory gets the VERSION of ``--agent NAME@VERSION``, or None."""
    raise NotImplementedError


@hookspec
def pytest_agentbench_check_types() -> Mapping[str, CheckType]:
    """Name check types, without the ``evaluate_`` prefix."""
    raise NotImplementedError


@hookspec
def pytest_agentbench_readers() -> Mapping[str, Reader]:
    """Name file readers by format."""
    raise NotImplementedError


@hookspec
def pytest_agentbench_backends() -> Mapping[str, Callable[[], Backend]]:
    """Name sandbox back ends for ``--bench-sandbox``."""
    raise NotImplementedError


@hookspec
def pytest_agentbench_task_formats() -> Mapping[str, TaskFormat]:
    """Name the ways in which a folder can hold a task."""
    raise NotImplementedError
