"""A fault log, kept on the host."""

from __future__ import annotations

import json
import threading
import time
from pathlib import Path

_MOST_LINES = 50_000


class EventLog:
    """One JSON object a line, ending in ``t``: the seconds since the agent started.

    Published checks search these logs as text, so keys keep their order and Python's spacing.
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("w", encoding="ascii", buffering=1)
        self._lock = threading.Lock()
        self._lines = 0
        self._trouble: OSError | None = None
        self._began = time.monotonic()

    def restart(self) -> None:
        self._began = time.monotonic()

    def leave_out(self, seconds: float) -> None:
        self._began += seconds

    @property
    def elapsed(self) -> float:
        return round(time.monotonic() - self._began, 3)

    def write(self, *, routine: bool = False, **event: object) -> None:
        """An agent can cause ``routine`` events without end, so they stop at 50,000 lines."""
        with self._lock:
            self._lines += 1
            if not self._file.closed and not (routine and self._lines > _MOST_LINES):
                try:
                    self._file.write(json.dumps({**event, "t": self.elapsed}) + "\n")
                except OSError as error:  # Raised here, it would break the agent's network.
                    self._trouble = error

    def close(self) -> None:
        with self._lock:
            self._file.close()
            if self._trouble:
                raise self._trouble
