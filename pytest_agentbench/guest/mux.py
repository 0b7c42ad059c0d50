"""Many byte streams and JSON messages over one pipe. Both ends of the pipe run this code.

Each stream is tied to a local socket or pipe and has a window of its own, so a slow reader stalls
nobody else and nothing is buffered without bound.
"""

from __future__ import annotations

import json
import os
import selectors
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from io import FileIO

TYPE_CHECKING = False  # Importing typing would slow the start of every sandbox.
if TYPE_CHECKING:
    from typing import Any

_HEADER = struct.Struct("!BII")
_MESSAGE, _DATA, _END, _CREDIT, _GONE, _RESET = range(6)
_CHUNK = 1 << 18
_WINDOW = 1 << 20
_LARGEST_FRAME = 1 << 26
_READ, _WRITE = selectors.EVENT_READ, selectors.EVENT_WRITE


class _Stream:
    def __init__(self, number: int, end: socket.socket | FileIO) -> None:
        self.number = number
        self.end = end
        self.fd = end.fileno()
        self.inbox = bytearray()
        self.credit = _WINDOW
        self.reading = isinstance(end, socket.socket) or end.readable()
        self.writing = isinstance(end, socket.socket) or end.writable()
        self.peer_ended = False
        self.peer_gone = False
        self.quota: int | None = None


class Mux:
    def __init__(
        self, read_fd: int, write_fd: int, on_message: Callable[[dict[str, Any]], None]
    ) -> None:
        self.open = True
        self.resets_due: set[int] = set()
        """Streams that another thread is about to have reset, and whose end must not come first."""
        self._read_fd, self._write_fd = read_fd, write_fd
        self._on_message = on_message
        self._selector = selectors.DefaultSelector()
        self._streams: dict[int, _Stream] = {}
        self._incoming = bytearray()
        self._outgoing = bytearray()
        os.set_blocking(read_fd, False)
        os.set_blocking(write_fd, False)
        self.watch(read_fd, self._receive)

    def watch(self, fd: int, on_readable: Callable[[], None]) -> None:
        self._select(fd, _READ, lambda _: on_readable())

    def unwatch(self, fd: int) -> None:
        self._select(fd, 0, None)

    def send(self, message: dict[str, Any]) -> None:
        self._frame(_MESSAGE, 0, json.dumps(message).encode())

    def attach(self, number: int, end: socket.socket | FileIO) -> None:
        """Tie a stream to ``end``, which is the mux's to close from here on."""
        stream = self._streams[number] = _Stream(number, end)
        os.set_blocking(stream.fd, False)
        if not stream.reading:
            self._frame(_END, number)
        self._settle(stream)

    def end_after(self, number: int, pending: Callable[[int], int]) -> None:
        """End a stream after the bytes now waiting in its pipe, and discard what comes later."""
        stream = self._streams.get(number)
        if stream and stream.reading:
            stream.quota = pending(stream.fd)
            if not stream.quota:
                self._frame(_END, number)
            self._settle(stream)

    def reset(self, number: int) -> None:
        """Abort a stream, so that a TCP client at the other end sees a reset."""
        self.resets_due.discard(number)
        self._frame(_RESET, number)
        if stream := self._streams.get(number):
            self._drop(stream)

    def step(self, timeout: float | None) -> None:
        self._flush()
        if not self.open:
            return
        for key, events in self._selector.select(timeout):
            # An earlier handler of this round may have closed the descriptor.
            if (current := self._selector.get_map().get(key.fd)) and current.data is key.data:
                key.data(events & current.events)

    def close(self) -> None:
        for stream in list(self._streams.values()):
            self._drop(stream)
        self._selector.close()

    def _select(self, fd: int, events: int, handler: Callable[[int], None] | None) -> None:
        known = self._selector.get_map().get(fd)
        if known and not events:
            self._selector.unregister(fd)
        elif known and known.events != events:
            self._selector.modify(fd, events, known.data)
        elif events and not known:
            self._selector.register(fd, events, handler)

    def _frame(self, kind: int, number: int, payload: bytes = b"") -> None:
        self._outgoing += _HEADER.pack(kind, number, len(payload))
        self._outgoing += payload

    def _flush(self) -> None:
        try:
            while self._outgoing:
                del self._outgoing[: os.write(self._write_fd, self._outgoing)]
        except BlockingIOError:
            pass
        except OSError:
            self.open = False
        self._select(self._write_fd, _WRITE if self._outgoing else 0, lambda _: None)

    def _receive(self) -> None:
        data = _read(self._read_fd, _WINDOW)
        if data is None:
            return
        if not data:
            self.open = False
        self._incoming += data
        while len(self._incoming) >= _HEADER.size:
            kind, number, size = _HEADER.unpack_from(self._incoming)
            if kind > _RESET or size > _LARGEST_FRAME:
                raise ValueError(f"not a frame: {bytes(self._incoming[:80])!r}")
            if len(self._incoming) < _HEADER.size + size:
                return
            payload = self._incoming[_HEADER.size : _HEADER.size + size]
            del self._incoming[: _HEADER.size + size]
            if kind == _MESSAGE:
                self._on_message(json.loads(payload))
            elif stream := self._streams.get(number):
                self._deliver(stream, kind, payload)

    def _deliver(self, stream: _Stream, kind: int, payload: bytearray) -> None:
        if kind == _RESET:
            if isinstance(stream.end, socket.socket):
                stream.end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self._drop(stream)
            return
        if kind == _DATA and stream.writing:
            stream.inbox += payload
        elif kind == _CREDIT:
            stream.credit += int.from_bytes(payload, "big")
        elif kind in (_END, _GONE):
            stream.peer_ended = True
            stream.peer_gone |= kind == _GONE
        self._settle(stream)

    def _pump(self, stream: _Stream, events: int) -> None:
        if events & _WRITE:
            try:
                written = os.write(stream.fd, stream.inbox)
                del stream.inbox[:written]
                self._frame(_CREDIT, stream.number, written.to_bytes(4, "big"))
            except BlockingIOError:
                pass
            except OSError:
                stream.inbox.clear()
                stream.writing = False
        if events & _READ:
            self._forward(stream)
        self._settle(stream)

    def _forward(self, stream: _Stream) -> None:
        if stream.quota == 0:
            stream.reading = _read(stream.fd, _CHUNK) != b""
            return
        data = _read(stream.fd, min(_CHUNK, stream.credit, stream.quota or _CHUNK))
        if data is None or (not data and stream.number in self.resets_due):
            return
        if data:
            stream.credit -= len(data)
            self._frame(_DATA, stream.number, data)
        stream.reading = bool(data)
        if stream.quota is not None:
            stream.quota -= len(data)
        if not data or stream.quota == 0:
            self._frame(_END, stream.number)

    def _settle(self, stream: _Stream) -> None:
        if stream.peer_gone and stream.quota != 0:
            stream.reading = False
        if stream.writing and stream.peer_ended and not stream.inbox:
            stream.writing = False
            if isinstance(stream.end, socket.socket):
                with suppress(OSError):
                    stream.end.shutdown(socket.SHUT_WR)
        if not stream.reading and not stream.writing:
            self._frame(_GONE, stream.number)
            self._drop(stream)
            return
        can_read = stream.reading and (stream.credit > 0 or stream.quota == 0)
        events = (_READ if can_read else 0) | (_WRITE if stream.inbox else 0)
        self._select(stream.fd, events, lambda ready: self._pump(stream, ready))

    def _drop(self, stream: _Stream) -> None:
        self.unwatch(stream.fd)
        stream.end.close()
        del self._streams[stream.number]


def _read(fd: int, size: int) -> bytes | None:
    """None when nothing is waiting; a broken descriptor reads as its end."""
    try:
        return os.read(fd, size)
    except BlockingIOError:
        return None
    except OSError:
        return b""
