"""Calling a function in a child process, where a bomb, a hang or a crash harms only that call."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.limits import ChildLimits
from pytest_agentbench.core.errors import BenchError

_CRASHES = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGTRAP}
_MOST_IDLE = 2

_lock = threading.Lock()
_idle: list[ChildProcess] = []


class ChildError(BenchError):
    """The child gave no result. The message has no subject, as in "ended with status 1"."""


class OutOfCpuTime(ChildError):
    pass


class OutOfMemory(ChildError):
    pass


class NoAnswer(ChildError):
    """The time on the clock ran out."""


class Crashed(ChildError):
    """Native code failed. ``signal_name`` says how, as in "SIGSEGV"."""

    def __init__(self, message: str, signal_name: str) -> None:
        super().__init__(message)
        self.signal_name = signal_name


class ChildProcess:
    """A Python process that takes one call at a time. Closing it also ends all that it started.

    ``purpose`` labels it in a list of processes. ``environment`` replaces ours.
    """

    def __init__(
        self, purpose: str, folder: Path | None = None, environment: Mapping[str, str] = os.environ
    ) -> None:
        self._pipe, theirs = Pipe()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        main = f"{__package__}.child_main"
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", main, str(theirs.fileno()), purpose],
                # The child ends when this pipe closes, so it does not outlive us.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env={**environment, "PYTHONPATH": os.pathsep.join(_import_path())},
                start_new_session=True,
            )
        atexit.register(self.close)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., Any], *args: object, limits: ChildLimits) -> Any:
        """What the function returns there, or ChildError. Both travel by pickle."""
        try:
            self._pipe.send((limits, _import_path()))
            self._pipe.send((function, args))
            if not self._pipe.poll(limits.seconds):
                raise NoAnswer(f"gave no answer in {limits.seconds:g} s")
            result = self._pipe.recv()
        except (EOFError, OSError):
            raise self._cause_of_death() from None
        if result is MemoryError:
            raise OutOfMemory("ran out of memory")
        return result

    def _cause_of_death(self) -> ChildError:
        status = self._process.wait()
        self._stderr.seek(max(0, os.fstat(self._stderr.fileno()).st_size - 2000))
        said = self._stderr.read().decode(errors="replace").strip()
        last_line = said.rpartition("\n")[2][-300:]
        message = f"ended with status {status}. {last_line}".strip()
        if -status == signal.SIGPROF:
            return OutOfCpuTime(message)
        if -status not in _CRASHES:
            return ChildError(message)
        # Libraries that are written in Rust abort when they get no memory.
        if "memory allocation" in said:
            return OutOfMemory(message)
        return Crashed(message, signal.Signals(-status).name)

    def close(self) -> None:
        atexit.unregister(self.close)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._pipe.close()
        self._stderr.close()


def _import_path() -> list[str]:
    return [os.path.abspath(entry) for entry in sys.path]


def call_in_shared_child(
    function: Callable[..., Any],
    *args: object,
    limits: ChildLimits,
    keep_child: Callable[[Any], bool],
) -> Any:
    """Like ``ChildProcess.call``, in an idle child if there is one, as a start is slow.

    ``keep_child`` tells from the result whether the child is fit to serve another call.
    """
    child, reusable = _idle_child() or ChildProcess("shared"), False
    try:
        result = child.call(function, *args, limits=limits)
        reusable = keep_child(result)
        return result
    finally:
        with _lock:
            if reusable and len(_idle) < _MOST_IDLE:
                _idle.append(child)
            else:
                child.close()


def _idle_child() -> ChildProcess | None:
    with _lock:
        while _idle:
            child = _idle.pop()
            if child.alive:
                return child
            child.close()
    return None
