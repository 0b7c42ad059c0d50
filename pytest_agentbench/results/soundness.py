"""Telling a stored record from one that is JSON still, but not what we wrote."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pytest_agentbench.core.task_version import is_listing
from pytest_agentbench.results.record import TrialRecord

_SCORES = ("partial", "judge", "final")


def sound_record(data: Mapping[str, Any]) -> TrialRecord:
    """Raises KeyError, TypeError or ValueError."""
    record = TrialRecord.from_json(data)
    for name, fits in _field_tests(TrialRecord).items():
        if not fits(getattr(record, name)):
            raise ValueError(f"its {name} is not valid")
    for name in _SCORES:
        if not 0 <= round(data[name] or 0, 9) <= 1:
            raise ValueError(f"its {name} is not between 0 and 1")
    if not is_listing(record.task_files):
        raise ValueError("its task_files is not valid")
    if record.status != "error" and record.partial is None:
        raise ValueError("it has neither a score nor an error")
    return record


@cache
def _field_tests(kind: type) -> dict[str, Callable[[Any], bool]]:
    return {name: _test(hint) for name, hint in get_type_hints(kind).items()}


def _test(hint: Any) -> Callable[[Any], bool]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return lambda value: value in arguments
    tests = [_test(one) for one in arguments]
    if origin in (Union, UnionType):
        return lambda value: any(fits(value) for fits in tests)
    if origin is list:
        return lambda value: isinstance(value, list) and all(map(tests[0], value))
    if origin is dict:
        return lambda value: isinstance(value, dict) and all(map(tests[1], value.values()))
    if isinstance(hint, type) and is_dataclass(hint):
        named = _field_tests(hint).items()
        return lambda value: all(fits(getattr(value, name)) for name, fits in named)
    if hint is float:
        return lambda value: isinstance(value, int | float) and math.isfinite(value)
    return lambda value: hint is Any or origin is not None or isinstance(value, hint)
