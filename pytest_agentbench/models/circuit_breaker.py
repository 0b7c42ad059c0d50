"""Failing at once during an outage, so that not every call waits for it."""

from __future__ import annotations

import math
import time

from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.watchdog import NoAnswer

# One call can fail by its content alone, so the next ones still get an attempt each.
_MOST_FAILURES = 3


class CircuitBreaker:
    """Stops calls for a while after several failures. Use it only on the background loop."""

    def __init__(self, patience: float) -> None:
        self._shortest_pause = self._pause = 2 * patience
        self._failures = 0
        self._last: CallFailed | None = None
        self._resume_at = -math.inf

    def admit(self) -> bool:
        """Whether the call may retry. Raises when it is not to be made at all."""
        if self._last is None:
            return True
        now = time.monotonic()
        if self._last.kind == "key" or (self._failures >= _MOST_FAILURES and now < self._resume_at):
            raise CallFailed("lasting", f"{self._last} (on an earlier call; not tried again)")
        if self._failures >= _MOST_FAILURES:
            self._pause = min(2 * self._pause, 8 * self._shortest_pause)
            self._resume_at = now + self._pause
        return False

    def failed(self, failure: CallFailed) -> None:
        self._last = failure
        self._failures += _MOST_FAILURES if isinstance(failure, NoAnswer) else 1
        self._resume_at = time.monotonic() + self._pause

    def answered(self) -> None:
        self._last, self._failures, self._pause = None, 0, self._shortest_pause
