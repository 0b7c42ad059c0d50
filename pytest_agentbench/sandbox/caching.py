"""Keys and locks for the cache, which many workers and runs share."""

from __future__ import annotations

import hashlib
import json
from contextlib import AbstractContextManager

from pytest_agentbench.core.files import cache_dir


def short_digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def exclusively(name: str) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(cache_dir() / "locks" / f"{name}.lock")
