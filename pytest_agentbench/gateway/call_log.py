"""One trial's account with its model: notes, lost time, and whether the endpoint is well."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_agentbench.gateway.blame import RefusedCall

_FAILURES_OF_AN_OUTAGE = 3


class CallLog:
    """Written on the event loop, and read from any thread."""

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
        """Book lost time. ``end`` may lie ahead: it counts as the clock gets there."""
        apart = []
        for span in self._waits:
            if span[1] < start or span[0] > end:
                apart.append(span)
            else:
                start, end = min(start, span[0]), max(end, span[1])
        self._waits = [*apart, (start, end)]

    @contextlib.contextmanager
    def in_flight(self) -> Iterator[None]:
        self._change_flights(+1)
        try:
            yield
        finally:
            self._change_flights(-1)

    def _change_flights(self, change: int) -> None:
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


class EndpointHealth:
    """``trouble`` is the last failure, until an attempt begun after it reaches the agent.

    An attempt begun earlier proves nothing: an agent's side call often ends after its main one.
    """

    def __init__(self) -> None:
        self.trouble: str | None = None
        self._troubled_at = -math.inf
        self._last_good_start = -math.inf
        self._lost_calls: list[float] = []
        self.refused: RefusedCall | None = None
        """The refused call that the agent has not got past."""
        self.has_served_tools = False

    def refusing(self, call: RefusedCall) -> None:
        if call.has_tools or not (self.refused and self.refused.has_tools):
            self.refused = call

    def serving(self, started: float, *, has_tools: bool) -> None:
        """A side call, such as for a title, does not make good a refusal of the agent's work."""
        self.has_served_tools |= has_tools
        if self.refused and started >= self.refused.at and has_tools >= self.refused.has_tools:
            self.refused = None

    def failed(self, reason: str) -> None:
        self.trouble, self._troubled_at = reason, time.monotonic()

    def answering(self, started: float) -> None:
        self._last_good_start = max(self._last_good_start, started)
        if started >= self._troubled_at:
            self.trouble = None

    def answered(self, started: float) -> None:
        self.answering(started)
        self._lost_calls = [moment for moment in self._lost_calls if moment > started]

    def answered_after(self, moment: float = -math.inf) -> bool:
        return self._last_good_start > moment

    def lost_call(self, patience: float) -> bool:
        """Book a failure that the agent saw, and say whether they add up to an outage."""
        self._lost_calls.append(time.monotonic())
        lasted = self._lost_calls[-1] - self._lost_calls[0]
        return len(self._lost_calls) >= _FAILURES_OF_AN_OUTAGE and lasted >= patience
