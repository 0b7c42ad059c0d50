"""Recent renderings, since every trial of a task has the same references."""

from __future__ import annotations

import threading
from pathlib import Path

from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.artifacts.rendering.pieces import Rendering
from pytest_agentbench.artifacts.rendering.render import WEB, render
from pytest_agentbench.judging.cache import one_at_a_time

_MOST_BYTES = 64 * MB


class Renderings:
    """Thread-safe."""

    def __init__(self) -> None:
        self._recent: dict[tuple[str, str], Rendering] = {}
        self._lock = threading.Lock()

    def get(self, path: Path, format: str, digest: str, root: Path | None) -> Rendering:
        """Raises RenderError."""
        if format in WEB:
            # Its looks depend on the files around it too.
            return render(path, format, root=root)
        key = digest, format
        with one_at_a_time(key):
            with self._lock:
                known = self._recent.pop(key, None)
            rendering = known or render(path, format)
            with self._lock:
                self._recent[key] = rendering
                while self._size() > _MOST_BYTES:
                    del self._recent[next(iter(self._recent))]
        return rendering

    def _size(self) -> int:
        return sum(len(piece.data) for one in self._recent.values() for piece in one.pieces)
