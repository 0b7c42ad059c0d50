"""Telling an override of agent, sandbox, faults or noise from a fixture that shares its name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Noise
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Agent, Sandbox, Stopped
from pytest_agentbench.plugin import compat, fixtures
from pytest_agentbench.plugin.collection import TaskFile
from pytest_agentbench.plugin.options import UNRELATED
from pytest_agentbench.plugin.state import bench_of
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.plan import TrialName, TrialPlan

_MARKS = {
    "agent": ("name", "bundles", "run"),
    "noise": ("level", "seed"),
    "faults": ("seeds", "in_force"),
    "sandbox": ("run", "collect", "audit"),
}
_STAND_INS = pytest.StashKey[dict[str, Any]]()


def plan_of(request: pytest.FixtureRequest, task: Task, trial: TrialName) -> TrialPlan:
    agent, noise, faults, sandbox = (part(request, name) for name in _MARKS)
    try:
        sandbox.run(["true"])
    except Stopped:
        raise ConfigError(
            "the sandbox is stopped, so no agent can work in it. An agent gets one run in a "
            "sandbox: call bench_run once in a test, and share no sandbox between tests."
        ) from None
    variant = request.getfixturevalue("bench_variant")
    bench, remarks = bench_of(request.config), tuple(notes(request.node))
    return TrialPlan(bench, trial, task, variant, agent, sandbox, faults, noise, remarks)


def part(request: pytest.FixtureRequest, name: str) -> Any:
    """The fixture's value if it is of our kind, and otherwise what our own fixture would give."""
    if is_ours(name, value := request.getfixturevalue(name)):
        return value
    item = request.node
    if _STAND_INS not in item.stash:
        item.stash[_STAND_INS] = {}
        item.addfinalizer(lambda: item.stash.__delitem__(_STAND_INS))
    if name not in (made := item.stash[_STAND_INS]):
        made[name] = _in_place_of(request, name, value)
    return made[name]


def is_ours(name: str, value: object) -> bool:
    is_mock = hasattr(value, "any_attribute_at_all")
    return not is_mock and all(hasattr(value, mark) for mark in _MARKS[name])


def notes(item: pytest.Function) -> Iterator[str]:
    """An override that lacks a method is passed over too, so the record says so."""
    for name, marks in _MARKS.items():
        if name in item.funcargs and not is_ours(name, value := item.funcargs[name]):
            yield (
                f"the project's fixture {name!r} was not used: it gives a {type(value).__name__}, "
                f"and an override has {', '.join(marks)}"
            )


def advice(item: pytest.Function) -> str | None:
    """For a trial whose set-up ended in a fixture that may have nothing to do with us."""
    name = next((one for one in item.fixturenames if one not in item.funcargs), None)
    if not item.funcargs or name not in _MARKS or _builds_on_ours(item, name):
        return None
    return (
        f"If the fixture {name!r} is not meant for tasks, list it in pytest's {UNRELATED} setting."
    )


def new_agent(request: pytest.FixtureRequest) -> Agent:
    if not bench_of(request.config).settings.agents:
        pytest.skip("this test needs an agent: pass --agent=NAME")
    label = request.getfixturevalue("bench_variant").agent
    return bench_of(request.config).new_agent(label)


def new_noise(request: pytest.FixtureRequest) -> Noise:
    level = request.getfixturevalue("bench_variant").noise
    return Noise(level, bench_of(request.config).settings.seed)


def new_faults(request: pytest.FixtureRequest) -> Faults:
    settings, task = bench_of(request.config).settings, request.getfixturevalue("bench_task")
    return Faults.of(task, settings.seed) if settings.faults else Faults()


def new_sandbox(request: pytest.FixtureRequest) -> Sandbox:
    tenant = part(request, "agent") if request.getfixturevalue("bench_variant").agent else None
    opening = bench_of(request.config).sandbox(request.getfixturevalue("bench_task"), tenant)
    request.addfinalizer((stack := ExitStack()).close)
    return stack.enter_context(opening)


_MAKERS: dict[str, Callable[[pytest.FixtureRequest], object]] = {
    "agent": new_agent,
    "noise": new_noise,
    "faults": new_faults,
    "sandbox": new_sandbox,
}


def _in_place_of(request: pytest.FixtureRequest, name: str, value: object) -> object:
    item = request.node
    if _builds_on_ours(item, name):
        raise ConfigError(
            f"the fixture {name!r} builds on ours, but gives a {type(value).__name__}. "
            f"Return or yield the {name}."
        )
    is_repeat = hasattr(item, "callspec") and item.callspec.indices.get(name)
    if is_repeat and isinstance(item.parent, TaskFile):
        pytest.skip(f"the parameters of the project's fixture {name!r} do not bear on a trial")
    return _MAKERS[name](request)


def _builds_on_ours(item: pytest.Item, name: str) -> bool:
    for definition in reversed(compat.definitions(item, name)):
        if definition.func.__module__ == fixtures.__name__:
            return not (hasattr(item, "callspec") and name in item.callspec.params)
        if name not in definition.argnames:
            break
    return False
