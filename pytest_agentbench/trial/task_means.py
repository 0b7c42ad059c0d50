"""A project's latest mean of some figure, such as a trial's seconds, for each of its tasks."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from pytest_agentbench.core.files import cache_dir, write_json
from pytest_agentbench.sandbox.caching import short_digest

Measurement = tuple[str, str, float | None]
"""The task, who worked on it, and the figure."""
_Means = dict[str, dict[str, float]]


class TaskMeans:
    """They are kept in the cache, and ``earlier`` measurements fill the gaps."""

    def __init__(self, figure: str, project: Path, earlier: Iterable[Measurement]) -> None:
        self._file = cache_dir() / figure / f"{short_digest(os.fspath(project))}.json"
        self._known = _merged(_means(earlier), self._stored())

    def of(self, task: str) -> dict[str, float]:
        return self._known.get(task, {})

    def save(self, measured: Iterable[Measurement]) -> None:
        if means := _means(measured):
            with suppress(OSError):
                write_json(self._file, _merged(self._stored(), means))

    def _stored(self) -> _Means:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads(self._file.read_bytes())
            return {task: {k: float(v) for k, v in by.items()} for task, by in stored.items()}
        return {}


def _means(measured: Iterable[Measurement]) -> _Means:
    lists: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task, who, figure in measured:
        if figure is not None:
            lists[task][who].append(figure)
    return {task: {who: fmean(one) for who, one in by.items()} for task, by in lists.items()}


def _merged(older: _Means, newer: _Means) -> _Means:
    return {task: older.get(task, {}) | newer.get(task, {}) for task in older | newer}
