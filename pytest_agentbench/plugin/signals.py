"""Making SIGTERM and SIGHUP end a run as Ctrl-C does, and no signal break into its clean-up."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial

import pytest

_REPEAT_SECONDS = 0.5
_INSISTING = 3
"""This many Ctrl-Cs interrupt anything."""


class Signals:
    """A signal that is ignored, or that the project handles, is left alone."""

    def __init__(self, config: pytest.Config) -> None:
        self.received: list[int] = []
        self._is_ending = threading.Event()
        self._is_open = False
        config.pluginmanager.register(self)
        if threading.current_thread() is not threading.main_thread():
            return
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                before = signal.signal(number, self._handle)
                config.add_cleanup(partial(_restore, number, before))
        config.add_cleanup(self._is_ending.set)

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._is_ending.set()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._is_ending.set()
        yield

    def interrupt(self) -> None:
        """From any thread."""
        main = threading.main_thread().ident
        if self._is_ending.is_set():
            return
        if main is None or signal.getsignal(signal.SIGTERM) != self._handle:
            os._exit(pytest.ExitCode.INTERRUPTED)  # Sandboxes die with their owner.
        signal.pthread_kill(main, signal.SIGTERM)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Once a run is ending, signals are only noted, except in this block."""
        self._is_open = True
        try:
            yield
        finally:
            self._is_open = False

    def _handle(self, number: int, _: object) -> None:
        is_news = number == signal.SIGINT or not self.received
        self.received.append(number)
        if self._is_ending.is_set():
            should_raise = self._is_open and is_news
        else:
            should_raise = not _is_interrupted()
            if number != signal.SIGINT:  # Python drops an exception that meets a finaliser.
                repeat = threading.Timer(_REPEAT_SECONDS, self.interrupt)
                repeat.daemon = True
                repeat.start()
        insists = number == signal.SIGINT and self.received.count(number) >= _INSISTING
        if should_raise or insists:
            raise KeyboardInterrupt


def _is_interrupted() -> bool:
    """Whether the main thread is cleaning up after an interruption."""
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _restore(number: int, handler: signal._HANDLER) -> None:
    signal.signal(number, handler)
