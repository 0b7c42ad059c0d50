"""An agent's output on disk, within a cap."""

from __future__ import annotations

import threading
from pathlib import Path

_HEAD = 16 << 20
_TAIL = 1 << 20
_LAST_BYTES, _LAST_LINES = 3000, 25


class AgentLog:
    """Keeps the first 16 MB and the last 1 MB, and apart the last 1 MB of standard output."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("wb", buffering=0)
        self._size = 0
        self._trouble: OSError | None = None
        self._tail = bytearray()
        self._printed = bytearray()
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            if self._size < _HEAD and not self._file.closed:
                try:
                    self._file.write(data[: _HEAD - self._size])
                except OSError as error:  # Raised here, it would count against the agent.
                    self._trouble = error
            self._size += len(data)
            self._tail += data
            del self._tail[:-_TAIL]

    __call__ = write

    def stdout(self, data: bytes) -> None:
        self.write(data)
        with self._lock:
            self._printed += data
            del self._printed[:-_TAIL]

    def take_printed(self) -> str:
        with self._lock:
            printed, self._printed = self._printed, bytearray()
        return printed.decode(errors="replace")

    @property
    def last_lines(self) -> str:
        text = self._tail[-_LAST_BYTES:].decode(errors="replace")
        return "\n".join(text.strip().splitlines()[-_LAST_LINES:])

    @property
    def last_line(self) -> str:
        lines = self._tail[-4000:].decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""

    def close(self) -> None:
        with self._lock, self._file:
            if self._trouble:
                raise self._trouble
            if (beyond := self._size - _HEAD) > _TAIL:
                self._file.write(b"\n[%d bytes left out]\n" % (beyond - _TAIL))
            if beyond > 0:
                self._file.write(self._tail[-beyond:])
