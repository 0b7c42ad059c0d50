"""The fixtures that provision a trial. A conftest.py can override them, and any test use them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from pytest_agentbench.core import host

if TYPE_CHECKING:
    from pytest_agentbench.checks.trial import Trial
    from pytest_agentbench.conditions.faults import Faults
    from pytest_agentbench.conditions.noise import Noise
    from pytest_agentbench.core.protocols import Agent, Sandbox
    from pytest_agentbench.tasks.model import Task
    from pytest_agentbench.trial.settings import Variant

COMMON_NAMES = ("agent", "noise", "faults", "sandbox")
"""A project may have fixtures of these names that have nothing to do with ours."""


def _require_linux() -> None:
    if host.is_windows():
        pytest.skip(host.NEEDS_WSL)


@pytest.fixture
def bench_variant(request: pytest.FixtureRequest) -> Variant:
    """This trial's agent, model, noise level and repeat. The agent is "" if none was named."""
    _require_linux()
    from pytest_agentbench.plugin.state import bench_of
    from pytest_agentbench.trial.settings import Variant

    only = next(iter(bench_of(request.config).variants.values()), Variant(""))
    return getattr(request, "param", only)


@pytest.fixture
def bench_task(request: pytest.FixtureRequest) -> Task:
    """This trial's task. In a test of your own it is empty, unless you override it."""
    _require_linux()
    from pytest_agentbench.plugin.collection import TaskFile
    from pytest_agentbench.plugin.state import bench_of
    from pytest_agentbench.tasks.model import Task

    if not (file := request.node.getparent(TaskFile)):
        return Task(request.node.name, request.path.parent, "")
    if isinstance(file.task, Exception):
        raise file.task
    return bench_of(request.config).finish_loading(file.task)


@pytest.fixture
def agent(request: pytest.FixtureRequest, bench_variant: Variant) -> Agent:
    """The agent under test."""
    from pytest_agentbench.plugin.parts import new_agent

    return new_agent(request)


@pytest.fixture
def noise(request: pytest.FixtureRequest, bench_variant: Variant) -> Noise:
    """The distractors that are added to the workspace when the agent starts."""
    from pytest_agentbench.plugin.parts import new_noise

    return new_noise(request)


@pytest.fixture
def faults(request: pytest.FixtureRequest, bench_task: Task) -> Faults:
    """The network and tool faults that begin when the agent starts."""
    from pytest_agentbench.plugin.parts import new_faults

    return new_faults(request)


@pytest.fixture
def sandbox(request: pytest.FixtureRequest, bench_task: Task, bench_variant: Variant) -> Sandbox:
    """A running sandbox, with the task's workspace and the agent's files in it."""
    from pytest_agentbench.plugin.parts import new_sandbox

    return new_sandbox(request)


@pytest.fixture
def bench_run(
    request: pytest.FixtureRequest,
    bench_task: Task,
    bench_variant: Variant,
    agent: Agent,
    noise: Noise,
    faults: Faults,
    sandbox: Sandbox,
) -> Callable[..., Trial]:
    """``bench_run(instruction)`` runs the agent once in ``sandbox``, and returns what it left."""
    from dataclasses import replace

    from pytest_agentbench.plugin.parts import plan_of
    from pytest_agentbench.trial.plan import TrialName
    from pytest_agentbench.trial.runner import run_unscored

    def run(instruction: str | None = None) -> Trial:
        task = replace(bench_task, instruction=instruction or bench_task.instruction)
        plan = plan_of(request, task, TrialName.of(task.name, bench_variant))
        return run_unscored(plan, request.getfixturevalue("tmp_path_factory").mktemp("trial"))

    return run
