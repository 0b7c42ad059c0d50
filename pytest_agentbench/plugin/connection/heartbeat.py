"""Noticing that the other end has gone, even when its machine vanishes without a word."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_agentbench.core.config import seconds_from_environment

_VARIABLE = "AGENTBENCH_WORKER_PATIENCE"
_DEFAULT_SECONDS = 120.0
_BEATS = 6
_BEAT, _STOP = "beat", "stop"


def silence_limit() -> float:
    """The seconds without a beat after which the other end counts as gone."""
    return seconds_from_environment(_VARIABLE, _DEFAULT_SECONDS)


class Heartbeat:
    """One end of a channel. With ``seconds``, both ends beat, and each listens for the other.

    An end that is still starting, perhaps on a busy machine, has longer for its first beat.
    """

    def __init__(
        self,
        channel: Any,
        seconds: float | None,
        *,
        on_stop: Callable[[], None] = lambda: None,
        on_silence: Callable[[], None],
        other_is_starting: bool = True,
    ) -> None:
        self._channel = channel
        self._on_stop = on_stop
        self._on_silence = on_silence
        self._is_over = threading.Event()
        self._beats_left: float = _BEATS
        if seconds and other_is_starting:
            self._beats_left *= max(1, _DEFAULT_SECONDS / seconds)
        channel.setcallback(self._hear, endmarker=_STOP)
        for work in (self._beat, self._listen) if seconds else ():
            threading.Thread(
                target=work, args=(seconds,), name="agentbench-heartbeat", daemon=True
            ).start()

    def stop_the_other(self) -> None:
        with suppress(OSError):
            self._channel.send(_STOP)

    def close(self) -> None:
        self._is_over.set()

    def _hear(self, message: str) -> None:
        self._beats_left = _BEATS
        if message == _STOP and not self._is_over.is_set():
            self.close()
            self._on_stop()

    def _beat(self, seconds: float) -> None:
        with suppress(OSError):
            self._channel.send(_BEAT)
            while not self._is_over.wait(seconds / _BEATS):
                self._channel.send(_BEAT)

    def _listen(self, seconds: float) -> None:
        """Counts beats and not seconds, so that our own suspension is not the other's silence."""
        while not self._is_over.wait(seconds / _BEATS):
            self._beats_left -= 1
            if self._beats_left < 0:
                self.close()
                self._on_silence()
