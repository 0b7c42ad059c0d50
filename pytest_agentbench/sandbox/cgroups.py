"""Kernel limits for a bubblewrap sandbox, where this user may make control groups."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import suppress
from pathlib import Path

from pytest_agentbench.core.limits import Limits

_ROOT = Path("/sys/fs/cgroup")
_PERIOD = 100_000
SPARE_PROCESSES = 16
"""Above the task's limit: for our own processes, and so that going over it can be seen."""


def groups_named(name: str) -> list[Path]:
    return [Path(folder, name) for folder, names, _ in os.walk(_ROOT) if name in names]


class Cgroups:
    def __init__(self, name: str, limits: Limits) -> None:
        self.enforces: set[str] = set()
        self._groups: dict[Path, Path] = {}
        self._unified = (_ROOT / "cgroup.controllers").exists()
        memory, quota = limits.memory_mb << 20, max(1000, int(limits.cpus * _PERIOD))
        settings: dict[tuple[str, str], dict[str, object]] = {
            ("processes", "pids"): {"pids.max": limits.processes + SPARE_PROCESSES},
            ("memory_mb", "memory"): {"memory.max": memory, "memory.swap.max": 0}
            if self._unified
            else {"memory.limit_in_bytes": memory, "memory.memsw.limit_in_bytes": memory},
            ("cpus", "cpu"): {"cpu.max": f"{quota} {_PERIOD}"}
            if self._unified
            else {"cpu.cfs_quota_us": quota},
        }
        for (limit, controller), values in settings.items():
            with suppress(OSError, KeyError):
                group = self._parent(controller) / name
                group.mkdir(exist_ok=True)
                group.chmod(0o755)
                self._groups[group] = _ROOT if self._unified else _ROOT / controller
                for file, value in values.items():
                    with (group / file).open("r+") as setting:
                        setting.write(str(value))
                    self.enforces.add(limit)  # The first is the limit; the one for swap may lack.

    def entering(self, command: list[str]) -> list[str]:
        """The command, made to join the groups before it starts."""
        members = "cgroup.procs" if self._unified else "tasks"
        steps = [f"echo 0 >{shlex.quote(str(group / members))}" for group in self._groups]
        script = " && ".join([*steps, 'exec "$@"'])
        return ["/bin/sh", "-c", script, "sh", *command] if self.enforces else command

    def mounts(self) -> list[str]:
        """Show the groups inside, where the supervisor and the agent's runtimes look for them."""
        pairs = self._groups.items() if self.enforces else ()
        return [word for group, place in pairs for word in ("--ro-bind", str(group), str(place))]

    def remove(self) -> None:
        for group in self._groups:
            for _ in range(100):  # A group stays busy for a moment after its last process.
                with suppress(OSError):
                    group.rmdir()
                if not group.exists():
                    break
                time.sleep(0.005)

    def _parent(self, controller: str) -> Path:
        if self._unified:
            return _ROOT  # Our own group holds processes, and so can have no limited children.
        rows = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        own = {name: path for _, names, path in rows for name in names.split(",")}
        return _ROOT / controller / own[controller].lstrip("/")
