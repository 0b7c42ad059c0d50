"""Preparing the sandbox's system, and becoming its unprivileged user."""

from __future__ import annotations

import ctypes
import fcntl
import os
import resource
import socket
import struct
from contextlib import suppress

_PR_SET_DUMPABLE, _PR_CAPBSET_READ, _PR_CAPBSET_DROP = 4, 23, 24
_CAP_NET_ADMIN, _CAP_NET_RAW, _CAP_SYS_PTRACE = 12, 13, 19
_CLONE_NEWUSER = 0x10000000
_SIOCSIFADDR, _SIOCSIFNETMASK = 0x8916, 0x891C
_SIOCGIFFLAGS, _SIOCSIFFLAGS, _IFF_UP = 0x8913, 0x8914, 1
_AGENT_OPEN_FILES = 65536


class User:
    """The agent's user.

    Where the sandbox has one real user only (bubblewrap without root), ``nested`` is set and each
    command gets a user namespace of its own, which holds no power over the supervisor's.
    """

    def __init__(self, uid: int, nested: bool, *groups: int) -> None:
        self.uid = uid
        self.gid, *self.groups = groups or [uid]
        self.nested = nested
        self._libc = ctypes.CDLL(None, use_errno=True)

    def shield_supervisor(self) -> None:
        """Keep even a root agent from the network's set-up and from our pipe to the host."""
        for power in (_CAP_NET_ADMIN, _CAP_NET_RAW, _CAP_SYS_PTRACE):
            self._libc.prctl(_PR_CAPBSET_DROP, power, 0, 0, 0)
        if not self.nested:
            self._libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)

    def register(self) -> None:
        accounts = {
            "/etc/passwd": f"agent:x:{self.uid}:{self.uid}::/home/agent:/bin/bash\n",
            "/etc/group": f"agent:x:{self.uid}:\n",
        }
        for path, line in accounts.items() if self.uid else ():
            with open(path, "a+") as file:
                file.seek(0)
                if not any(entry.split(":")[2:3] == [str(self.uid)] for entry in file):
                    file.write(line)

    def own(self, path: str | int) -> None:
        if not self.nested:
            os.chown(path, self.uid, self.gid)

    def become(self) -> None:
        if not self.nested:
            os.setgroups(self.groups)
            os.setgid(self.gid)
            os.setuid(self.uid)
            return
        if self._libc.unshare(_CLONE_NEWUSER):
            raise OSError(ctypes.get_errno(), "cannot make a user namespace")
        put("/proc/self/setgroups", "deny")
        put("/proc/self/uid_map", f"{self.uid} 0 1")
        put("/proc/self/gid_map", f"{self.uid} 0 1")


def put(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def write_files(files: dict[str, tuple[str, int]]) -> None:
    for path, (text, mode) in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        put(path, text)
        os.chmod(path, mode)


def append_to_files(files: dict[str, str]) -> None:
    for path, text in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)


def claim_addresses(address: str, netmask: str) -> None:
    """Make a whole range local, so that the relay can listen at any address in it."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        for request, value in ((_SIOCSIFADDR, address), (_SIOCSIFNETMASK, netmask)):
            packed = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(value))
            fcntl.ioctl(control, request, packed)


def leave_only_loopback() -> None:
    """Take down the interfaces that a cluster gives every pod, and their routes with them."""
    layout = struct.Struct("16sH22x")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        for name in (os.fsencode(name) for _, name in socket.if_nameindex() if name != "lo"):
            flags = layout.unpack(fcntl.ioctl(control, _SIOCGIFFLAGS, layout.pack(name, 0)))[1]
            fcntl.ioctl(control, _SIOCSIFFLAGS, layout.pack(name, flags & ~_IFF_UP))


def require_shield() -> None:
    """Where interfaces are only down, an agent that kept these powers could bring them up."""
    libc = ctypes.CDLL(None)
    if any(libc.prctl(_PR_CAPBSET_READ, one, 0, 0, 0) for one in (_CAP_NET_ADMIN, _CAP_NET_RAW)):
        raise PermissionError("the pod needs the capability SETPCAP to shield its network")


def open_low_ports() -> None:
    """As Docker does. The setting belongs to the sandbox's own network."""
    with suppress(OSError):
        put("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0")


def raise_open_files() -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, _AGENT_OPEN_FILES), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def hide_commands(folders: list[str], names: list[str]) -> dict[str, str]:
    """Remove commands. Return, for each folder that is read-only, a stand-in that lacks them."""
    stand_ins = {}
    for number, folder in enumerate(folders):
        try:
            for name in names:
                if os.path.lexists(f"{folder}/{name}"):
                    os.unlink(f"{folder}/{name}")
        except OSError:
            stand_ins[folder] = f"/opt/agentbench/commands/{number}"
            os.makedirs(stand_ins[folder])
            for name in set(os.listdir(folder)).difference(names):
                os.symlink(f"{folder}/{name}", f"{stand_ins[folder]}/{name}")
    return stand_ins
