"""Making SIGTERM and SIGHUP end a run as Ctrl-C does."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pytest


class Signals:
    """Interrupts the main thread once, so that no second signal breaks into the clean-up.

    Only a person can insist, with another Ctrl-C. A signal that is ignored, or that the project
    handles, is left alone.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._is_worker = hasattr(config, "workerinput")
        self._is_stopping = False
        self._is_shielded = False
        if threading.current_thread() is not threading.main_thread():
            return
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                before = signal.signal(number, self._handle)
                config.add_cleanup(partial(_restore, number, before))

    def interrupt(self) -> None:
        """From any thread."""
        main = threading.main_thread().ident
        if main is None or signal.getsignal(signal.SIGTERM) != self._handle:
            os._exit(pytest.ExitCode.INTERRUPTED)  # Sandboxes die with their owner.
        signal.pthread_kill(main, signal.SIGTERM)

    @contextmanager
    def shielded(self) -> Iterator[None]:
        """For the last steps of a run, which is ending anyway."""
        self._is_shielded = True
        try:
            yield
        finally:
            self._is_shielded = False

    def _handle(self, number: int, _: object) -> None:
        insists = number == signal.SIGINT and not self._is_worker
        if not self._is_shielded and (insists or not self._is_stopping):
            self._is_stopping = True
            raise KeyboardInterrupt


def _restore(number: int, handler: signal._HANDLER) -> None:
    signal.signal(number, handler)
