"""Calling a reader under the limits, and turning each way that it can fail into a value."""

from __future__ import annotations

import gc
import pkgutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from pytest_agentbench.artifacts.child_process import (
    ChildError,
    Crashed,
    OutOfCpuTime,
    OutOfMemory,
    call_in_shared_child,
)
from pytest_agentbench.artifacts.limits import MB, ChildLimits, ReadLimits
from pytest_agentbench.artifacts.reader import (
    Document,
    ReaderError,
    Unreadable,
    Unsupported,
    parsing,
)
from pytest_agentbench.core.errors import BenchError, describe

# A child keeps the memory that it once used, so one that read this much text is not kept.
_HEAVY_CHARACTERS = 1_000_000


def call_reader_in_child(read: str, path: Path, limits: ReadLimits) -> Document | BenchError:
    child = ChildLimits(limits.memory_mb, max(60, 10 * limits.cpu_seconds), limits.cpu_seconds)
    try:
        outcome: Document | BenchError = call_in_shared_child(
            _call_without_gc, read, path, limits, limits=child, keep_child=_is_light
        )
    except OutOfCpuTime:
        return Unreadable(f"reading it takes more than the limit of {limits.cpu_seconds:g} s")
    except OutOfMemory:
        return _too_large(limits)
    except Crashed as error:
        return Unreadable(f"it crashed the parser ({error.signal_name})")
    except ChildError as error:
        return ReaderError(f"the reading process {error}")
    except OSError as error:
        return ReaderError(f"no process could be started to read it ({describe(error)})")
    return outcome


def _call_without_gc(read: str, path: Path, limits: ReadLimits) -> Document | BenchError:
    """Scanning a large workbook's live objects for garbage takes a third of the time to read it."""
    gc.disable()
    try:
        return call_reader(read, path, limits)
    finally:
        gc.enable()


def _is_light(outcome: Document | BenchError) -> bool:
    return isinstance(outcome, Document) and len(outcome.text) < _HEAVY_CHARACTERS


def _too_large(limits: ReadLimits) -> Unreadable:
    return Unreadable(f"reading it needs more than the limit of {limits.memory_mb} MB of memory")


def call_reader(
    read: str | Callable[[Path], Document], path: Path, limits: ReadLimits
) -> Document | BenchError:
    try:
        _refuse_zip_bomb(path, limits)
        document = (pkgutil.resolve_name(read) if isinstance(read, str) else read)(path)
    except (Unreadable, Unsupported, ReaderError) as error:
        return error
    except MemoryError:
        return _too_large(limits)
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
