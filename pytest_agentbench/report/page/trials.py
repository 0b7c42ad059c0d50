"""The trials of some runs, with their folders and diagnoses."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.report.diagnosis import LABELS, Diagnosis, diagnoses, read_labels
from pytest_agentbench.report.summary import stored_not_run
from pytest_agentbench.results.names import StoredNames
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import Configuration, configurations


@dataclass(frozen=True)
class ShownTrial:
    record: TrialRecord
    folder: Path | None
    diagnosis: Diagnosis | None

    @cached_property
    def names(self) -> StoredNames:
        with suppress(OSError, ValueError):
            if self.folder:
                return StoredNames.of(self.folder)
        return StoredNames({})

    def file(self, name: str) -> Path | None:
        """A regular file in the trial's folder. Reports get shared, so no link is followed."""
        if self.folder is None:
            return None
        path = str(self.folder)
        for part in self.names.stored(name).split("/"):
            path = f"{path}/{part}"
            if part == ".." or os.path.islink(path):
                return None
        return Path(path) if os.path.isfile(path) else None


@dataclass(frozen=True)
class Column:
    """One configuration of one run. Runs are never pooled: their tasks or judges may differ."""

    run: str
    group: Configuration
    trials: Sequence[ShownTrial]
    caveats: Sequence[str]


def gather(runs: Sequence[tuple[Path, Sequence[TrialRecord]]]) -> list[Column]:
    columns = []
    roots = [directory.resolve() for directory, _ in runs]
    for root, name, (_, records) in zip(roots, _names(roots), runs, strict=True):
        caveats = []
        if not_run := stored_not_run(root):
            caveats.append(f"{name} stopped early: {counted(not_run, 'trial')} did not run.")
        if read_labels(root)[1]:
            caveats.append(f"{name}/{LABELS} cannot be read in full, so labels may be missing.")
        found = diagnoses(root, records)
        for group in configurations(records):
            trials = [
                ShownTrial(r, _folder(root, r.path), found.get(r.path)) for r in group.records
            ]
            columns.append(Column(name, group, trials, caveats))
    return columns


def clip(text: object, most: int) -> str:
    whole = str(text)
    if not (start := whole[:most]).isprintable():
        start = printable(start.replace("\r\n", "\n"))
    return start if len(whole) <= most else f"{start}… ({len(whole) - most:,} more characters)"


def _names(roots: Sequence[Path]) -> list[str]:
    uses = Counter(root.name for root in roots)
    return [
        root.name if uses[root.name] == 1 else f"{root.name} ({number})"
        for number, root in enumerate(roots, 1)
    ]


def _folder(root: Path, path: str) -> Path | None:
    try:
        folder = (root / path).resolve()
        return (
            folder if folder != root and folder.is_relative_to(root) and folder.is_dir() else None
        )
    except (OSError, ValueError, RuntimeError):
        return None
