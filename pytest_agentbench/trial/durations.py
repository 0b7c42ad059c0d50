"""How long trials took before, so that the longest can start first."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from pytest_agentbench.core.files import cache_dir, write_json
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.sandbox.caching import short_digest
from pytest_agentbench.trial.settings import Variant

Seconds = dict[str, dict[str, float]]
"""By task, and then by agent and model."""


class Durations:
    """The project's latest measurements, with ``earlier`` runs to fill the gaps."""

    def __init__(self, project: Path, earlier: Iterable[TrialRecord]) -> None:
        self._file = cache_dir() / "durations" / f"{short_digest(os.fspath(project))}.json"
        timed = ((one, one.seconds) for one in earlier if one.status != "error")
        self._known = _merged(_means(timed), self._stored())
        self._measured: list[tuple[TrialRecord, float]] = []

    def estimate(self, task: str, variant: Variant) -> float | None:
        if not (known := self._known.get(task)):
            return None
        return known.get(_who(variant), fmean(known.values()))

    def add(self, record: TrialRecord, seconds: float) -> None:
        if record.status != "error" and not record.replayed:
            self._measured.append((record, seconds))

    def save(self) -> None:
        if len(self._measured) > 1:
            with suppress(OSError):
                write_json(self._file, _merged(self._stored(), _means(self._measured)))

    def _stored(self) -> Seconds:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads(self._file.read_bytes())
            return {task: {k: float(v) for k, v in by.items()} for task, by in stored.items()}
        return {}


def _who(variant: Variant | TrialRecord) -> str:
    return f"{variant.agent} {variant.model}"


def _means(timed: Iterable[tuple[TrialRecord, float | None]]) -> Seconds:
    lists: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record, seconds in timed:
        if seconds is not None:
            lists[record.task][_who(record)].append(seconds)
    return {task: {who: fmean(one) for who, one in by.items()} for task, by in lists.items()}


def _merged(older: Seconds, newer: Seconds) -> Seconds:
    return {task: older.get(task, {}) | newer.get(task, {}) for task in older | newer}
