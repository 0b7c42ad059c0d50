"""Finding what a run left on the machine."""

from __future__ import annotations

import ctypes
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from .processes import docker, every_second, require
from .project import Project

PR_SET_CHILD_SUBREAPER = 36
SETTLE_SECONDS = 5
SANDBOX_CGROUP = re.compile(r"agentbench|[0-9a-f]{64}")


def descendants() -> set[psutil.Process]:
    living = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """A process that outlives its parent stays our descendant, and is killed at the end."""
    earlier, dead = descendants(), set[psutil.Process]()

    def reap() -> None:
        # Only those seen dead twice: subprocess collects its own children's statuses at once.
        nonlocal dead
        now = set(psutil.Process().children()) - descendants()
        for process in now & dead:
            with suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)
        dead = now

    prctl = ctypes.CDLL(None).prctl
    require(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0, "orphans cannot be adopted here")
    try:
        with every_second(reap):
            yield
    finally:
        for process in descendants() - earlier:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def inventory(project: Project, backend: str) -> dict[str, set[object]]:
    verdicts = project.cache / "verdicts"
    cached = (path for path in project.cache.rglob("*") if not path.is_relative_to(verdicts))
    return {
        "processes": {*descendants()},
        "containers": {*docker("ps", "-aq").split()} if backend == "docker" else set(),
        "cgroups": {one for one, _, _ in os.walk("/sys/fs/cgroup") if SANDBOX_CGROUP.search(one)},
        "temporary files": {*project.tmp.rglob("*"), *cached},
    }


def left_since(
    before: dict[str, set[object]], project: Project, backend: str
) -> dict[str, set[object]]:
    """What is new, and still there a few seconds later."""
    left = {kind: found - before[kind] for kind, found in inventory(project, backend).items()}
    if any(left.values()):
        time.sleep(SETTLE_SECONDS)
        left = {kind: found & left[kind] for kind, found in inventory(project, backend).items()}
    return left
