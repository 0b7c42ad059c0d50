"""Sending a folder down an execnet channel, whole and in bounded memory."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentbench.guest import tree

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

_PIECE = 1 << 20


def send_folder(channel: Any, folder: Path, skip: Callable[[str], bool] = lambda _: False) -> None:
    """Both this and ``receive_folder`` leave the channel fit for use when they raise OSError."""
    try:
        with io.BufferedWriter(_Outgoing(channel), _PIECE) as out:
            for kind, path, source in tree.walk_trusted(str(folder), skip):
                if kind == "file":
                    tree.write_file(out, path, source)
                elif kind == "dir":
                    tree.write_entry(out, kind, path)
            tree.write_entry(out, "end", "")
    finally:
        channel.send(None)


def receive_folder(channel: Any, folder: Path) -> None:
    incoming = _Incoming(channel)
    try:
        tree.receive(io.BufferedReader(incoming, _PIECE), str(folder), links=False)
    except (EOFError, ValueError) as error:
        raise OSError(str(error)) from None
    finally:
        incoming.drain()


class _Outgoing(io.RawIOBase):
    def __init__(self, channel: Any) -> None:
        self._channel = channel

    def writable(self) -> bool:
        return True

    def write(self, data: ReadableBuffer) -> int:
        self._channel.send(piece := bytes(data))
        self._channel.receive()  # A channel has no flow control of its own.
        return len(piece)


class _Incoming(io.RawIOBase):
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._piece: bytes | None = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        if self._piece == b"":
            self._next()
        if self._piece is None:
            return 0
        view = memoryview(buffer)
        size = min(len(view), len(self._piece))
        view[:size], self._piece = self._piece[:size], self._piece[size:]
        return size

    def drain(self) -> None:
        while self._piece is not None:
            self._next()

    def _next(self) -> None:
        self._piece = self._channel.receive()
        if self._piece is not None:
            self._channel.send(True)
