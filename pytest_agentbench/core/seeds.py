"""Seeds. Every random choice derives from a seed, the task and the repeat, and nothing else."""

from __future__ import annotations

import hashlib
import json


def derive(*parts: str | int) -> int:
    """A seed that is the same on every machine, and small enough for any JSON reader."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:6], "big")
