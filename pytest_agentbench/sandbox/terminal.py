"""Joining this process's terminal to one inside a sandbox."""

from __future__ import annotations

import os
import select
import socket
import termios
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress

_CHUNK = 1 << 16
_POLL_SECONDS = 0.2


def size() -> list[int]:
    """Columns and lines."""
    columns, lines = os.get_terminal_size(0)
    return [columns or 80, lines or 24]


def attach(streams: Sequence[socket.socket], resize: Callable[[list[int]], object]) -> None:
    """Until the command ends. Every key goes to it, Ctrl-C too."""
    feed, out, err = streams
    settings, known = termios.tcgetattr(0), size()
    tty.setraw(0, termios.TCSANOW)
    try:
        with feed, out, err, suppress(OSError):
            while True:
                ready = select.select([0, out.fileno()], [], [], _POLL_SECONDS)[0]
                # A signal would reach only the main thread, and this is the agent's.
                if size() != known:
                    resize(known := size())
                for source in ready:
                    if not (data := os.read(source, _CHUNK)):
                        return
                    while data:
                        data = data[feed.send(data) if source == 0 else os.write(1, data) :]
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, settings)
