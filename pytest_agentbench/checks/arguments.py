"""Turning a check's arguments, as its author spelled them, into those its type expects."""

from __future__ import annotations

import datetime
import math
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_agentbench.checks.types import PATH, REGEX, CheckType
from pytest_agentbench.core.errors import did_you_mean
from pytest_agentbench.core.schema import validate
from pytest_agentbench.results.files import RUN_ROOTS, task_path
from pytest_agentbench.tasks.model import Check


@dataclass
class PreparedArguments:
    args: dict[str, Any] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    required: bool = False


def prepare(check: Check, types: Mapping[str, CheckType]) -> PreparedArguments:
    if check.type not in types:
        hint = did_you_mean(check.type, types) or f" Use one of {', '.join(sorted(types))}."
        return PreparedArguments(errors=[f"unknown type {check.type!r}.{hint}"])
    kind = types[check.type]
    prepared = PreparedArguments()
    args = dict(_dates_as_text(check.args))
    testbed = str(args.pop("testbed_dir", "") or check.testbed_dir)
    is_flag = check.required or args.get("required") is False
    if is_flag and "required" not in kind.schema.get("properties", {}):
        prepared.required = check.required
        # A type that takes any key may read this one.
        if kind.schema.get("additionalProperties", True) is False:
            del args["required"]
    for alias, name in kind.aliases.items():
        if alias in args:
            value = args.pop(alias)
            if args.setdefault(name, value) != value:
                prepared.errors.append(f"{alias} and {name} mean the same, but differ. Keep one.")
    findings = validate(args, kind.schema)
    prepared.errors += findings.errors
    prepared.warnings += findings.unknown_keys
    prepared.args = _with_paths(args, kind.schema, "", testbed, prepared)
    if testbed:
        prepared.args["testbed_dir"] = _path(testbed, "testbed_dir", "", prepared)
    return prepared


def _dates_as_text(value: Any) -> Any:
    """YAML takes an unquoted 2024-05-17 for a date."""
    if isinstance(value, Mapping):
        return {key: _dates_as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_dates_as_text(inner) for inner in value]
    return str(value) if isinstance(value, datetime.date) else value


def _with_paths(
    value: Any, schema: Any, key: str, testbed: str, prepared: PreparedArguments
) -> Any:
    if not isinstance(schema, Mapping):
        return value
    if isinstance(value, str) and schema.get("format") == PATH["format"]:
        prepared.paths.append(_path(value, key, testbed, prepared))
        return prepared.paths[-1]
    if isinstance(value, str) and schema.get("format") == REGEX["format"]:
        try:
            re.compile(value)
        except (re.error, OverflowError, RecursionError) as error:
            prepared.errors.append(f"{key} {value!r} is not a regular expression: {error}.")
    if isinstance(value, float) and not math.isfinite(value):
        prepared.errors.append(f"{key} must be a finite number, not {value}.")
    if isinstance(value, list):
        return [
            _with_paths(inner, schema.get("items"), f"{key}[{index}]", testbed, prepared)
            for index, inner in enumerate(value)
        ]
    if isinstance(value, dict):
        known = schema.get("properties", {})
        return {
            name: _with_paths(
                inner, known.get(name), f"{key}.{name}".lstrip("."), testbed, prepared
            )
            for name, inner in value.items()
        }
    return value


def _path(given: str, key: str, testbed: str, prepared: PreparedArguments) -> str:
    path = task_path(given)
    if path.partition("/")[0] not in RUN_ROOTS:
        path = task_path(posixpath.join(testbed, given))
    if path.partition("/")[0] in ("", ".."):
        prepared.errors.append(
            f"{key} {given!r} leads out of the task. Start it with run_outputs/, run_workspace/, "
            "run_logs/ or a folder of the task."
        )
    elif "\\" in path:
        prepared.errors.append(f"{key} {given!r} holds a backslash. Separate folders with /.")
    return path
