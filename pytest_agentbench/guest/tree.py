"""Folders as a byte stream: one JSON line an entry, followed by a file's bytes."""

from __future__ import annotations

import json
import os
import stat
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import BufferedIOBase

TYPE_CHECKING = False  # Importing typing would slow the start of every sandbox.
if TYPE_CHECKING:
    from typing import Any

_CHUNK = 1 << 18
LONGEST_PATH = 2048
DEEPEST_PATH = 64


def write_entry(out: BufferedIOBase, kind: str, path: str, **details: object) -> None:
    out.write(json.dumps({"kind": kind, "path": path, **details}).encode() + b"\n")


def write_file(out: BufferedIOBase, path: str, source: str) -> None:
    with open(source, "rb") as file:
        status = os.fstat(file.fileno())
        mode = 0o755 if status.st_mode & 0o100 else 0o644
        write_entry(out, "file", path, size=status.st_size, mode=mode, mtime=status.st_mtime)
        _copy(file, out.write, status.st_size)


def walk_trusted(
    root: str, skip: Callable[[str], bool] = lambda _: False
) -> Iterator[tuple[str, str, str]]:
    """Yield (kind, path, source) for a folder of the user's, in a fixed order.

    A relative link that stays inside is kept. Any other is followed, because downloaded data
    sets are made of links into a store.
    """
    real_root = os.path.realpath(root)
    folders = deque([("", real_root, frozenset([real_root]))])
    while folders:
        prefix, folder, above = folders.popleft()
        for name in sorted(os.listdir(folder)):
            path, source = prefix + name, os.path.join(folder, name)
            if skip(source):
                continue
            real = os.path.realpath(source) if os.path.islink(source) else source
            if real != source and _within(real, real_root) and _within(folder, real_root):
                yield "link", path, os.path.relpath(real, folder)
            elif os.path.isdir(real) and real not in above:
                yield "dir", path, real
                folders.append((path + "/", real, above | {real}))
            elif os.path.isfile(real):
                yield "file", path, real
            elif not os.path.exists(real):
                raise FileNotFoundError(f"{source} is a link to nothing")


class Collector:
    """Sends what an agent left. Nothing outside ``roots`` is read, and no link is sent.

    Shallow entries go first and links to folders last, so that the limits cut bulk such as
    node_modules before they cut a deliverable.
    """

    def __init__(self, out: BufferedIOBase, roots: Sequence[str], entries: int, size: int) -> None:
        self._out = out
        self._roots = roots
        self._entries_left, self._bytes_left = entries, size
        self._too_many = f"past the limit of {entries:,} files that are collected"
        self._too_large = f"past the limit of {size >> 20:,} MB that are collected"
        self._folders: deque[tuple[str, str, frozenset[str]]] = deque()
        self._linked: deque[tuple[str, str, frozenset[str]]] = deque()

    def send(self, root: str) -> None:
        if os.path.realpath(root) != root:
            write_entry(self._out, "left_out", "", why="it was replaced by a link")
        elif os.path.isdir(root):
            self._folders.append(("", root, frozenset([root])))
        while self._folders or self._linked:
            self._send_folder(*(self._folders or self._linked).popleft())

    def _send_folder(self, path: str, folder: str, above: frozenset[str]) -> None:
        names = sorted(os.listdir(folder))
        for name in names:
            if not self._entries_left:
                write_entry(self._out, "left_out", path, why=self._too_many)
                return
            self._entries_left -= 1
            child = f"{path}/{name}".lstrip("/")
            if why := self._send_entry(child, os.path.join(folder, name), above):
                write_entry(self._out, "left_out", child, why=why)

    def _send_entry(self, path: str, source: str, above: frozenset[str]) -> str | None:
        if len(os.fsencode(path)) > LONGEST_PATH or path.count("/") >= DEEPEST_PATH:
            return f"its path is past the limit of {LONGEST_PATH} bytes or {DEEPEST_PATH} levels"
        real = os.path.realpath(source) if os.path.islink(source) else source
        if not any(_within(real, root) for root in self._roots):
            return f"it is a link to the outside ({real})"
        try:
            status = os.stat(real)
        except OSError:
            return "it is a link to nothing"
        if stat.S_ISDIR(status.st_mode):
            if real in above:
                return "it is a link to a folder above it"
            write_entry(self._out, "dir", path)
            (self._folders if real == source else self._linked).append((path, real, above | {real}))
        elif not stat.S_ISREG(status.st_mode):
            return "it is a FIFO, socket or device"
        elif status.st_size > self._bytes_left:
            return f"its {status.st_size >> 20:,} MB are {self._too_large}"
        else:
            self._bytes_left -= status.st_size
            write_file(self._out, path, real)
        return None


def receive(source: BufferedIOBase, root: str, *, links: bool) -> dict[str, str]:
    """Write a stream under ``root``, and return the paths that its sender left out, with why."""
    left_out: dict[str, str] = {}
    os.makedirs(root, exist_ok=True)
    while line := source.readline(1 << 16):
        entry: dict[str, Any] = json.loads(line)
        kind, path = entry["kind"], entry["path"]
        if kind == "end":
            return left_out
        if kind == "left_out":
            left_out[path] = entry["why"]
            continue
        if any(part in ("", ".", "..") for part in path.split("/")):
            raise ValueError(f"{path!r} is not a path inside the folder")
        target = os.path.join(root, path)
        if kind == "dir":
            os.makedirs(target, exist_ok=True)
        elif kind == "file":
            with open(target, "wb") as file:
                _copy(source, file.write, entry["size"])
            os.chmod(target, entry["mode"] & 0o755 | 0o600)
            with suppress(OverflowError):
                os.utime(target, (entry["mtime"], entry["mtime"]))
        elif links:
            os.symlink(entry["target"], target)
    raise EOFError("the transfer broke off")


def _copy(source: BufferedIOBase, write: Callable[[bytes], object], size: int) -> None:
    while size:
        data = source.read(min(size, _CHUNK))
        if not data:
            raise EOFError("a file ended early")
        write(data)
        size -= len(data)


def _within(path: str, root: str) -> bool:
    return path == root or path.startswith(root.rstrip("/") + "/")
