"""A limit on requests that counts the refused ones too."""

from __future__ import annotations

import math
import threading
from collections import deque
from time import monotonic


class RateLimit:
    """At most ``requests`` in any span of ``seconds``."""

    def __init__(self, requests: int, seconds: float) -> None:
        if requests < 1 or not 0 < seconds < math.inf:
            raise ValueError("requests_per_minute must be 1 or more, and minute more than 0")
        self._seconds = seconds
        self._latest: deque[float] = deque([-math.inf] * requests, maxlen=requests)
        self._lock = threading.Lock()

    def count(self) -> int:
        """Count a request. Give 0 if it may pass, or else the whole seconds until one may."""
        with self._lock:
            now = monotonic()
            is_full = now - self._latest[0] < self._seconds
            self._latest.append(now)
            return math.ceil(self._seconds - (now - self._latest[0])) if is_full else 0
