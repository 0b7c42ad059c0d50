"""Running and timing a program, and refusing a run that did not do its work."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

GRACE_SECONDS = 20


class RunFailed(Exception):
    """Its figures would mean nothing."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise RunFailed(otherwise)


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float


def execute(
    command: Sequence[str],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> Finished:
    started = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise RunFailed(f"{command[0]} cannot be started: {error}") from error
    with process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise RunFailed(f"{shlex.join(command)} took over {timeout:.0f} s") from None
        finally:
            if process.poll() is None:
                interrupt(process)
    seconds = time.perf_counter() - started
    said = f"{output[-3000:]}{errors[-3000:]}"
    require(not process.returncode, f"{shlex.join(command)} gave {process.returncode}:\n{said}")
    return Finished(output, seconds)


def interrupt(process: subprocess.Popen[str]) -> None:
    """As Ctrl-C would, so that it can clean up."""
    os.killpg(process.pid, signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=GRACE_SECONDS)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)


def docker(*arguments: str) -> str:
    return execute(["docker", *arguments]).output.strip()


@contextmanager
def every_second(look: Callable[[], object]) -> Iterator[None]:
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(1):
            look()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
