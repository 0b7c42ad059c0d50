"""A fingerprint of a task's files, so that two runs can tell whether they ran the same task."""

from __future__ import annotations

import errno
import hashlib
import os
import stat
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.task_version import TaskVersion, short_listing
from pytest_agentbench.tasks.check_outputs import check_outputs
from pytest_agentbench.tasks.git_index import staged
from pytest_agentbench.tasks.leftovers import is_leftover_in, is_system_file

REVIEW_FILE = "review.json"

# Some file systems round times to 2 s, so a file that young can change and keep its stamp.
_SETTLED_NS = 2 * 10**9
_MOST_ALIASES = 8
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)

Stamp = tuple[int, int, int, int]
"""The times of the last change and the last write, the size and the inode."""


@dataclass
class Snapshot:
    """A task's files at one moment, by their paths from the task. Links count as their targets."""

    path: Path
    taken: int = field(default_factory=time.time_ns, compare=False)
    stamps: dict[str, Stamp] = field(default_factory=dict)
    folders: dict[str, Stamp] = field(default_factory=dict)
    hashes: dict[str, bytes] = field(default_factory=dict)
    leftovers: dict[str, Stamp] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return _digest(self.hashes)

    @cached_property
    def version(self) -> TaskVersion:
        aliases = sorted({*self.released_digests({})} - {self.digest})
        listing = short_listing({_composed(name): one for name, one in self.hashes.items()})
        return TaskVersion(self.digest, aliases, listing)

    @property
    def git_indexes(self) -> list[str]:
        return [name for name in self.hashes if _is_git_index(name)]

    def released_digests(self, copies: Mapping[str, Path]) -> Iterator[str]:
        """What the first release, which counted leftovers and git's cache, may have computed.

        The newest leftovers are left out one by one, since they may have come later. ``copies``
        names files to read in place of the task's git indexes.
        """
        hashes = dict(self.hashes)
        for name in self.git_indexes:
            with suppress(OSError):
                hashes[name] = _hash(copies.get(name, self.path / name))
        yield _digest(hashes)
        for number, name in enumerate(sorted(self.leftovers, key=self.leftovers.__getitem__)):
            with suppress(OSError):
                hashes |= _hashes_below(self.path, name)
            if len(self.leftovers) - number <= _MOST_ALIASES:
                yield _digest(hashes)

    def edited_since(self, earlier: Snapshot) -> list[str]:
        return sorted({name for name, _ in self.hashes.items() ^ earlier.hashes.items()})

    def touched_since(self, earlier: Snapshot) -> list[str]:
        """The files that were written to, whatever they hold now."""
        names = {name for name, _ in self.stamps.items() ^ earlier.stamps.items()}
        return sorted(name for name in names if not _is_git_index(name))

    def changes_from(self, version: TaskVersion, since: int) -> list[str]:
        """Where ``version`` does not list single files, those written after ``since`` stand in."""
        changes = []
        for entry in version.differences(self.version) if version.files else [""]:
            inside = self.stamps if entry.endswith("/") or not entry else {}
            older = [name for name in inside if name.startswith(entry) and not _is_git_index(name)]
            newer = sorted(name for name in older if self.stamps[name][0] >= since)
            # A fresh checkout makes every file new, which tells nothing.
            changes += newer if 0 < len(newer) < len(older) else [entry] * bool(version.files)
        return changes


_latest: dict[Path, Snapshot] = {}


def snapshot(path: Path) -> Snapshot:
    """Only the files that were touched since this process last looked are read."""
    path = Path(os.path.abspath(path))
    now, last = Snapshot(path), _latest.get(path) or Snapshot(path)
    try:
        _list(now, (), {_identity(path.stat())})
        # Read after the files, since a name is listed before its file is made.
        for name in check_outputs(path) & now.stamps.keys():
            now.leftovers[name] = now.stamps.pop(name)
        for name, stamp in list(now.stamps.items()):
            if last.stamps.get(name) == stamp and stamp[0] < last.taken - _SETTLED_NS:
                now.hashes[name] = last.hashes[name]
                continue
            try:
                now.hashes[name] = _content(path, name)
            except FileNotFoundError:
                del now.stamps[name]
    except OSError as error:
        raise TaskError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    if now == last:
        last.taken = now.taken
        return last  # It has its digests already.
    _latest[path] = now
    return now


def task_digest(path: Path) -> str:
    """SHA-256 over the files' names and content.

    Leftovers do not count, and neither does the task's review, since it records this digest.
    """
    return snapshot(path).digest


def _list(into: Snapshot, parts: tuple[str, ...], ancestors: set[tuple[int, int]]) -> None:
    folder, prefix = os.path.join(into.path, *parts), "".join(f"{part}/" for part in parts)
    names = set(os.listdir(folder))
    if parts and _is_own_run(parts, names):
        return
    if ".git" not in parts:
        into.folders[prefix] = _stamp(os.stat(folder))
    for name in names:
        if is_system_file(name) or not (status := _status(f"{folder}/{name}")):
            continue
        if is_leftover_in(parts, name, names):
            if name != ".agentbench":
                into.leftovers[prefix + name] = _stamp(status)
        elif stat.S_ISDIR(status.st_mode) and _identity(status) not in ancestors:
            with suppress(FileNotFoundError):
                _list(into, (*parts, name), ancestors | {_identity(status)})
        elif stat.S_ISREG(status.st_mode) and prefix + name != REVIEW_FILE:
            into.stamps[prefix + name] = _stamp(status)


def _is_own_run(parts: tuple[str, ...], names: set[str]) -> bool:
    """Whether --bench-out put a run directory inside the task."""
    has_parts = parts[0].lower() in ("workspace_seed", "environment", "evaluator", "web")
    return not has_parts and names >= {"run.json", "trials"}


def _hashes_below(task: Path, name: str) -> dict[str, bytes]:
    if (task / name).is_file():
        return {name: _hash(task / name)}
    hashes = {}
    for folder, folders, files in os.walk(task / name):
        folders[:] = [one for one in folders if not is_system_file(one)]
        for file in (Path(folder, one) for one in files if not is_system_file(one)):
            if file.is_file():
                hashes[file.relative_to(task).as_posix()] = _hash(file)
    return hashes


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError as error:
        if error.errno in _GONE:
            return None
        raise


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _is_git_index(name: str) -> bool:
    return name.endswith("/index") and ".git" in name.split("/")


def _content(task: Path, name: str) -> bytes:
    if _is_git_index(name):
        return hashlib.sha256(staged((task / name).read_bytes())).digest()
    return _hash(f"{task}/{name}")


def _hash(file: Path | str) -> bytes:
    digest = hashlib.sha256()
    with open(file, "rb", buffering=0) as stream:
        while block := stream.read(1 << 16):
            digest.update(block)
    return digest.digest()


def _composed(name: str) -> str:
    """macOS may store a name in another Unicode form than the one it was given."""
    return unicodedata.normalize("NFC", name)


def _digest(hashes: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for composed, name in sorted((os.fsencode(_composed(name)), name) for name in hashes):
        digest.update(composed + b"\0" + hashes[name])
    return digest.hexdigest()
