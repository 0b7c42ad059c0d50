"""Telling a stored record from one that is JSON still, but not what we wrote."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import msgspec

from pytest_agentbench.core.task_version import is_listing
from pytest_agentbench.results.record import TrialRecord

_SCORES = ("partial", "judge", "final")


def sound_record(data: Mapping[str, Any]) -> TrialRecord:
    """Raises KeyError, TypeError or ValueError."""
    try:
        record = msgspec.convert(data, TrialRecord)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    if missing := {"checks", "tokens", "artifacts"} - data.keys():
        raise KeyError(min(missing))
    figures = [record.seconds, record.cost, record.model_seconds, record.judge_cost]
    for artifact in record.artifacts:
        figures += [artifact.score, *(one.level * one.weight for one in artifact.criteria)]
    if not all(map(math.isfinite, filter(None, figures))):
        raise ValueError("one of its figures is not a number")
    for name in _SCORES:
        if not 0 <= round(data[name] or 0, 9) <= 1:
            raise ValueError(f"its {name} is not between 0 and 1")
    if not is_listing(record.task_files):
        raise ValueError("its task_files is not valid")
    if record.status != "error" and record.partial is None:
        raise ValueError("it has neither a score nor an error")
    return record
