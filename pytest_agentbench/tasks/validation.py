"""Holding a task's files to the JSON Schemas in schemas/."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.schema import validate

_MAX_ERRORS_SHOWN = 10
_TYPES = {
    dict: {"object"},
    list: {"array"},
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
}


@cache
def schema(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "schemas" / f"{name}.json").read_text("utf-8")
    return dict(json.loads(text))


def require_valid(value: object, name: str, where: Path | str) -> list[str]:
    """Raise if the value breaks the named schema. Return a warning for each unknown key."""
    if plainly_valid(value, schema(name)):
        return []
    findings = validate(value, schema(name))
    if findings.errors:
        # A mistyped key is often why another one is missing.
        problems = findings.errors[:_MAX_ERRORS_SHOWN] + findings.unknown_keys[:_MAX_ERRORS_SHOWN]
        raise TaskError(f"{where}: {' '.join(problems)}")
    return [f"{where}: {unknown}" for unknown in findings.unknown_keys]


def plainly_valid(value: Any, rules: dict[str, Any]) -> bool:
    """A shortcut past jsonschema, which would take over half of the time to load a suite.

    False only means "ask jsonschema", as it does for any keyword that is not known here.
    """
    return all(_holds(keyword, rule, value, rules) for keyword, rule in rules.items())


def _holds(keyword: str, rule: Any, value: Any, rules: dict[str, Any]) -> bool:
    match keyword, value:
        case "type", _:
            names = [rule] if isinstance(rule, str) else rule
            return any(name in names for name in _TYPES.get(type(value), ()))
        case "properties", dict():
            return all(plainly_valid(value[key], rule[key]) for key in value if key in rule)
        case "additionalProperties", dict():
            others = (value[key] for key in value if key not in rules.get("properties", ()))
            return all(rule and plainly_valid(item, rule) for item in others)
        case ("items", list()) | ("propertyNames", dict()):
            return all(plainly_valid(item, rule) for item in value)
        case "required", dict():
            return all(key in value for key in rule)
        case "enum", str():
            return value in rule
        case ("minLength", str()) | ("minItems", list()):
            return bool(len(value) >= rule)
        case "minimum" | "exclusiveMinimum" | "maximum", int() | float():
            below = value <= rule if keyword == "exclusiveMinimum" else value < rule
            return bool(value <= rule if keyword == "maximum" else not below)
        case "properties" | "additionalProperties" | "required", str():
            return True
    return keyword in ("$schema", "title")


def without_blanks(value: Any) -> Any:
    """A mapping less its keys that have no value, which count as not given."""
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None}
