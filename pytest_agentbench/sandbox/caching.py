"""Keys and locks for the cache, which many workers and runs share."""

from __future__ import annotations

import hashlib
import json
import secrets
import socket
from contextlib import AbstractContextManager

from pytest_agentbench.core.files import cache_dir, write_atomically


def short_digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def cache_id() -> str:
    """Tells this cache and its locks from others that use the same Docker engine."""
    file = cache_dir() / "id"
    if not file.exists():
        with exclusively("id"):
            if not file.exists():
                write_atomically(file, secrets.token_hex().encode())
    # CI copies a cache from machine to machine, id and all.
    return short_digest(file.read_text(), file.stat().st_ino, socket.gethostname())[:8]


def exclusively(name: str, timeout: float = -1) -> AbstractContextManager[object]:
    """Raises TimeoutError if another holds the lock for longer than ``timeout`` seconds."""
    from filelock import FileLock

    return FileLock(cache_dir() / "locks" / f"{name}.lock", timeout=timeout)
