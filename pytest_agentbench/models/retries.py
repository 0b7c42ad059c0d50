"""How long to wait before each attempt of a call, and when to give up."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator

from pytest_agentbench.models.endpoint_state import SharedState
from pytest_agentbench.models.failures import PATIENCE_VARIABLE, CallFailed

# The wait after each 429 in a row, as a multiple of the patience. The last is a whole minute, which
# ends any limit by the minute even where refused requests count.
_RATE_LIMIT_WAITS = (1 / 80, 1 / 32, 1 / 12, 1 / 5, 1 / 2, 1.55)
_LONGEST_WAIT_SECONDS = 120
_MOST_LIMITS_OF_ONE_CALL = 20


class Retries:
    """The pauses between the attempts of one call.

    A rate limit holds back every call that shares ``state``. They then go one after another, so
    that one refusal stops the rest before they use any quota.
    """

    def __init__(self, patience: float, state: SharedState) -> None:
        self._patience = patience
        self._state = state
        self._deadline: float | None = None
        self._attempts = self._limits = 0
        self._pause = self._sent_at = 0.0

    def pauses(self) -> Iterator[float]:
        """The seconds to sleep, one after another, before the next attempt."""
        if self._pause:
            yield self._pause
            self._pause = 0.0
        awaited = time.time()
        while self._state.read().limited_until > awaited:
            with self._state.edit() as state:
                awaited, turn = state.limited_until, state.next_turn
                state.next_turn += self._patience / 80
            yield max(turn - time.time(), 0)
        self._sent_at = time.time()

    def answered(self) -> None:
        if self._state.read().limits_in_a_row:
            with self._state.edit() as state:
                state.limits_in_a_row = 0

    def failed(self, failure: CallFailed, started: float) -> None:
        """Plan the pause after a failed attempt. Raises when there is to be no further one."""
        if failure.kind != "passing":
            raise failure
        asked = failure.retry_after or 0.0
        if asked > max(_LONGEST_WAIT_SECONDS, 3 * self._patience):
            raise failure.final(
                f"it asks for a wait of {asked:.0f} s, "
                f"which takes a higher {PATIENCE_VARIABLE} than {self._patience:g}"
            )
        if failure.status == 429:
            self._wait_for_rate_limit(failure, asked)
        else:
            self._back_off(failure, asked, started)

    def _wait_for_rate_limit(self, failure: CallFailed, asked: float) -> None:
        self._limits += 1
        now = time.time()
        with self._state.edit() as state:
            # A request that was on its way before the last refusal came says nothing new.
            if self._sent_at >= state.limited_at or not state.limits_in_a_row:
                state.limits_in_a_row += 1
                state.limited_at = now
            row = state.limits_in_a_row
            is_hopeless = row > len(_RATE_LIMIT_WAITS) or self._limits > _MOST_LIMITS_OF_ONE_CALL
            if not is_hopeless:
                until = now + max(asked, self._patience * _RATE_LIMIT_WAITS[row - 1])
                state.limited_until = state.next_turn = max(state.limited_until, until)
        if is_hopeless:
            raise failure.final("waiting did not help, so check the account's balance and limits")

    def _back_off(self, failure: CallFailed, asked: float, started: float) -> None:
        now = time.monotonic()
        if self._deadline is None:
            # A long call that fails at its very end still deserves another try.
            self._deadline = max(started, now - self._patience / 4) + self._patience
        self._attempts += 1
        left = self._deadline - now
        if left <= 0:
            raise failure.final(f"{self._attempts} attempts in {self._patience:g} s")
        # Jitter keeps parallel trials from coming back all at once.
        backoff = self._patience / 80 * 2 ** min(self._attempts - 1, 4) * random.uniform(0.75, 1)
        self._pause = max(asked, min(backoff, left))
