"""Temporary folders that `agentbench clean` can tell from those of a live run.

Each is locked by its owner. The kernel drops the lock however the owner dies, which a process id
could not promise: ids are reused, and differ between containers.
"""

from __future__ import annotations

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_agentbench.core.files import cache_dir, remove_tree

# Short, since a browser makes sockets inside; and no name that a person would choose.
_PREFIX = "agentbench~"


def _parent(large: bool) -> Path:
    # The system's folder is often held in memory.
    return cache_dir() / "scratch" if large else Path(tempfile.gettempdir())


class Scratch:
    def __init__(self, *, large: bool = False) -> None:
        parent = _parent(large)
        parent.mkdir(parents=True, exist_ok=True)
        self._lock: int | None = None
        while self._lock is None:  # A cleaner may take a folder before it is locked.
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
            with suppress(FileNotFoundError):
                self._lock = os.open(self.path, os.O_RDONLY)
                with suppress(OSError):  # Where there are no locks, a cleaner gets none either.
                    fcntl.flock(self._lock, fcntl.LOCK_SH)
                if not self.path.exists():
                    self.close()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if (lock := self._lock) is None:
            return
        self._lock = None
        try:
            remove_tree(self.path)
        finally:
            os.close(lock)


@contextmanager
def if_abandoned(path: Path) -> Iterator[bool]:
    """Whether no process has this folder locked. If so, none can within the block."""
    try:
        lock = os.open(path, os.O_RDONLY)
    except OSError as error:
        yield isinstance(error, FileNotFoundError)
        return
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        is_free = True
    except OSError:
        is_free = False
    try:
        yield is_free
    finally:
        os.close(lock)


def abandoned_scratch() -> Iterator[Path]:
    """This user's scratch folders whose owners are dead."""
    for large in (True, False):
        for folder in sorted(_parent(large).glob(f"{_PREFIX}*")):
            with suppress(FileNotFoundError), if_abandoned(folder) as is_free:
                if is_free and not folder.is_symlink() and folder.stat().st_uid == os.geteuid():
                    yield folder
