"""Feeding a running command and taking in its output."""

from __future__ import annotations

import selectors
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from pytest_agentbench.core.protocols import Log, stdout_of

_KEPT = 1 << 20


def exchange(
    streams: Sequence[socket.socket],
    stdin: bytes,
    log: Log | None,
    timeout: float | None,
    interrupt: Callable[[], None],
) -> tuple[str, str, bool]:
    """Return the end of its standard output and error, and whether it had to be interrupted."""
    feed, out, err = streams
    kept = {out: bytearray(), err: bytearray()}
    logs = {out: stdout_of(log) if log else None, err: log}
    unsent = memoryview(stdin)
    deadline = None if timeout is None else time.monotonic() + timeout
    timed_out = False
    with feed, out, err, selectors.DefaultSelector() as selector:
        feed.setblocking(False)
        selector.register(feed, selectors.EVENT_WRITE, feed)
        reading = set(kept)
        for stream in reading:
            selector.register(stream, selectors.EVENT_READ, stream)
        while reading:
            if deadline is not None and time.monotonic() >= deadline:
                interrupt()
                deadline, timed_out = None, True
            for key, _ in selector.select(deadline and deadline - time.monotonic()):
                if key.data is feed:
                    if not (unsent := _send(feed, unsent)):
                        selector.unregister(feed)
                elif not _take(key.data, kept[key.data], logs[key.data]):
                    selector.unregister(key.data)
                    reading.remove(key.data)
    return kept[out].decode(errors="replace"), kept[err].decode(errors="replace"), timed_out


def _send(feed: socket.socket, unsent: memoryview) -> memoryview:
    try:
        unsent = unsent[feed.send(unsent) :]
    except BlockingIOError:
        return unsent
    except OSError:
        return unsent[:0]
    if not unsent:
        with suppress(OSError):
            feed.shutdown(socket.SHUT_WR)
    return unsent


def _take(stream: socket.socket, kept: bytearray, log: Log | None) -> bool:
    try:
        data = stream.recv(1 << 18)
    except ConnectionError:
        return False
    if log and data:
        log(data)
    kept += data
    del kept[:-_KEPT]
    return bool(data)
