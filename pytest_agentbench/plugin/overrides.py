"""Telling an override of agent, sandbox, faults or noise from a fixture that shares its name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import UNRELATED
from pytest_agentbench.plugin.state import is_trial

_ATTRIBUTES = {
    "agent": ("name", "bundles", "run"),
    "noise": ("level", "seed"),
    "faults": ("seeds", "in_force"),
    "sandbox": ("run", "collect", "audit"),
}
_DEFAULTS = pytest.StashKey[dict[str, Any]]()


def value_of(request: pytest.FixtureRequest, name: str) -> Any:
    """The fixture's value if it is of our kind, and otherwise what our own fixture would give."""
    if is_our_kind(name, value := request.getfixturevalue(name)):
        return value
    item = request.node
    if _DEFAULTS not in item.stash:
        item.stash[_DEFAULTS] = {}
        item.addfinalizer(lambda: item.stash.__delitem__(_DEFAULTS))
    if name not in (made := item.stash[_DEFAULTS]):
        made[name] = _default(request, name, value)
    return made[name]


def is_our_kind(name: str, value: object) -> bool:
    is_mock = hasattr(value, "any_attribute_at_all")
    return not is_mock and all(hasattr(value, one) for one in _ATTRIBUTES[name])


def built_in(node: pytest.Item | pytest.Collector, name: str) -> Any:
    """The definition of our own fixture of that name, whatever overrides it."""
    return next(filter(_is_built_in, compat.fixture_definitions(node, name)))


def notes(item: pytest.Item) -> Iterator[str]:
    """An override that lacks a method is passed over too, so the record says so."""
    values = compat.fixture_values(item)
    for name, attributes in _ATTRIBUTES.items():
        if name in values and not is_our_kind(name, value := values[name]):
            yield (
                f"the project's fixture {name!r} was not used: it gives a {type(value).__name__}, "
                f"and an override has {', '.join(attributes)}"
            )


def advice(item: pytest.Function) -> str | None:
    """For a trial whose set-up ended in a fixture that may have nothing to do with us."""
    if not (values := compat.fixture_values(item)):
        return None
    name = next((one for one in item.fixturenames if one not in values), None)
    if name not in _ATTRIBUTES or _builds_on_ours(item, name):
        return None
    return (
        f"If the fixture {name!r} is not meant for tasks, list it in pytest's {UNRELATED} setting."
    )


def _default(request: pytest.FixtureRequest, name: str, value: object) -> object:
    item = request.node
    if _builds_on_ours(item, name):
        raise ConfigError(
            f"the fixture {name!r} builds on ours, but gives a {type(value).__name__}. "
            f"Return or yield the {name}."
        )
    if compat.parameter_index(item, name) > 0 and is_trial(item):
        pytest.skip(f"the parameters of the project's fixture {name!r} do not bear on a trial")
    ours = built_in(item, name)
    return ours.func(request, *map(request.getfixturevalue, ours.argnames[1:]))


def _builds_on_ours(item: pytest.Item, name: str) -> bool:
    for definition in reversed(compat.fixture_definitions(item, name)):
        if _is_built_in(definition):
            return name not in compat.parameters(item)
        if name not in definition.argnames:
            break
    return False


def _is_built_in(definition: Any) -> bool:
    return str(definition.func.__module__).startswith(f"{__package__}.")
