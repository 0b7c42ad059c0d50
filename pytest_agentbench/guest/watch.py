"""Watching the sandbox's processes, memory and disk against its limits."""

from __future__ import annotations

import os
import resource
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from .processes import processes as all_processes
from .processes import read
from .system import put

TYPE_CHECKING = False  # Importing typing would slow the start of every sandbox.
if TYPE_CHECKING:
    from typing import Any

_MB = 1 << 20
_GLANCE_SECONDS = 0.2
_GLANCE_IN_A_POD_SECONDS = 0.05
_WALK_SLICE_SECONDS = 0.02
_WALK_EVERY_SECONDS = 30
_LAST_WALK_SECONDS = 60  # The host waits twice as long for an answer.
_CGROUP = "/sys/fs/cgroup"


class LimitMonitor:
    """``settings`` holds the limits, and under "enforced" what enforces each.

    A pod has a cgroup that counts its memory, but whose own limit must never be reached.
    """

    def __init__(self, settings: dict[str, Any], is_a_pod: bool = False) -> None:
        self.hit: set[str] = set()
        self.stopped_by: str | None = None
        self._settings = settings
        self._how: dict[str, str] = settings["enforced"]
        self._disk: _Disk | None = None
        self._next_glance = 0.0
        self._pause = _GLANCE_IN_A_POD_SECONDS if is_a_pod else _GLANCE_SECONDS
        self._is_counted = is_a_pod and _held_memory() > 0
        self._dying: dict[int, int] = {}

    def begin(self) -> None:
        """Called before each command: the first one is where the agent's use of disk begins."""
        self._disk = self._disk or _Disk(self._settings["storage_mb"] * _MB)

    def volunteer(self) -> None:
        """Have the kernel kill the calling process before the supervisor when memory runs out."""
        with suppress(OSError):
            put("/proc/self/oom_score_adj", "1000")

    def confine(self) -> None:
        """Limit the calling process, which is about to become a command."""
        _lower(resource.RLIMIT_FSIZE, (self._settings["storage_mb"] + 1) * _MB)
        if self._how["processes"] == "rlimit":
            _lower(resource.RLIMIT_NPROC, self._settings["processes"] + 64)
        if self._how["cpus"] == "affinity":
            os.sched_setaffinity(0, self._settings["cores"])

    def step(self) -> float | None:
        """Do what is due, and return the seconds until more is."""
        if not self._disk or self.stopped_by:
            return None
        if time.monotonic() >= self._next_glance:
            self.glance()
        if self._disk.walk_a_little():
            self._exceed("storage_mb")
        return 0 if self._disk.walking else max(0, self._next_glance - time.monotonic())

    def glance(self) -> None:
        self._next_glance = time.monotonic() + self._pause
        processes = dict(all_processes())
        threads = sum(int(fields[17]) for fields in processes.values())
        if threads > self._settings["processes"] or _counter("pids", "pids.events", "max"):
            self._exceed("processes")
        elif self._is_counted:
            self._kill_excess(processes)
        elif self._how["memory_mb"] == "polling":
            self._kill_hog(processes)
        if self._disk:
            self._disk.consider_walking()

    def audit(self, thorough: bool) -> dict[str, Any]:
        """The final word, once every process is gone."""
        if self._disk and not self.stopped_by and self._disk.is_over(thorough):
            self._exceed("storage_mb")
        trouble = None
        if _counter("memory", "memory.events memory.oom_control", "oom_kill"):
            at_limit = "memory.events memory.failcnt memory.memsw.failcnt"
            if _counter("memory", at_limit, "oom"):
                self.hit.add("memory_mb")
            else:
                trouble = "the host ran out of memory"
        if not self.stopped_by and _space()[1] < 4 * _MB:
            trouble = "the host's disk is full"
        return {"hit": sorted(self.hit), "stopped_by": self.stopped_by, "host_trouble": trouble}

    def _exceed(self, limit: str) -> None:
        self.hit.add(limit)
        self.stopped_by = self.stopped_by or limit

    def _kill_excess(self, processes: dict[int, list[bytes]]) -> None:
        """Kill the largest processes, until the rest fit once the killed have let go."""
        sizes = {
            pid: int(fields[21]) * resource.getpagesize()
            for pid, fields in processes.items()
            if fields[0] != b"Z" or int(fields[17]) > 1
        }
        self._dying = {pid: size for pid, size in self._dying.items() if pid in sizes}
        excess = _held_memory() - self._settings["memory_mb"] * _MB
        for pid in sorted(sizes.keys() - self._dying.keys(), key=sizes.__getitem__, reverse=True):
            if excess <= sum(self._dying.values()):
                break
            self.hit.add("memory_mb")
            self._dying[pid] = sizes[pid]
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def _kill_hog(self, processes: dict[int, list[bytes]]) -> None:
        """Do what the kernel would do in a cgroup."""
        limit = self._settings["memory_mb"] * _MB
        if sum(int(fields[21]) for fields in processes.values()) * resource.getpagesize() <= limit:
            return
        # That sum counts shared pages many times and cached files too, so look closer.
        sizes = {pid: _own_memory(pid) for pid in processes}
        if sum(sizes.values()) > limit:
            self.hit.add("memory_mb")
            with suppress(ProcessLookupError):
                os.kill(max(sizes, key=sizes.__getitem__), signal.SIGKILL)


class _Disk:
    """Walking is slow, so it waits until the file system has filled enough to matter."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._since = time.time() - 0.01  # File times come from a coarser clock.
        self._walk: Iterator[int] | None = None
        self._total = 0
        self._remember()

    @property
    def walking(self) -> bool:
        return self._walk is not None

    def consider_walking(self) -> None:
        if not self._walk and (self._may_be_over() or time.monotonic() > self._next_walk):
            self._remember()
            self._walk, self._total = _new_bytes(self._since), 0

    def walk_a_little(self) -> bool:
        until = time.monotonic() + _WALK_SLICE_SECONDS
        for size in self._walk or ():
            self._total += size
            if time.monotonic() > until:
                break
        else:
            self._walk = None
        return self._total > self._limit

    def is_over(self, thorough: bool) -> bool:
        if not (thorough or self._walk or self._may_be_over()):
            return False
        until = time.monotonic() + _LAST_WALK_SECONDS
        sizes = takewhile(lambda _: time.monotonic() < until, _new_bytes(self._since))
        return sum(sizes) > self._limit

    def _may_be_over(self) -> bool:
        return self._total + _space()[0] - self._used_before > self._limit * 0.9

    def _remember(self) -> None:
        self._used_before = _space()[0]
        self._next_walk = time.monotonic() + _WALK_EVERY_SECONDS


def _space() -> tuple[int, int]:
    """The used and free bytes of the file system that holds the sandbox."""
    space = os.statvfs("/")
    return (space.f_blocks - space.f_bfree) * space.f_frsize, space.f_bavail * space.f_frsize


def _new_bytes(since: float) -> Iterator[int]:
    mounts = {os.fsdecode(line.split()[4]) for line in read("/proc/self/mountinfo").splitlines()}
    folders = ["/"]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    is_folder = stat.S_ISDIR(status.st_mode)
                    if is_folder and entry.path not in mounts:
                        folders.append(entry.path)
                    share = 512 * status.st_blocks // (1 if is_folder else status.st_nlink or 1)
                    yield share if status.st_ctime >= since else 0


def _own_memory(pid: int) -> int:
    rows = (line.split() for line in read(f"/proc/{pid}/smaps_rollup").splitlines())
    return sum(int(row[1]) * 1024 for row in rows if row[0] in (b"Pss_Anon:", b"Pss_Shmem:"))


def _held_memory() -> int:
    """What our cgroup holds and the kernel cannot take back, under v2's names or v1's."""
    text = read(f"{_CGROUP}/memory.stat") or read(f"{_CGROUP}/memory/memory.stat")
    rows = (line.split() for line in text.splitlines())
    return sum(int(row[1]) for row in rows if row[0] in (b"anon", b"rss", b"shmem"))


def _counter(controller: str, files: str, key: str) -> int:
    """A count from cgroup v2 or v1, whose files hold "key count" lines or one bare count."""
    texts = (
        read(f"{folder}/{name}")
        for folder in (_CGROUP, f"{_CGROUP}/{controller}")
        for name in files.split()
    )
    rows = (line.split() for text in texts for line in text.splitlines())
    return sum(int(row[-1]) for row in rows if row[:-1] in ([], [key.encode()]))


def _lower(kind: int, value: int) -> None:
    with suppress(ValueError):
        resource.setrlimit(kind, (value, value))
