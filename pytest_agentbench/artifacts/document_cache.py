"""The files of one trial, each parsed once."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.artifacts.formats import identify
from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.reader import Document, Reader, ReaderError, Unreadable
from pytest_agentbench.artifacts.reader_call import call_reader, call_reader_in_child
from pytest_agentbench.core.errors import BenchError, describe

SAMPLES = Path(__file__).with_name("samples")
"""A small, valid file of each format whose reader uses a library."""


class DocumentCache:
    def __init__(self, readers: Mapping[str, Reader], limits: ReadLimits | None = None) -> None:
        self._readers = readers
        self._limits = limits or ReadLimits()
        self._outcomes: dict[tuple[Path, str], Document | BenchError] = {}
        self._formats: dict[tuple[Path, str | None], tuple[object, tuple[str, str | None]]] = {}
        self._lock = threading.Lock()

    def read(self, path: Path, doc_type: str | None = None) -> Document:
        """Raises Unreadable, Unsupported or ReaderError. Their messages leave out the path."""
        path = path.absolute()
        try:
            status = self._status(path)
            format, defect = self._identify(path, doc_type, status)
        except OSError as error:
            raise ReaderError(f"it could not be opened ({describe(error)})") from error
        with self._lock:
            if (path, format) not in self._outcomes:
                self._outcomes[path, format] = self._outcome(path, format, status.st_size)
            outcome = self._outcomes[path, format]
        if isinstance(outcome, BenchError):
            raise outcome.with_traceback(None)
        return replace(outcome, defect=defect) if defect else outcome

    def forget(self, path: Path) -> None:
        """For a file that has changed."""
        with self._lock:
            stale = path.absolute()
            self._outcomes = {key: one for key, one in self._outcomes.items() if key[0] != stale}
            self._formats.clear()

    def _status(self, path: Path) -> os.stat_result:
        if not path.is_file():
            raise Unreadable("it is a folder" if path.is_dir() else "it is not a regular file")
        status = path.stat()
        if status.st_size > self._limits.file_mb * MB:
            raise Unreadable(f"it is larger than the limit of {self._limits.file_mb} MB")
        return status

    def _identify(
        self, path: Path, doc_type: str | None, status: os.stat_result
    ) -> tuple[str, str | None]:
        """Once for each state of a file, as it may take opening a zip archive."""
        state = (status.st_ino, status.st_size, status.st_ctime_ns)
        known = self._formats.get((path, doc_type))
        if known is None or known[0] != state:
            known = self._formats[path, doc_type] = state, identify(path, doc_type, self._readers)
        return known[1]

    def _outcome(self, path: Path, format: str, size: int) -> Document | BenchError:
        reader = self._readers[format]
        outcome = _parse(path, reader, size, self._limits)
        if _blames_the_file(outcome) and (trouble := _trouble_with_sample(reader, format)):
            return ReaderError(
                f"our {format} reader refuses even a valid file ({trouble}). Check that "
                "`pip check` passes, and report the output of `pip freeze`."
            )
        return outcome


def _parse(path: Path, reader: Reader, size: int, limits: ReadLimits) -> Document | BenchError:
    if isinstance(reader.read, str) and size >= reader.inline_bytes:
        return call_reader_in_child(reader.read, path, limits)
    return call_reader(reader.read, path, limits)


def _blames_the_file(outcome: Document | BenchError) -> bool:
    return isinstance(outcome, Unreadable) or bool(getattr(outcome, "defect", None))


def _trouble_with_sample(reader: Reader, format: str) -> str | None:
    """Libraries raise the same exceptions for a bad file as for a bad call, so try a good file."""
    sample = SAMPLES / f"sample.{format}"
    if not str(reader.read).startswith(f"{__package__}.") or not sample.exists():
        return None
    outcome = _parse(sample, reader, sample.stat().st_size, ReadLimits())
    return outcome.defect if isinstance(outcome, Document) else str(outcome)
