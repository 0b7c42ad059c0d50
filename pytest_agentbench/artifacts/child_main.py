"""The program of a ChildProcess. It serves one call after another until its parent closes it."""

from __future__ import annotations

import contextlib
import os
import resource
import signal
import sys
import threading
from multiprocessing.connection import Connection

from pytest_agentbench.artifacts.limits import MB, ChildLimits


def set_limit(kind: int, most: int, *, for_good: bool = False) -> None:
    # Not every system enforces every limit, and a stricter one may be in force already.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(kind, (most, most if for_good else resource.getrlimit(kind)[1]))


def _end_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _serve_one(parent: Connection) -> None:
    limits: ChildLimits
    limits, sys.path[:] = parent.recv()
    function, args = parent.recv()
    set_limit(resource.RLIMIT_DATA, limits.memory_mb * MB)
    # SIGPROF ends the process even inside native code.
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
    try:
        result = function(*args)
        signal.setitimer(signal.ITIMER_PROF, 0)
        parent.send(result)
        return
    except MemoryError:
        pass  # Until this block ends, the traceback holds on to the memory.
    parent.send(MemoryError)


def main(parent: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    set_limit(resource.RLIMIT_CORE, 0, for_good=True)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    try:
        while True:
            _serve_one(parent)
    except (EOFError, ConnectionError):
        # If the parent has gone, we might exit before the thread ends what we started.
        if parent.poll():
            os.killpg(0, signal.SIGKILL)
        raise


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
