"""A fingerprint of a task's files, so that two runs can tell whether they ran the same task."""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pytest_agentbench.core.errors import TaskError

REVIEW_FILE = "review.json"

_LITTER = {"__pycache__", "__macosx", ".ds_store", "thumbs.db", "desktop.ini"}


def is_litter(name: str) -> bool:
    """Whether Python or a file manager leaves files of this name behind unasked."""
    return name.lower() in _LITTER or name.startswith("._")


def task_digest(path: Path) -> str:
    """SHA-256 over the files' names and content. Links count as what they point to.

    The task's review is left out, since it records this digest.
    """
    digest = hashlib.sha256()
    try:
        # macOS may store a name in another Unicode form than the one it was given.
        files = sorted(
            (os.fsencode(unicodedata.normalize("NFC", file.relative_to(path).as_posix())), file)
            for file in _files(path, frozenset())
            if file != path / REVIEW_FILE
        )
        for name, file in files:
            with file.open("rb") as stream:
                digest.update(name + b"\0" + hashlib.file_digest(stream, "sha256").digest())
    except OSError as error:
        raise TaskError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    return digest.hexdigest()


def _files(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    for child in folder.iterdir():
        if is_litter(child.name):
            continue
        if child.is_dir():
            yield from _files(child, ancestors | {real})
        elif child.is_file():
            yield child
