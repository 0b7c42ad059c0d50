"""Validating a task's files against the JSON Schemas in schemas/."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.schema import validate

_MAX_ERRORS_SHOWN = 10


@cache
def schema(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "schemas" / f"{name}.json").read_text("utf-8")
    return dict(json.loads(text))


def require_valid(value: object, name: str, where: Path | str) -> list[str]:
    """Raise if the value breaks the named schema. Return a warning for each unknown key."""
    findings = validate(value, schema(name))
    if findings.errors:
        # A mistyped key is often why another one is missing.
        problems = findings.errors[:_MAX_ERRORS_SHOWN] + findings.unknown_keys[:_MAX_ERRORS_SHOWN]
        raise TaskError(f"{where}: {' '.join(problems)}")
    return [f"{where}: {unknown}" for unknown in findings.unknown_keys]


def without_blanks(value: Any) -> Any:
    """A mapping less its keys that have no value, which count as not given."""
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None}
