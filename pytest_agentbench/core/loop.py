"""One background event loop per process, for the network services of every sandbox."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="agentbench-loop", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


def call(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on the background loop and wait for its result."""
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


def in_thread(function: Callable[[], T], name: str = "agentbench-work") -> Future[T]:
    """Run something that may block for good, in a thread that cannot hold up the exit."""
    work: Future[T] = Future()

    def run() -> None:
        try:
            work.set_result(function())
        except BaseException as error:
            work.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return work
