"""Keys and locks for the cache, which many workers and runs share."""

from __future__ import annotations

import hashlib
import json
import os
import socket
from contextlib import AbstractContextManager

from pytest_agentbench.core.files import cache_dir


def short_digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def cache_id() -> str:
    """Tells this cache and its locks from others that use the same Docker engine."""
    return short_digest(socket.gethostname(), os.geteuid(), str(cache_dir()))[:8]


def exclusively(name: str, timeout: float = -1) -> AbstractContextManager[object]:
    """Raises TimeoutError if another holds the lock for longer than ``timeout`` seconds."""
    from filelock import FileLock

    return FileLock(cache_dir() / "locks" / f"{name}.lock", timeout=timeout)
