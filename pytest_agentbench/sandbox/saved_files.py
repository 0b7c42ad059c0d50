"""Saving and restoring the cache's files: programs, downloads, verdicts, bubblewrap's installs."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.sandbox.saved_cache import SavedCache, is_for_one_machine

FILES = "files.tar"
_OF_THIS_MACHINE = ("id", "locks", "masks", "sandboxes", "scratch")


def save_files(saved: SavedCache) -> None:
    """In one archive, since programs are hard links to their downloads."""
    if entries := list(_entries(cache_dir())):
        saved.add(FILES, entries, _packed(entries))


def restore_files(saved: SavedCache) -> int:
    """Each entry appears whole or not at all. Returns how many did."""
    cache = cache_dir()
    if all(os.path.lexists(cache / entry) for entry in saved.archives[FILES].holds):
        return 0
    with saved.verified(FILES) as archive, Scratch(large=True) as scratch:
        command = ["tar", "-xpf", "-", "--numeric-owner", "-C", str(scratch)]
        done = subprocess.run(command, stdin=archive, capture_output=True)
        if done.returncode:
            raise BenchError(f"cannot unpack {saved.folder / FILES}: {_said(done.stderr)}")
        absent = [entry for entry in _entries(scratch) if not os.path.lexists(cache / entry)]
        for entry in absent:
            (cache / entry).parent.mkdir(exist_ok=True)
            (scratch / entry).rename(cache / entry)
    return len(absent)


def _entries(cache: Path) -> Iterator[str]:
    for path in sorted(cache.glob("*/*")):
        kind, name = path.parent.name, path.name
        is_unfinished = name.endswith((".draft", ".tmp")) or (
            kind == "programs" and not (path / ".complete").exists()
        )
        if not (kind in _OF_THIS_MACHINE or is_unfinished or is_for_one_machine(name)):
            yield f"{kind}/{name}"


def _packed(entries: Sequence[str]) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as names, tempfile.TemporaryFile() as errors:
        names.writelines(os.fsencode(f"./{entry}\0") for entry in entries)
        names.seek(0)
        command = ["tar", "-cf", "-", "-C", str(cache_dir()), "--null", "-T", "-"]
        with subprocess.Popen(command, stdin=names, stdout=subprocess.PIPE, stderr=errors) as tar:
            assert tar.stdout
            yield from iter(partial(tar.stdout.read, 1 << 20), b"")
        if tar.returncode:
            errors.seek(0)
            raise BenchError(
                f"cannot pack {cache_dir()}: {_said(errors.read())}. If a run is using the cache, "
                "save it after that run."
            )


def _said(errors: bytes) -> str:
    return errors.decode(errors="replace").strip().partition("\n")[0]
