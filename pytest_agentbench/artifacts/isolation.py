"""Parsing in child processes, where a bomb or a crash harms only its own file."""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
import tempfile
import threading
from multiprocessing import Pipe
from pathlib import Path

from pytest_agentbench.artifacts.limits import ReadLimits
from pytest_agentbench.artifacts.reader import Document, ReaderError, Unreadable
from pytest_agentbench.core.errors import BenchError, describe

_CRASHES = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGTRAP}
_MOST_IDLE = 2
# A child keeps the memory that it once used, so one that read this much text is not kept.
_HEAVY_CHARACTERS = 1_000_000

_lock = threading.Lock()
_idle: list[_Child] = []


class _Child:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(_import_path())},
                start_new_session=True,
            )
        atexit.register(self.close)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def read(self, function: str, path: Path, limits: ReadLimits) -> Document | BenchError:
        patience = max(60, 10 * limits.cpu_seconds)
        try:
            self._pipe.send((function, path, limits, _import_path()))
            if not self._pipe.poll(patience):
                return ReaderError(f"its reader gave no answer in {patience:g} s")
            outcome: Document | BenchError = self._pipe.recv()
        except (EOFError, OSError):
            return self._cause_of_death(limits)
        return outcome

    def _cause_of_death(self, limits: ReadLimits) -> BenchError:
        status = self._process.wait()
        self._stderr.seek(max(0, os.fstat(self._stderr.fileno()).st_size - 2000))
        said = self._stderr.read().decode(errors="replace").strip()
        if -status == signal.SIGPROF:
            return Unreadable(f"reading it takes more than the limit of {limits.cpu_seconds:g} s")
        if -status in _CRASHES and "memory allocation" in said:
            return Unreadable(f"reading it needs more than the limit of {limits.memory_mb} MB")
        if -status in _CRASHES:
            return Unreadable(f"it crashed the parser ({signal.Signals(-status).name})")
        last_line = said.rpartition("\n")[2]
        return ReaderError(f"the reading process ended with status {status}. {last_line}".strip())

    def close(self) -> None:
        atexit.unregister(self.close)
        self._pipe.close()
        self._process.kill()
        self._process.wait()
        self._stderr.close()


def _import_path() -> list[str]:
    return [os.path.abspath(entry) for entry in sys.path]


def _take() -> _Child:
    with _lock:
        while _idle:
            child = _idle.pop()
            if child.alive:
                return child
            child.close()
    return _Child()


def read_in_child(function: str, path: Path, limits: ReadLimits) -> Document | BenchError:
    try:
        child = _take()
    except OSError as error:
        return ReaderError(f"no process could be started to read it ({describe(error)})")
    reusable = False
    try:
        outcome = child.read(function, path, limits)
        reusable = isinstance(outcome, Document) and len(outcome.text) < _HEAVY_CHARACTERS
        return outcome
    finally:
        with _lock:
            if reusable and len(_idle) < _MOST_IDLE:
                _idle.append(child)
            else:
                child.close()
