"""Running the real command as if no wrapper stood before it."""

from __future__ import annotations

import errno
import os
import signal
import sys
from contextlib import suppress

from . import HEADER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_PR_SET_PDEATHSIG = 1
_SI_KERNEL = 0x80


def restore_signals() -> None:
    """Undo what Python sets up at its start."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def complain(message: str | None) -> None:
    if message:
        with suppress(OSError):
            os.write(2, message.removesuffix("\n").encode(errors="replace") + b"\n")


def find_real(tool: str) -> str | None:
    """The first such command on PATH that is no wrapper, nor a link to one or a copy of one."""
    for folder in os.get_exec_path():
        path = os.path.join(folder or ".", tool)
        if os.path.isfile(path) and os.access(path, os.X_OK) and not _is_wrapper(path):
            return path
    return None


def _is_wrapper(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(len(HEADER)) == HEADER.encode()
    return False


def become(tool: str, arguments: list[str]) -> NoReturn:
    if not (real := find_real(tool)):
        complain(f"{tool}: command not found")
        os._exit(127)
    environment = _environment()
    try:
        # By its full path, or a program that looks for itself on PATH would find the wrapper.
        os.execve(real, [real, *arguments], environment)
    except OSError as error:
        if error.errno == errno.ENOEXEC:
            os.execve("/bin/sh", ["sh", real, *arguments], environment)
        complain(f"{real}: {error.strerror}")
        os._exit(127 if error.errno == errno.ENOENT else 126)


def _environment() -> dict[bytes, bytes]:
    """As it was given: in the C locale Python adds LC_CTYPE to its own."""
    with suppress(OSError), open("/proc/self/environ", "rb") as file:
        entries = (entry.partition(b"=") for entry in file.read().split(b"\0"))
        return {name: value for name, _, value in entries if name}
    return dict(os.environb)


def _relayed() -> set[signal.Signals]:
    stops = {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
    return {*signal.valid_signals()} - stops - {signal.SIGKILL}


def start(tool: str, arguments: list[str], stdout: int | None = None) -> int:
    """Start the command as a child that dies with us. Signals are held until ``wait``."""
    import ctypes

    parent = os.getpid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _relayed())
    if child := os.fork():
        return child
    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
        if stdout is not None:
            os.dup2(stdout, 1)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if os.getppid() == parent:
            become(tool, arguments)
    finally:
        os._exit(126)


def wait(child: int) -> int:
    """Pass signals on until the child ends. A negative status is the signal that ended it."""
    while True:
        received = signal.sigwaitinfo(_relayed())
        if received.si_signo == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
        elif received.si_code != _SI_KERNEL and received.si_pid != child:
            # A terminal's signals have reached the child already.
            with suppress(OSError):
                os.kill(child, received.si_signo)


def leave(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-status})
        os.kill(os.getpid(), -status)
    sys.exit(status if status >= 0 else 128 - status)
