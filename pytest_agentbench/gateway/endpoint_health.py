"""Whether the endpoint has failed or refused a call of this trial, and not yet recovered."""

from __future__ import annotations

import math
import time

from pytest_agentbench.gateway.refusals import RefusedCall

_FAILURES_OF_AN_OUTAGE = 3


class EndpointHealth:
    """Keeps the last failure in ``failure``, until an attempt begun after it reaches the agent.

    An attempt begun earlier proves nothing: an agent's side call often ends after its main one.
    """

    def __init__(self) -> None:
        self.failure: str | None = None
        self._failed_at = -math.inf
        self._last_good_start = -math.inf
        self._lost_calls: list[float] = []
        self.refused: RefusedCall | None = None
        """The refused call that the agent has not got past."""
        self.has_served_tools = False

    def call_refused(self, call: RefusedCall) -> None:
        if call.has_tools or not (self.refused and self.refused.has_tools):
            self.refused = call

    def call_accepted(self, started: float, *, has_tools: bool) -> None:
        """Note an accepted call. One without tools does not clear a refusal of one with tools."""
        self.has_served_tools |= has_tools
        if not (refused := self.refused):
            return
        is_repeated = has_tools == refused.has_tools and started >= refused.at
        if is_repeated or has_tools > refused.has_tools:
            self.refused = None

    def attempt_failed(self, reason: str) -> None:
        self.failure, self._failed_at = reason, time.monotonic()

    def reply_began(self, started: float) -> None:
        self._last_good_start = max(self._last_good_start, started)
        if started >= self._failed_at:
            self.failure = None

    def reply_ended(self, started: float) -> None:
        self.reply_began(started)
        self._lost_calls = [moment for moment in self._lost_calls if moment > started]

    def answered_after(self, moment: float = -math.inf) -> bool:
        return self._last_good_start > moment

    def call_lost(self, patience: float) -> bool:
        """Note a failure that the agent saw, and say whether such failures add up to an outage."""
        self._lost_calls.append(time.monotonic())
        lasted = self._lost_calls[-1] - self._lost_calls[0]
        return len(self._lost_calls) >= _FAILURES_OF_AN_OUTAGE and lasted >= patience
