"""The notes on one trial's model calls, and the time that they took and lost."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator


class CallLog:
    """It is written on the event loop, and may be read from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._remarks: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._waits: list[tuple[float, float]] = []
        self._stopped = math.inf
        self._in_flight = 0
        self._busy_since = self._busy_before = 0.0

    def remark(self, predicate: str, example: str = "") -> None:
        with self._lock:
            self._examples[predicate] = f" (last: {example})" if example else ""
            self._remarks[predicate] += 1

    @property
    def notes(self) -> list[str]:
        with self._lock:
            return [
                f"{count} model call{'s' * (count > 1)} {predicate}{self._examples[predicate]}"
                for predicate, count in self._remarks.items()
            ]

    def wait(self, start: float, end: float) -> None:
        """Add a span of lost time. If ``end`` lies ahead, it counts as the clock gets there."""
        apart = []
        for span in self._waits:
            if span[1] < start or span[0] > end:
                apart.append(span)
            else:
                start, end = min(start, span[0]), max(end, span[1])
        self._waits = [*apart, (start, end)]

    @contextlib.contextmanager
    def in_flight(self) -> Iterator[None]:
        self._count_in_flight(+1)
        try:
            yield
        finally:
            self._count_in_flight(-1)

    def _count_in_flight(self, change: int) -> None:
        with self._lock:
            now = min(time.monotonic(), self._stopped)
            self._busy_before, self._busy_since = self._busy(now), now
            self._in_flight += change

    def _busy(self, now: float) -> float:
        return self._busy_before + (now - self._busy_since if self._in_flight else 0.0)

    @property
    def model_seconds(self) -> float:
        with self._lock:
            busy = self._busy(min(time.monotonic(), self._stopped))
        return max(busy - self.waited_seconds, 0.0)

    def stop(self) -> None:
        self._stopped = min(self._stopped, time.monotonic())

    @property
    def waited_seconds(self) -> float:
        now = min(time.monotonic(), self._stopped)
        return math.fsum(max(min(end, now) - start, 0) for start, end in self._waits)
