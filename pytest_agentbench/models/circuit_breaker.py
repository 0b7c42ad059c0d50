"""Paying for an outage once, and not on every call."""

from __future__ import annotations

import math
import time

from pytest_agentbench.models.attempt import Silence
from pytest_agentbench.models.failures import CallFailed

# One call can fail by its content alone, so the next ones still get an attempt each.
_STRIKES = 3


class CircuitBreaker:
    """Not thread-safe: it lives on the background loop."""

    def __init__(self, patience: float) -> None:
        self._shortest_rest = self._rest = 2 * patience
        self._strikes = 0
        self._last: CallFailed | None = None
        self._resume_at = -math.inf

    def admit(self) -> bool:
        """Whether the call may retry. Raises when it is not to be made at all."""
        if self._last is None:
            return True
        now = time.monotonic()
        if self._last.kind == "key" or (self._strikes >= _STRIKES and now < self._resume_at):
            raise CallFailed("lasting", f"{self._last} (on an earlier call; not tried again)")
        if self._strikes >= _STRIKES:
            self._rest = min(2 * self._rest, 8 * self._shortest_rest)
            self._resume_at = now + self._rest
        return False

    def failed(self, failure: CallFailed) -> None:
        self._last = failure
        self._strikes += _STRIKES if isinstance(failure, Silence) else 1
        self._resume_at = time.monotonic() + self._rest

    def answered(self) -> None:
        self._last, self._strikes, self._rest = None, 0, self._shortest_rest
