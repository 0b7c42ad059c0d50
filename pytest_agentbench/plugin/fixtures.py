"""The fixtures that a trial is made of. A conftest.py can override them, and any test use them.

``plan_of`` gathers their values into the plan that trials.py runs. Every project that has the
plugin installed imports this module, so each fixture imports what it needs when it is used.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

import pytest

from pytest_agentbench.core import host

if TYPE_CHECKING:
    from pytest_agentbench.checks.trial import Trial
    from pytest_agentbench.conditions.faults import Faults
    from pytest_agentbench.conditions.noise import Noise
    from pytest_agentbench.core.protocols import Agent, Sandbox
    from pytest_agentbench.tasks.model import Task
    from pytest_agentbench.trial.bench import Bench
    from pytest_agentbench.trial.plan import TrialName, TrialPlan
    from pytest_agentbench.trial.settings import Variant

OVERRIDABLE = ("agent", "noise", "faults", "sandbox")
"""A project may also have fixtures of these names that have nothing to do with ours."""


@pytest.fixture
def bench_variant(request: pytest.FixtureRequest) -> Variant:
    """This trial's agent, model, noise level and repeat. The agent is "" if none was named."""
    variants = _bench(request).variants
    from pytest_agentbench.trial.settings import Variant

    return getattr(request, "param", next(iter(variants.values()), Variant("")))


@pytest.fixture
def bench_task(request: pytest.FixtureRequest) -> Task:
    """This trial's task. In a test of your own it is empty, unless you override it."""
    _require_linux()
    from pytest_agentbench.plugin.state import TASK, is_trial
    from pytest_agentbench.tasks.model import Task

    if not is_trial(request.node):
        return Task(request.node.name, request.path.parent, "")
    if isinstance(task := request.node.parent.stash[TASK], Exception):
        raise task
    return _bench(request).finish_loading(task)


@pytest.fixture
def agent(request: pytest.FixtureRequest, bench_variant: Variant) -> Agent:
    """The agent under test."""
    bench = _bench(request)
    if not bench.settings.agents:
        pytest.skip("this test needs an agent: pass --agent=NAME")
    return bench.new_agent(bench_variant.agent)


@pytest.fixture
def noise(request: pytest.FixtureRequest, bench_variant: Variant) -> Noise:
    """The distractors that are added to the workspace when the agent starts."""
    from pytest_agentbench.conditions.noise import Noise

    return Noise(bench_variant.noise, _bench(request).settings.seed)


@pytest.fixture
def faults(request: pytest.FixtureRequest, bench_task: Task) -> Faults:
    """The network and tool faults that begin when the agent starts."""
    from pytest_agentbench.conditions.faults import Faults

    settings = _bench(request).settings
    is_on = settings.asks_for_faults if bench_task.container else settings.faults
    return Faults.of(bench_task, settings.seed) if is_on else Faults()


@pytest.fixture
def sandbox(request: pytest.FixtureRequest, bench_task: Task, bench_variant: Variant) -> Sandbox:
    """A running sandbox, with the task's workspace and the agent's files in it."""
    from pytest_agentbench.plugin import overrides
    from pytest_agentbench.trial.sandboxes import why_unsupported

    agent = overrides.value_of(request, "agent") if bench_variant.agent else None
    if why := why_unsupported(bench_task, agent):
        pytest.skip(why)
    request.addfinalizer((stack := ExitStack()).close)
    return stack.enter_context(_bench(request).sandboxes.for_agent(bench_task, agent))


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
    """``bench_run(message)`` gives the agent a turn in ``sandbox``, and returns what it left.

    A second call continues the conversation.
    """
    from pytest_agentbench.trial.plan import TrialName
    from pytest_agentbench.trial.unscored import UnscoredConversation

    request.addfinalizer((stack := ExitStack()).close)
    conversation = None

    def run(instruction: str | None = None) -> Trial:
        nonlocal conversation
        task = replace(bench_task, instruction=instruction or bench_task.instruction)
        if conversation is None:
            plan = plan_of(request, task, TrialName.of(task.name, bench_variant))
            folders = request.getfixturevalue("tmp_path_factory")
            conversation = UnscoredConversation(plan, lambda: folders.mktemp("trial"), stack)
        return conversation.send(task.instruction)

    return run


def plan_of(request: pytest.FixtureRequest, task: Task, name: TrialName) -> TrialPlan:
    """Everything that one trial needs, from the fixtures that are in force for its item."""
    from pytest_agentbench.core.errors import ConfigError
    from pytest_agentbench.core.protocols import Stopped
    from pytest_agentbench.plugin import overrides
    from pytest_agentbench.trial.plan import TrialPlan

    agent, noise, faults, sandbox = (overrides.value_of(request, one) for one in OVERRIDABLE)
    try:
        sandbox.run(["true"])
    except Stopped:
        raise ConfigError(
            "the sandbox is stopped, so no agent can work in it. A sandbox serves one "
            "conversation, so share none between tests."
        ) from None
    variant, notes = request.getfixturevalue("bench_variant"), tuple(overrides.notes(request.node))
    return TrialPlan(_bench(request), name, task, variant, agent, sandbox, faults, noise, notes)


def _bench(request: pytest.FixtureRequest) -> Bench:
    _require_linux()
    from pytest_agentbench.plugin.state import bench_of

    return bench_of(request.config)


def _require_linux() -> None:
    if host.is_windows():
        pytest.skip(host.NEEDS_WSL)
