"""Storing once the seed files that agents leave as they were."""

from __future__ import annotations

import hashlib
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def share_seed_files(seed: Path, workspace: Path, store: Path) -> None:
    """Make each a hard link to its twin in other trials, where the file system allows.

    Twins have the same bytes, mode and time. No link leads to the task's own file, which its
    author may edit.
    """
    for file in _same_size_as_in_seed(seed, workspace):
        with suppress(OSError):
            _share(file, store)


def _same_size_as_in_seed(seed: Path, workspace: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(workspace):
        original = seed / os.path.relpath(folder, workspace)
        subfolders[:] = [name for name in subfolders if os.path.isdir(original / name)]
        for name in names:
            with suppress(OSError):
                status = os.lstat(file := Path(folder, name))
                if (
                    stat.S_ISREG(status.st_mode)
                    and status.st_size == os.stat(original / name).st_size
                ):
                    yield file


def _share(file: Path, store: Path) -> None:
    status = file.stat()
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    twin = store / f"{digest}-{status.st_mode:o}-{status.st_mtime_ns}"
    store.mkdir(parents=True, exist_ok=True)
    try:
        os.link(file, twin)
    except FileExistsError:
        os.link(twin, link := store / uuid.uuid4().hex)
        link.replace(file)
