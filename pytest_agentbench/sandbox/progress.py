"""Showing that an install or a build goes on."""

from __future__ import annotations

import math
import re
import time

from pytest_agentbench.core.protocols import Progress

_PROGRESS_SECONDS = 3
_LONGEST_LINE = 160


class LatestLine:
    """Shows the latest line of some output, every few seconds."""

    def __init__(self, name: str, progress: Progress) -> None:
        self._name = name
        self._progress = progress
        self._unfinished = b""
        self._shown_at = -math.inf

    def __call__(self, output: bytes) -> None:
        *lines, self._unfinished = re.split(rb"[\r\n]", self._unfinished[-_LONGEST_LINE:] + output)
        latest = next(filter(None, map(bytes.strip, reversed(lines))), None)
        if latest and time.monotonic() - self._shown_at >= _PROGRESS_SECONDS:
            self._shown_at = time.monotonic()
            self._progress(f"  {self._name}: {latest[:_LONGEST_LINE].decode(errors='replace')}")
