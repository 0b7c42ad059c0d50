"""Reading the shards of a run, telling whether they belong together, and joining their files."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, first_few
from pytest_agentbench.results.discovery import MANIFEST, is_run
from pytest_agentbench.results.past import Damaged, PastRun, read_stored
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import SUMMARY, RunDirectory
from pytest_agentbench.results.shards import SelectedTask, Shard, ShardFile
from pytest_agentbench.results.spending import add_spending, spent

_MAY_DIFFER = ("shard", "run_cost")
_OPTION_NAMES = {
    "agents": "agent",
    "models": "model",
    "asks_for_faults": "faults",
    "is_strict": "gate=strict",
}
_VERSIONS = {"agent": "the agent", "model": "the model", "agentbench": "pytest-agentbench"}


@dataclass(frozen=True)
class ShardRun:
    """A shard that was killed may have no ``file`` and no ``summary``."""

    path: Path
    shard: Shard
    manifest: Mapping[str, Any]
    records: Sequence[TrialRecord]
    file: ShardFile | None
    summary: Mapping[str, Any]

    @classmethod
    def open(cls, path: Path) -> ShardRun:
        if not (path / MANIFEST).is_file():
            raise ConfigError(f"{path} has no {MANIFEST}. Name the --bench-out of each shard.")
        manifest = read_stored(path / MANIFEST)
        settings = manifest.get("settings")
        if not isinstance(settings, dict) or not settings.get("shard"):
            raise ConfigError(f"{path} was run without --bench-shard. Leave it out.")
        with RunDirectory(path).hold():
            records: Sequence[TrialRecord] = ()
            if is_run(path):  # An artifact store drops the trials/ of an empty shard.
                (past := PastRun.open(path)).tell_damage()
                records = past.records
            summary: Mapping[str, Any] = {}
            with suppress(Damaged):
                summary = read_stored(path / SUMMARY)
            shard = Shard.parse(str(settings["shard"]))
            return cls(path, shard, manifest, records, ShardFile.read(path), summary)

    def __str__(self) -> str:
        return f"{self.path} (shard {self.shard})"

    @property
    def selection(self) -> Mapping[str, SelectedTask] | None:
        return self.file.selection if self.file else None

    @property
    def planned(self) -> int | None:
        """How many trials it should have, without skipped ones. None if it cannot tell."""
        if not (self.file and self.file.is_finished and self.selection):
            return None
        with suppress(KeyError, TypeError):
            return len(self.summary["trials"]) + int(self.summary["not_run"])
        return None


class Shards:
    """Raises ConfigError unless the folders are different shards of one run."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.runs = sorted(map(ShardRun.open, paths), key=lambda run: run.shard.number)
        for one, other in combinations(self.runs, 2):
            if one.shard == other.shard:
                raise ConfigError(
                    f"{one.path} and {other.path} are both shard {one.shard}. Leave one out."
                )
            if cause := next(_differences(one, other), None):
                raise ConfigError(
                    f"{one} and {other} are not of one run: {cause}. Run every shard with the "
                    "same command, on the same commit."
                )
        self.records = [record for run in self.runs for record in run.records]
        if len({record.path for record in self.records}) < len(self.records):
            raise ConfigError(
                "two shards hold the same trial, so they selected different tasks. Run every "
                "shard with the same command, on the same commit."
            )

    @property
    def failures(self) -> list[str]:
        """What fails the run, whatever its records say."""
        found = [f"shard {shard} is missing" for shard in self._missing()]
        for run in self.runs:
            if run.planned is None or run.summary["not_run"]:
                found.append(f"shard {run.shard} is unfinished (--bench-resume={run.path} ends it)")
            elif (lacking := run.planned - len(run.records)) > 0:
                found.append(f"shard {run.shard} has lost {counted(lacking, 'trial')}")
            if run.file and run.file.failed_tests:
                found.append(f"{first_few(run.file.failed_tests)} failed in shard {run.shard}")
        return found

    @property
    def not_run(self) -> int:
        selection = next(filter(None, (run.selection for run in self.runs)), {})

        def share(shard: Shard) -> int:
            return sum(len(selection[name].trials) for name in shard.share_of(selection))

        return sum(map(share, self._missing())) + sum(
            max(0, (share(run.shard) if run.planned is None else run.planned) - len(run.records))
            for run in self.runs
        )

    @property
    def left_out(self) -> dict[str, str]:
        found = (run.summary.get("tasks_left_out", {}) for run in self.runs)
        return dict(sorted(item for one in found for item in one.items()))

    def _missing(self) -> list[Shard]:
        count, there = self.runs[0].shard.count, {run.shard.number for run in self.runs}
        return [Shard(number, count) for number in range(1, count + 1) if number not in there]

    def copy_into(self, merged: RunDirectory) -> None:
        first = min((run.manifest for run in self.runs), key=lambda one: one.get("started", ""))
        merged.begin({**first, "settings": {**first["settings"], "shard": None}})
        merged.plan(len(self.records) + self.not_run)
        for run in self.runs:
            _copy_trials(run, merged.path)
            if dollars := spent(run.path):
                add_spending(merged.path, dollars)


def _differences(one: ShardRun, other: ShardRun) -> Iterator[str]:
    if one.shard.count != other.shard.count:
        yield f"one is of {counted(one.shard.count, 'shard')}, and the other of {other.shard.count}"
    yield from _other_options(one.manifest["settings"], other.manifest["settings"])
    if one.file and other.file:
        yield from _other_options(asdict(one.file.gate), asdict(other.file.gate))
    if (ours := one.selection) and (theirs := other.selection):
        if names := sorted(ours.keys() ^ theirs.keys()):
            yield f"they selected other tasks ({first_few(names)})"
        elif names := [name for name in ours if ours[name].trials != theirs[name].trials]:
            yield f"they selected other trials of {first_few(names)}"
        elif names := [name for name in ours if ours[name].digest != theirs[name].digest]:
            yield f"they had other versions of the tasks ({first_few(names)})"
    used = _versions(other)
    for (who, what), versions in _versions(one).items():
        if (others := used.get((who, what))) and not versions & others:
            yield f"{_VERSIONS[what]} was {min(versions)} in one and {min(others)} in the other"


def _other_options(one: Mapping[str, Any], other: Mapping[str, Any]) -> Iterator[str]:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        text = ",".join(value) if isinstance(value, list) else "" if value is None else str(value)
        return text or "unset"

    for name in {**one, **other}:
        if name not in _MAY_DIFFER and one.get(name) != other.get(name):
            option = f"--bench-{_OPTION_NAMES.get(name, name).replace('_', '-')}"
            ours, theirs = shown(one.get(name)), shown(other.get(name))
            yield f"{option} is {ours} in one and {theirs} in the other"


def _versions(run: ShardRun) -> dict[tuple[object, str], set[str]]:
    found: dict[tuple[object, str], set[str]] = {}
    for record in run.records:
        for what in filter(record.versions.get, _VERSIONS):
            who = record.agent_label, record.model
            found.setdefault((who, what), set()).add(record.versions[what])
    return found


def _copy_trials(run: ShardRun, target: Path) -> None:
    """Seed files that the trials share stay shared, but none is shared with the shard."""
    copies: dict[int, str] = {}

    def copy(source: str, to: str) -> None:
        if (status := os.stat(source)).st_nlink > 1:
            with suppress(KeyError, OSError):
                os.link(copies[status.st_ino], to)
                return
            copies[status.st_ino] = to
        shutil.copy2(source, to)

    for record in run.records:
        shutil.copytree(run.path / record.path, target / record.path, True, copy_function=copy)
