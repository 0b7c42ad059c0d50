"""The bubblewrap back end: namespaces over the host's own system, with no daemon and no root."""

from __future__ import annotations

import json
import math
import os
import platform
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import cache_dir, remove_tree
from pytest_agentbench.core.protocols import Progress, Sandbox, SandboxSpec, Store, System
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.sandbox import conda
from pytest_agentbench.sandbox.bubblewrap_probe import require_capabilities, require_namespaces
from pytest_agentbench.sandbox.cgroups import Cgroups
from pytest_agentbench.sandbox.environment import HOSTNAME
from pytest_agentbench.sandbox.host_system import HostSystem
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.sandbox.supervisor_pipe import boot_command

# Under root the agent is a real user of the host, so it gets an id that no person has.
_UID_UNDER_ROOT = 61_000
_SUPERVISOR_POWERS = (
    "CHOWN DAC_OVERRIDE FOWNER KILL NET_ADMIN NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP "
    "SETUID SYS_PTRACE"
)
_ACCOUNTS = {
    "/etc/passwd": ("root:x:0:0::/root:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n", 0o644),
    "/etc/group": ("root:x:0:\nnogroup:x:65534:\n", 0o644),
    "/etc/nsswitch.conf": ("passwd: files\ngroup: files\nhosts: files dns\n", 0o644),
}


class FolderStore:
    id = "bubblewrap"

    def find(self, key: str) -> str | None:
        return str(self._folder(key)) if self._folder(key).is_dir() else None

    def begin(self, key: str) -> str:
        draft = self._folder(f"{key}.draft")
        remove_tree(draft)
        draft.mkdir(parents=True)
        return str(draft)

    def finish(self, key: str) -> str:
        return str(self._folder(f"{key}.draft").rename(self._folder(key)))

    def _folder(self, key: str) -> Path:
        return cache_dir() / "bundles" / key


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise SandboxError("bubblewrap needs Linux. Start a Docker engine.")
        self.store: Store = FolderStore()
        self._prepared: tuple[str, HostSystem, System] | None = None

    def prepare(self, image: str | None, progress: Progress) -> System:
        if image:
            raise SandboxError(
                f"the image {image} needs Docker, and this run uses bubblewrap. "
                "Start a Docker engine and pass --bench-sandbox=docker."
            )
        if not self._prepared:
            program = shutil.which("bwrap") or str(
                conda.fetch(["bubblewrap"], platform.machine(), None, progress) / "bin/bwrap"
            )
            require_namespaces(program)
            host = HostSystem.inspect(progress)
            prepared = program, host, host.describe()
            require_capabilities(partial(self._open, *prepared))
            self._prepared = prepared
        return self._prepared[2]

    def open(self, spec: SandboxSpec) -> Sandbox:
        self.prepare(spec.image, lambda _: None)
        assert self._prepared
        return self._open(*self._prepared, spec)

    def _open(self, program: str, host: HostSystem, system: System, spec: SandboxSpec) -> Sandbox:
        as_root = os.geteuid() == 0
        process = _Process(program, host, spec, as_root)
        cores = sorted(os.sched_getaffinity(0))
        fallbacks = {
            "cpus": "affinity",
            "memory_mb": "polling",
            # Before Linux 5.14, RLIMIT_NPROC also counts the user's processes outside.
            "processes": "rlimit" if not as_root and _kernel() >= (5, 14) else "polling",
        }
        return SupervisedSandbox(
            process,
            spec,
            {"backend": self.name, "image": None, "system": system.description, "sudo": False},
            uid=_UID_UNDER_ROOT if as_root else 1000,
            nested=not as_root,
            enforced=fallbacks | dict.fromkeys(process.cgroups.enforces, "cgroup"),
            cores=random.Random().sample(cores, min(len(cores), math.ceil(spec.limits.cpus))),
            files=_ACCOUNTS,
        )


def _kernel() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", platform.release())[:2]))


class _Process:
    def __init__(self, program: str, host: HostSystem, spec: SandboxSpec, as_root: bool) -> None:
        self._held = Scratch(large=True)
        self._scratch = self._held.path
        self.cgroups = Cgroups(self._scratch.name, spec.limits)
        self.channel, theirs = socket.socketpair()
        try:
            arguments = self._arguments(host, spec, as_root)
            with (
                theirs,
                open(self._scratch / "stderr", "wb") as stderr,
                open(self._scratch / "info", "wb") as info,
            ):
                self._bwrap = subprocess.Popen(
                    self.cgroups.entering([program, "--info-fd", str(info.fileno()), *arguments]),
                    stdin=theirs.fileno(),
                    stdout=theirs.fileno(),
                    stderr=stderr,
                    pass_fds=[info.fileno()],
                    env={"PATH": host.path},
                    start_new_session=True,
                )
        except BaseException:
            self.channel.close()
            self.cgroups.remove()
            self._held.close()
            raise

    def _arguments(self, host: HostSystem, spec: SandboxSpec, as_root: bool) -> list[str]:
        root = self._scratch / "root"
        modes = dict.fromkeys(
            ("", "etc", "etc/ssl", "sys", "sys/fs", "sys/fs/cgroup", "usr", "var"), 0o755
        )
        for name, mode in (modes | dict.fromkeys(("tmp", "var/tmp", ".shm"), 0o1777)).items():
            (root / name).mkdir()
            (root / name).chmod(mode)
        words = [] if as_root else ["--unshare-user", "--uid", "0", "--gid", "0"]
        words += [f"--unshare-{name}" for name in ("pid", "net", "ipc", "uts", "cgroup-try")]
        words += ["--as-pid-1", "--new-session", "--hostname", HOSTNAME, "--cap-drop", "ALL"]
        for power in _SUPERVISOR_POWERS.split():
            words += ["--cap-add", f"CAP_{power}"]
        words += ["--bind", str(root), "/", "--proc", "/proc", "--dev", "/dev"]
        words += ["--bind", str(root / ".shm"), "/dev/shm", "--remount-ro", "/dev"]
        words += host.furnish(root, spec.hidden_commands) + self.cgroups.mounts()
        for mount in spec.mounts:
            words += ["--bind" if mount.writable else "--ro-bind", mount.source, mount.target]
        return [*words, "--chdir", "/", *boot_command(host.python)]

    def complaints(self) -> str:
        with suppress(OSError):
            return (self._scratch / "stderr").read_text(errors="replace")[-2000:]
        return ""

    def destroy(self) -> None:
        self.channel.close()
        if self._bwrap.returncode is None:
            try:
                self._bwrap.wait(5)
            except subprocess.TimeoutExpired:
                with suppress(OSError, ValueError):
                    first = json.loads((self._scratch / "info").read_text())["child-pid"]
                    os.kill(first, signal.SIGKILL)
                self._bwrap.kill()
                self._bwrap.wait()
        self.cgroups.remove()
        self._held.close()
