"""A line on how a long run is going."""

from __future__ import annotations

from collections.abc import Collection
from statistics import fmean

from pytest_agentbench.core.text import counted
from pytest_agentbench.results.record import TrialRecord


def progress_line(records: Collection[TrialRecord], left: int, seconds_each: float) -> str:
    parts = [f"{len(records):,} of {counted(len(records) + left, 'trial')} done"]
    for metric in ("partial", "final"):
        values = [value for one in records if (value := getattr(one, metric)) is not None]
        if values:
            parts.append(f"{metric} {fmean(values):.3f} over {len(values):,}")
    if errors := sum(record.status == "error" for record in records):
        parts.append(counted(errors, "error"))
    if cost := sum(record.cost or 0 for record in records):
        parts.append(f"{'~' * any(one.estimated_calls for one in records)}${cost:.2f}")
    if cost := sum(record.judge_cost or 0 for record in records):
        parts.append(f"judge {'~' * any(one.judge_estimated_calls for one in records)}${cost:.2f}")
    hours, minutes = divmod(max(1, round(left * seconds_each / 60)), 60)
    return ", ".join([*parts, f"about {f'{hours} h ' if hours else ''}{minutes} min left"])
