"""Folders as a byte stream: one JSON line an entry, followed by a file's bytes."""

from __future__ import annotations

import errno
import json
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BufferedIOBase
from itertools import accumulate, islice

TYPE_CHECKING = False  # Importing typing would slow the start of every sandbox.
if TYPE_CHECKING:
    from typing import Any

_File = tuple[int, str, str]  # Its size, its path in the stream, and where it is.

_CHUNK = 1 << 18
_BYTES_PER_ENTRY = 256
_DIGIT = re.compile("[0-9]")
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
    """Sends what an agent left. Nothing outside ``roots`` is read.

    A link is sent as a copy, and also as a ``link`` entry for a receiver that wants to know.

    Folders share the limits equally and links to folders go last, so that bulk such as
    node_modules is cut before a deliverable is, wherever the two lie.
    """

    def __init__(self, out: BufferedIOBase, roots: Sequence[str], entries: int, size: int) -> None:
        self._out = out
        self._roots = roots
        self._entries_left, self._size = entries, size
        self._too_many = f"past the limit of {entries:,} files that are collected"
        self._too_large = f"past the limit of {size >> 20:,} MB that are collected"
        self._linked: deque[Iterator[None]] = deque()
        self._files: list[_File] = []
        self._copying_folders = False

    def send(self, root: str) -> None:
        if _resolved(root) != root:
            write_entry(self._out, "left_out", "", why="it was replaced by a link")
        elif os.path.isdir(root):
            self._linked.append(self._walk("", (root,)))
        while self._linked:
            for _ in self._linked.popleft():
                pass
            self._copying_folders = True
        self._send_files()

    def _send_files(self) -> None:
        chosen = set(_fair_share(self._files, self._size))
        room = self._size - _size_of(chosen)
        for file in sorted(self._files, key=lambda file: (file[1].count("/"), file[1])):
            size, path, source = file
            if file not in chosen:
                if size > room:
                    why = f"its {size >> 20:,} MB are {self._too_large}"
                    write_entry(self._out, "left_out", path, why=why)
                    continue
                room -= size
            write_file(self._out, path, source)

    def _walk(self, path: str, above: tuple[str, ...]) -> Iterator[None]:
        """Take one entry a step: in turn one of the folder's own, and one from a folder in it."""
        inner: deque[Iterator[None]] = deque()
        for name in _listing(above[-1], self._entries_left + 1):
            if self._entries_left <= 0:
                write_entry(self._out, "left_out", path, why=self._too_many)
                break
            child = f"{path}/{name}".lstrip("/")
            self._entries_left -= 1 + len(os.fsencode(child)) // _BYTES_PER_ENTRY
            if why := self._take(child, os.path.join(above[-1], name), above, inner):
                write_entry(self._out, "left_out", child, why=why)
            yield
            if _advance(inner):
                yield
        while _advance(inner):
            yield

    def _take(
        self, path: str, source: str, above: tuple[str, ...], inner: deque[Iterator[None]]
    ) -> str | None:
        if len(os.fsencode(path)) > LONGEST_PATH or path.count("/") >= DEEPEST_PATH:
            return f"its path is past the limit of {LONGEST_PATH} bytes or {DEEPEST_PATH} levels"
        real = _resolved(source) if os.path.islink(source) else source
        if real is None:
            return "it is a link that cannot be followed"
        if not any(_within(real, root) for root in self._roots):
            return f"it is a link to the outside ({real[:100]}{real[100:] and '...'})"
        if real != source and not self._copying_folders:
            target = os.readlink(source)
            self._entries_left -= len(os.fsencode(target)) // _BYTES_PER_ENTRY
            write_entry(self._out, "link", path, target=target)
        try:
            status = os.stat(real)
        except OSError:
            return "it is a link to nothing"
        if stat.S_ISDIR(status.st_mode):
            if real in above:
                return "it is a link to a folder above it"
            write_entry(self._out, "dir", path)
            (inner if real == source else self._linked).append(self._walk(path, (*above, real)))
        elif not stat.S_ISREG(status.st_mode):
            return "it is a FIFO, socket or device"
        else:
            self._files.append((status.st_size, path, real))
        return None


def _advance(walks: deque[Iterator[None]]) -> bool:
    """Take a step of the walk whose turn it is, and say whether any had one left."""
    while walks:
        for _ in walks[0]:
            walks.rotate(-1)
            return True
        walks.popleft()
    return False


def _listing(folder: str, most: int) -> Iterator[str]:
    """The first names in a folder. Those of a rare kind lead, because bulk is named alike."""
    with os.scandir(folder) as entries:
        names = _rarest_first(entries if most > 1 else islice(entries, 1))
        # Thousands of listings may be under way, and one string is a fraction of a list's size.
        packed = "/".join(islice(names, max(most, 1)))
    return (found[0] for found in re.finditer("[^/]+", packed))


def _rarest_first(entries: Iterable[os.DirEntry[str]]) -> Iterator[str]:
    kinds: dict[tuple[bool, str, int, bool], list[str]] = {}
    for entry in entries:
        name, is_folder = entry.name, entry.is_dir(follow_symlinks=False)
        kind = is_folder, _extension(name), len(name), bool(_DIGIT.search(name))
        kinds.setdefault(kind, []).append(name)
    for kind in sorted(kinds, key=lambda kind: (len(kinds[kind]), kind)):
        yield from sorted(kinds[kind])


def _extension(name: str) -> str:
    _, dot, last = name.rpartition(".")
    return last if dot and len(last) <= 5 and last[:1].isalpha() else ""


def _fair_share(files: list[_File], room: int, level: int = 0) -> list[_File]:
    """The files that fit, when the branches at each level share the room equally."""
    if _size_of(files) <= room:
        return files
    groups: dict[str | None, list[_File]] = {}
    for file in files:
        groups.setdefault(_branch(file[1], level), []).append(file)
    if None in groups:
        files = sorted(files)
        return files[: sum(total <= room for total in accumulate(file[0] for file in files))]
    chosen: list[_File] = []
    for done, group in enumerate(sorted(groups.values(), key=_size_of)):
        kept = _fair_share(group, room // (len(groups) - done), level + 1)
        chosen += kept
        room -= _size_of(kept)
    return chosen


def _branch(path: str, level: int) -> str | None:
    """A folder branches into its own files and its folders, and those by type and by name."""
    depth, second = divmod(level, 2)
    parts = path.split("/", depth + 1)[depth:]
    if not parts:
        return None
    if len(parts) > 1:
        return parts[0] if second else "folders"
    return _extension(parts[0]) if second else "files"


def _size_of(files: Iterable[_File]) -> int:
    return sum(file[0] for file in files)


def _resolved(path: str) -> str | None:
    """Where a path leads, unless it is through too many links or one that cannot be read."""
    try:
        os.stat(path)
    except OSError as error:
        if error.errno == errno.ELOOP:
            return None
    try:
        return os.path.realpath(path)
    except (OSError, RecursionError):
        return None


def receive(
    source: BufferedIOBase,
    root: str,
    *,
    links: bool,
    on_link: Callable[[str, str], object] = lambda *_: None,
) -> dict[str, str]:
    """Write a stream under ``root``, and return the paths that its sender left out, with why.

    Without ``links`` no link is made, and ``on_link`` gets the path and target of each.
    """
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
            with suppress(FileNotFoundError):
                os.unlink(target)
            os.symlink(entry["target"], target)
        else:
            on_link(path, entry["target"])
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
