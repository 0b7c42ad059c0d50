"""The child process that parses files, one after another, until its parent lets go."""

from __future__ import annotations

import contextlib
import gc
import pkgutil
import resource
import signal
import sys
import zipfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.reader import (
    Document,
    ReaderError,
    Unreadable,
    Unsupported,
    parsing,
)
from pytest_agentbench.core.errors import BenchError, describe


def call_reader(
    read: str | Callable[[Path], Document], path: Path, limits: ReadLimits
) -> Document | BenchError:
    try:
        _refuse_zip_bomb(path, limits)
        document = (pkgutil.resolve_name(read) if isinstance(read, str) else read)(path)
    except (Unreadable, Unsupported, ReaderError) as error:
        return error
    except MemoryError:
        return Unreadable(
            f"reading it needs more than the limit of {limits.memory_mb} MB of memory"
        )
    except Exception as error:
        return ReaderError(f"its reader failed ({describe(error)})")
    if not isinstance(document, Document):
        return ReaderError(f"its reader returned {type(document).__name__}, not a Document")
    if len(document.text) > limits.text_characters:
        return Unreadable(f"its text is past the limit of {limits.text_characters:,} characters")
    return document


def _refuse_zip_bomb(path: Path, limits: ReadLimits) -> None:
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return
    with parsing("zip archive"), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.unpacked_mb * MB:
        raise Unreadable(
            f"it unpacks to {size // MB} MB, past the limit of {limits.unpacked_mb} MB"
        )


def _lower(kind: int, value: int) -> None:
    # Not every system enforces every limit, and a stricter one may be in force already.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))


def serve(parent: Connection) -> None:
    _lower(resource.RLIMIT_CORE, 0)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    while True:
        try:
            read, path, limits, sys.path[:] = parent.recv()
        except EOFError:
            return
        _lower(resource.RLIMIT_DATA, limits.memory_mb * MB)
        # SIGPROF ends the process even inside native code, and even if the parent has died.
        signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
        # A large workbook is millions of live objects, which the collector would scan in vain.
        gc.disable()
        outcome = call_reader(read, path, limits)
        signal.setitimer(signal.ITIMER_PROF, 0)
        try:
            parent.send(outcome)
        except MemoryError:
            parent.send(Unreadable(f"its content is past the limit of {limits.memory_mb} MB"))
        del outcome
        gc.enable()


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
