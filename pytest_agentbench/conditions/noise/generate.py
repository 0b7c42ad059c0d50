"""Choosing files, and writing their distractors."""

from __future__ import annotations

import hashlib
import os
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from random import Random

from pytest_agentbench.conditions import CURRENT, FIRST
from pytest_agentbench.conditions.noise.edits import Edit
from pytest_agentbench.conditions.noise.formats import variant
from pytest_agentbench.conditions.noise.levels import amounts
from pytest_agentbench.conditions.noise.manifest import Distractor, Manifest
from pytest_agentbench.conditions.noise.naming import is_chinese, names_for, numbered
from pytest_agentbench.conditions.noise.notes import note
from pytest_agentbench.conditions.noise.workspace import Workspace
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.tasks.model import Task

KINDS = (
    "backup",
    "older_version",
    "duplicated_text",
    "conflicting_values",
    "corrupted",
    "unrelated_note",
)
_DAY = 86400
_DISTINCTIVE_BYTES = 32


def make_distractors(
    task: Task, level: str, seed: int, folder: Path, version: int = CURRENT
) -> Manifest:
    """Write only the new files into ``folder``, at their paths in the workspace."""
    if level == "normal":
        return Manifest(level, seed)
    workspace = Workspace(task)
    sources = sorted(workspace.sources(), key=lambda path: (derive(seed, "file", path), path))
    count, each = amounts(level, len(sources))
    deck = sorted(KINDS, key=lambda kind: derive(seed, "kind", kind))
    made: list[Distractor] = []
    for slot in range(each):
        for rank, source in enumerate(sources[:count]):
            # Kinds are dealt in turn, so that a few files already meet all six.
            turn = (rank + 2 * slot) % len(deck)
            had = {one.kind for one in made if one.source == source}
            kinds = sorted(deck[turn:] + deck[:turn], key=had.__contains__)
            rng = Random(derive(seed, source, slot))
            chinese = is_chinese(source, task.instruction)
            made.append(_write(workspace, source, kinds, chinese, rng, folder))
    if version != FIRST:
        _date_like_real_files(made, workspace, seed, folder)
    return Manifest(level, seed, tuple(sorted(made, key=lambda one: one.path)))


def _date_like_real_files(
    made: list[Distractor], workspace: Workspace, seed: int, folder: Path
) -> None:
    """Each takes the time of a real file, and never one after its source's."""
    times = sorted((workspace.root / path).stat().st_mtime_ns for path in workspace.files)
    for one in made:
        source = (workspace.root / one.source).stat()
        earlier = times[: bisect_right(times, source.st_mtime_ns)]
        moment = Random(derive(seed, "time", one.path)).choice(earlier)
        os.utime(folder / one.path, ns=(moment, moment))
        (folder / one.path).chmod(source.st_mode & 0o755 | 0o600)


def _write(
    workspace: Workspace, source: str, kinds: list[str], chinese: bool, rng: Random, folder: Path
) -> Distractor:
    """Write the first of the kinds that this source can have."""
    original = workspace.root / source
    for kind in kinds:
        content, names = _draft(original, Edit(kind, rng, chinese))
        paths = (str(PurePosixPath(source).with_name(name)) for name in names)
        if content is None or (path := next(filter(workspace.is_free, paths), None)) is None:
            continue
        workspace.take(path)
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        earlier = max(0, int(original.stat().st_mtime) - rng.randint(3 * _DAY, 200 * _DAY))
        os.utime(file, (earlier, earlier))
        distinctive = len(content) >= _DISTINCTIVE_BYTES and not workspace.has_copy_of(content)
        digest = hashlib.sha256(content).hexdigest()
        return Distractor(path, source, kind, digest, len(content), distinctive)
    raise TaskError(f"no name is free for a distractor of {source}. Add it to noise.exclude.")


def _draft(original: Path, edit: Edit) -> tuple[bytes | None, Iterator[str]]:
    if edit.kind == "unrelated_note":
        stem, suffix, content = note(original.suffix.lower(), edit.chinese, edit.rng)
        return content, numbered(stem, [""], suffix)
    return variant(original, edit), names_for(original.name, edit.kind, edit.chinese, edit.rng)
