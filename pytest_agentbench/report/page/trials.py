"""The trials of some runs, with their folders and diagnoses."""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable, shortened
from pytest_agentbench.report.diagnosis import LABELS, Diagnosis, diagnoses, read_labels
from pytest_agentbench.report.summary import stored_not_run
from pytest_agentbench.report.trial_diff import counterparts, score_of
from pytest_agentbench.report.trial_folder import Seeds, TrialFolder, folder_of, home_of
from pytest_agentbench.results.discovery import MANIFEST
from pytest_agentbench.results.past import read_records, read_stored
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import SUMMARY
from pytest_agentbench.results.summary import Configuration, configurations


@dataclass(frozen=True)
class ShownTrial(TrialFolder):
    """``id`` names it in the page's address. ``better`` is the baseline's, if it got worse."""

    id: str
    diagnosis: Diagnosis | None
    settings: Mapping[str, Any] | None
    better: TrialFolder | None


@dataclass(frozen=True)
class Column:
    """One configuration of one run. Runs are never pooled: their tasks or judges may differ."""

    run: str
    group: Configuration
    trials: Sequence[ShownTrial]
    caveats: Sequence[str]
    gate: Mapping[str, Any] | None


def gather(
    runs: Sequence[tuple[Path, Sequence[TrialRecord]]],
    project: Path | None = None,
    baseline: Path | None = None,
) -> list[Column]:
    """Without a ``baseline``, each run has the one of its gate."""
    columns, seeds, uses = [], Seeds(project), Counter[str]()
    roots = [directory.resolve() for directory, _ in runs]
    for root, name, (_, records) in zip(roots, _names(roots), runs, strict=True):
        caveats = []
        if not_run := stored_not_run(root):
            caveats.append(f"{name} stopped early: {counted(not_run, 'trial')} did not run.")
        if read_labels(root)[1]:
            caveats.append(f"{name}/{LABELS} cannot be read in full, so labels may be missing.")
        found, gate = (
            diagnoses(root, records),
            _stored(root if root.is_file() else root / SUMMARY, "gate"),
        )
        settings = _stored(root / MANIFEST, "settings")
        better = _better(baseline or _baseline_of(root, gate), records, seeds)
        for group in configurations(records):
            trials = []
            for one in group.records:
                uses[id := posixpath.basename(one.path)] += 1
                id = id if uses[id] == 1 else f"{id}~{uses[id]}"
                extra = id, found.get(one.path), settings, better.get(one.path)
                trials.append(ShownTrial(one, folder_of(root, one.path), seeds, *extra))
            columns.append(Column(name, group, trials, caveats, gate))
    return columns


def clip(text: object, most: int) -> str:
    kept = shortened(str(text), most)
    return kept if kept.isprintable() else printable(kept.replace("\r\n", "\n"))


def _stored(file: Path, key: str) -> Mapping[str, Any] | None:
    with suppress(ConfigError):
        if isinstance(found := read_stored(file).get(key), dict):
            return found
    return None


def _baseline_of(run: Path, gate: Mapping[str, Any] | None) -> Path | None:
    named = gate and gate.get("baseline")
    return run / named if isinstance(named, str) and os.path.exists(run / named) else None


def _better(
    baseline: Path | None, records: Sequence[TrialRecord], seeds: Seeds
) -> dict[str, TrialFolder]:
    if baseline:
        with suppress(ConfigError):
            home = home_of(baseline).resolve()
            return {
                new.path: TrialFolder(old, folder_of(home, old.path), seeds)
                for old, new in counterparts(read_records(baseline), records)
                if score_of(old, new) > score_of(new, old)
            }
    return {}


def _names(roots: Sequence[Path]) -> list[str]:
    uses = Counter(root.name for root in roots)
    return [
        root.name if uses[root.name] == 1 else f"{root.name} ({number})"
        for number, root in enumerate(roots, 1)
    ]
