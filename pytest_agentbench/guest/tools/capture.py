"""Leaving fields out of what a command prints, and of the files it is told to write."""

from __future__ import annotations

import os
import select
import signal
import stat
import threading
import time
from contextlib import suppress
from pathlib import Path

from . import process
from .fields import Omission

_MOST_BYTES = 16 << 20
_HOLD_SECONDS = 2.0
_SUFFIXES = (".ics", ".eml", ".json", ".jsonl", ".ndjson")


def run_omitting(tool: str, arguments: list[str], omission: Omission) -> int:
    named = {name for word in arguments for name in (word, word.partition("=")[2])}
    before = {Path(name): _read(Path(name)) for name in named if name.lower().endswith(_SUFFIXES)}
    if os.isatty(1):
        status, held = process.wait(process.start(tool, arguments)), b""
    else:
        status, held = _run_holding_json(tool, arguments, omission)
    if status == 0:
        for path, old in before.items():
            if (new := _read(path)) and new != old and os.access(path, os.W_OK):
                altered = omission.from_file(path.suffix.lower(), new, old)
                if altered != new:
                    path.write_bytes(altered)
        held = omission.from_json(held)
    return status if _print(held) else -signal.SIGPIPE


def _read(path: Path) -> bytes:
    with suppress(OSError):
        status = path.stat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_BYTES:
            return path.read_bytes()
    return b""


def _run_holding_json(tool: str, arguments: list[str], omission: Omission) -> tuple[int, bytes]:
    source, sink = os.pipe()
    child = process.start(tool, arguments, stdout=sink)
    os.close(sink)
    ended, announce = os.pipe()
    held = bytearray()
    reader = threading.Thread(target=_pump, args=(source, ended, held, omission))
    reader.start()
    status = process.wait(child)
    os.close(announce)
    reader.join()
    return status, bytes(held)


def _pump(source: int, ended: int, held: bytearray, omission: Omission) -> None:
    """Hold output that may be JSON, briefly: the caller may be waiting for it to go on."""
    holding, last, due = True, False, 0.0
    while not last:
        patience = max(due - time.monotonic(), 0) if held else None
        ready = select.select([source, ended], [], [], patience)[0]
        # What the command left in the background may keep the pipe open for ever.
        last = ended in ready
        if source in ready:
            if not (chunk := os.read(source, 1 << 20)):
                break
            due = due if held else time.monotonic() + _HOLD_SECONDS
            held += chunk
        first = held[:4096].lstrip()[:1]
        holding = holding and len(held) <= _MOST_BYTES and first in b"[{"
        if holding and first and not last and time.monotonic() >= due:
            held[:], holding = omission.from_json(bytes(held)), False
        if not holding or not first:
            last |= not _print(bytes(held))
            held.clear()
    os.close(source)


def _print(data: bytes) -> bool:
    while data:
        try:
            data = data[os.write(1, data) :]
        except BlockingIOError:
            select.select([], [1], [])
        except OSError:
            return False
    return True
