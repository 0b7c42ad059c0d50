"""What /proc says of the sandbox's processes and their sockets."""

from __future__ import annotations

import os
import signal
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

LISTENING = b"0A"


def read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def processes() -> Iterator[tuple[int, list[bytes]]]:
    """The fields of each /proc/PID/stat, from the state on."""
    for name in os.listdir("/proc"):
        if name.isdigit() and name != "1" and (line := read(f"/proc/{name}/stat")):
            yield int(name), line.rpartition(b")")[2].split()


def sockets(protocol: str) -> Iterator[tuple[str, int, bytes, str]]:
    """The local address and port, the state and the inode of each "tcp" or "udp" socket."""
    for name, family in ((protocol, socket.AF_INET), (f"{protocol}6", socket.AF_INET6)):
        for row in map(bytes.split, read(f"/proc/net/{name}").splitlines()[1:]):
            digits, _, port = row[1].partition(b":")
            words = [int(digits[n : n + 8], 16) for n in range(0, len(digits), 8)]
            address = socket.inet_ntop(family, struct.pack(f"={len(words)}I", *words))
            yield address, int(port, 16), row[3], row[9].decode()


def sent_from(command: int, port: int) -> bool:
    """Whether the command, or anything that it started, has this UDP port."""
    wanted = {inode for _, at, _, inode in sockets("udp") if at == port}
    table = dict(processes())
    family = [command, *(pid for pid, fields in table.items() if int(fields[3]) == command)]
    for parent in family:
        family += [pid for pid in _children(table, parent) if pid not in family]
    return any(wanted & _held(pid) for pid in family)


def kill_all_but_servers(command: int) -> None:
    """Kill a command and its descendants, sparing each that listens on a port, with its own."""
    served = {inode for _, _, state, inode in sockets("tcp") if state == LISTENING}
    table, doomed = dict(processes()), [command]
    for parent in doomed:
        doomed += [pid for pid in _children(table, parent) if not served & _held(pid)]
    for pid in doomed:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def _children(table: dict[int, list[bytes]], parent: int) -> list[int]:
    return [pid for pid, fields in table.items() if int(fields[1]) == parent]


def _held(pid: int) -> set[str]:
    """The inodes of its sockets."""
    inodes = set()
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                inodes.add(os.readlink(f"/proc/{pid}/fd/{name}").removeprefix("socket:[")[:-1])
    return inodes
