"""Storing files under names that artifact stores accept, and finding their real names again."""

from __future__ import annotations

import itertools
import json
import os
import re
import shutil
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from pytest_agentbench.core.files import write_json

RENAMED = "logs/renamed.json"
AGENTS_FOLDERS = ("outputs", "workspace", "logs/agent", "services")

# What actions/upload-artifact refuses, what a zip file takes for a separator, and bytes that are
# not UTF-8, with which Node cannot open a file.
_REFUSED = re.compile(r'["*:<>?|\\\x00-\x1f\udc80-\udcff]')
_LONGEST_NAME = 255
_LONGEST_SUFFIX = 16


class StoredNames:
    """The renamed files and folders of one trial. Paths start at the trial's folder."""

    def __init__(self, real_names: Mapping[str, str]) -> None:
        self.real_names = real_names
        self._stored_paths = {
            (path.rpartition("/")[0], name): path for path, name in real_names.items()
        }

    @classmethod
    def of(cls, trial_dir: Path) -> StoredNames:
        file = trial_dir / RENAMED
        listed = json.loads(file.read_bytes()) if file.is_file() else {}
        # A run may come from anyone, so a name that would lead out of its folder is passed over.
        return cls(
            {
                _local(path): _local(name)
                for path, name in listed.items()
                if "/" not in name and name not in ("", ".", "..")
            }
        )

    def real(self, stored_path: str) -> str:
        parts = stored_path.split("/")
        paths = itertools.accumulate(parts, "{}/{}".format)
        return "/".join(map(self.real_names.get, paths, parts))

    def stored(self, real_path: str) -> str:
        path, *names = real_path.split("/")
        for name in names:
            path = self._stored_paths.get((path, name), f"{path}/{name}")
        return path

    def mirror(self, trial_dir: Path, target: Path) -> None:
        """Fill ``target`` with the trial's files under their real names."""
        shutil.copytree(
            trial_dir, target, symlinks=True, copy_function=_link_or_copy, dirs_exist_ok=True
        )
        for folder, folders, files in os.walk(target, topdown=False):
            here = os.path.relpath(folder, target)
            for name in (*folders, *files):
                if real := self.real_names.get(f"{here}/{name}"):
                    os.rename(f"{folder}/{name}", f"{folder}/{real}")


def store_under_safe_names(trial_dir: Path) -> None:
    """Rename what could not be uploaded, and list the real names. A second call does no harm."""
    # We store no link, but a run may come from anyone.
    if any((trial_dir / folder).is_symlink() for folder in ("logs", *AGENTS_FOLDERS)):
        return
    if not (renames := list(_renames(trial_dir))):
        return
    real_names = {
        **StoredNames.of(trial_dir).real_names,
        **{f"{folder}/{safe}": name for folder, name, safe in renames},
    }
    # The list comes first, so that a kill in between loses no name.
    write_json(trial_dir / RENAMED, {_utf8(path): _utf8(name) for path, name in real_names.items()})
    for folder, name, safe in renames:
        (trial_dir / folder / name).rename(trial_dir / folder / safe)


def unused_name(wanted: str, taken: Container[str], numbers: Iterator[int]) -> str:
    """``wanted``, or else that with a number before its suffix."""
    stem, suffix = map(os.fsencode, os.path.splitext(wanted))
    if len(suffix) > _LONGEST_SUFFIX:
        stem, suffix = stem + suffix, b""
    while wanted in taken:
        end = b"~%d%b" % (next(numbers), suffix)
        start = stem[: _LONGEST_NAME - len(end)].decode(errors="ignore").encode()
        wanted = os.fsdecode(start + end)
    return wanted


def _renames(trial_dir: Path) -> Iterator[tuple[str, str, str]]:
    """Yield (stored folder, real name, safe name), each folder before what is in it."""
    pending = [(trial_dir / top, top) for top in AGENTS_FOLDERS if (trial_dir / top).is_dir()]
    while pending:
        source, folder = pending.pop()
        with os.scandir(source) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        taken, numbers = {entry.name for entry in entries}, itertools.count(2)
        for entry in entries:
            safe = _local(_REFUSED.sub("_", _utf8(entry.name)))
            if safe != entry.name:
                taken.add(safe := unused_name(safe, taken, numbers))
                yield folder, entry.name, safe
            if entry.is_dir(follow_symlinks=False):
                pending.append((source / entry.name, f"{folder}/{safe}"))


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # The run is on another file system.
        shutil.copy2(source, target)


def _utf8(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def _local(name: str) -> str:
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))
