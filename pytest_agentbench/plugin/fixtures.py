"""The fixtures that provision a trial. A conftest.py can override them, and any test use them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_agentbench.checks.trial import Trial
    from pytest_agentbench.conditions.faults import Faults
    from pytest_agentbench.conditions.noise import Noise
    from pytest_agentbench.core.protocols import Agent, Sandbox
    from pytest_agentbench.tasks.model import Task
    from pytest_agentbench.trial.settings import Variant


@pytest.fixture
def bench_variant(request: pytest.FixtureRequest) -> Variant:
    """This trial's agent, model, noise level and repeat. The agent is "" if none was named."""
    from pytest_agentbench.plugin.state import bench_of
    from pytest_agentbench.trial.settings import Variant

    only = next(iter(bench_of(request.config).variants.values()), Variant(""))
    return getattr(request, "param", only)


@pytest.fixture
def bench_task(request: pytest.FixtureRequest) -> Task:
    """This trial's task. In a test of your own it is empty, unless you override it."""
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
    from pytest_agentbench.plugin.state import bench_of

    if not bench_of(request.config).settings.agents:
        pytest.skip("this test needs an agent: pass --agent=NAME")
    return bench_of(request.config).new_agent(bench_variant.agent)


@pytest.fixture
def noise(request: pytest.FixtureRequest, bench_variant: Variant) -> Noise:
    """The distractors that are added to the workspace when the agent starts."""
    from pytest_agentbench.conditions.noise import Noise
    from pytest_agentbench.plugin.state import bench_of

    return Noise(bench_variant.noise, bench_of(request.config).settings.seed)


@pytest.fixture
def faults(request: pytest.FixtureRequest, bench_task: Task) -> Faults:
    """The network and tool faults that begin when the agent starts."""
    from pytest_agentbench.conditions.faults import Faults
    from pytest_agentbench.plugin.state import bench_of

    settings = bench_of(request.config).settings
    return Faults.of(bench_task, settings.seed) if settings.faults else Faults()


@pytest.fixture
def sandbox(
    request: pytest.FixtureRequest, bench_task: Task, bench_variant: Variant
) -> Iterator[Sandbox]:
    """A running sandbox, with the task's workspace and the agent's files in it."""
    from pytest_agentbench.plugin.state import bench_of

    tenant = request.getfixturevalue("agent") if bench_variant.agent else None
    with bench_of(request.config).sandbox(bench_task, tenant) as running:
        yield running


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

    from pytest_agentbench.core.errors import BenchError
    from pytest_agentbench.plugin.state import bench_of
    from pytest_agentbench.trial.runner import Stage, error_record, play

    def run(instruction: str | None = None) -> Trial:
        task = replace(bench_task, instruction=instruction or bench_task.instruction)
        stage = Stage(bench_of(request.config), task, bench_variant, agent, sandbox, faults, noise)
        folder = request.getfixturevalue("tmp_path_factory").mktemp("trial")
        record, trial = play(stage, error_record(task.name, bench_variant, None), folder)
        if record.status == "error":
            raise BenchError(record.reason)
        return trial

    return run
