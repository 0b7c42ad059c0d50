"""Reading a run that is on disk, with all that is sound in it."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.results.discovery import MANIFEST, is_run
from pytest_agentbench.results.lost import lost_record
from pytest_agentbench.results.record import FORMAT, TrialRecord
from pytest_agentbench.results.run import RECORD, SUMMARY
from pytest_agentbench.results.soundness import sound_record

_MALFORMED = (KeyError, TypeError, ValueError, OverflowError, RecursionError)
_TRIALS = re.compile(r'"trials":\s*\[\s*')
_COMMA = re.compile(r"\s*,?\s*")


class Damaged(ConfigError):
    """A file of ours that cannot be read, or no longer holds what we wrote."""


@dataclass(frozen=True)
class PastRun:
    """The records come from the trials' own files, so a run that was killed has them too.

    A damaged one is replaced by its copy in summary.json, or else by an error. ``damage`` says
    so, by the trial's path. A damaged manifest is empty.
    """

    path: Path
    manifest: Mapping[str, Any]
    records: tuple[TrialRecord, ...]
    damage: tuple[tuple[str, str], ...] = ()

    @classmethod
    def open(
        cls, path: Path, task_names: Callable[[Mapping[str, Any]], Iterable[str]] = lambda _: ()
    ) -> PastRun:
        """``task_names`` finds the tasks of a manifest, to tell whose a lost record was."""
        if not is_run(path):
            raise ConfigError(f"{path} is not a run. Name a folder with {MANIFEST} and trials/.")
        manifest, damage = {}, []
        try:
            manifest = read_stored(path / MANIFEST)
        except Damaged as error:
            damage.append((MANIFEST, str(error)))
        records, lost, summary = [], {}, _Summary(path / SUMMARY)
        for folder in sorted(filter(Path.is_dir, path.glob("trials/*"))):
            name = f"trials/{folder.name}"
            try:
                records.append(read_record(folder))
            except Damaged as error:
                # A trial that was under way in a kill has no record yet.
                if (folder / RECORD).exists() or name in summary.records:
                    lost[name] = error
        sound, names = list(records), list(task_names(manifest)) if lost else []
        for name, cause in lost.items():
            if not (record := summary.restored(name, cause)):
                why = f"{cause} --bench-resume runs the trial again."
                remains = _text(path / name / RECORD)
                others = [*sound, *summary.records.values()]
                record = lost_record(
                    name, why, remains, others, manifest.get("settings", {}), names
                )
            records.append(record)
            damage.append((name, record.notes[-1]))
        return cls(path, manifest, tuple(sorted(records, key=lambda one: one.path)), tuple(damage))

    def tell_damage(self) -> None:
        for _, text in self.damage:
            tell(text)


def tell(text: str) -> None:
    print(printable(f"agentbench: {text}"), file=sys.stderr)


def read_records(path: Path) -> list[TrialRecord]:
    """The trials of a run directory, or of a summary.json alone. Damage is named on stderr."""
    if not path.is_file():
        run = PastRun.open(path)
        run.tell_damage()
        return list(run.records)
    summary = _Summary(path)
    records = list(summary.records.values())
    if not summary.damage:
        return records
    if path.name == SUMMARY and is_run(path.parent):
        tell(f"{summary.damage[0][0]} The trials' own records are read instead.")
        return read_records(path.parent)
    if not records:
        raise ConfigError(summary.damage[0][0])
    sound = list(records)
    for why, remains in summary.damage:
        tell(why)
        if remains is not None:
            found = re.search(r'"path":\s*"(trials/[^"\\/]+)"', remains)
            name = found[1] if found else f"trials/lost-{len(records)}"
            records.append(lost_record(name, why, remains, sound, {}))
    return records


def read_stored(path: Path) -> dict[str, Any]:
    """One of our JSON files, of a format that this release knows."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise Damaged(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Damaged(f"cannot read {path}: it is damaged ({describe(error)}).") from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise Damaged(f"{path} was not written by pytest-agentbench: it has no format number.")
    if data["format"] > FORMAT:
        raise ConfigError(f"{path} has format {data['format']}. Upgrade pytest-agentbench.")
    return data


def read_record(folder: Path) -> TrialRecord:
    file = folder / RECORD
    try:
        return sound_record({**read_stored(file), "path": f"trials/{folder.name}"})
    except _MALFORMED as error:
        raise Damaged(f"{file} is damaged ({describe(error)}).") from None


def summarised_count(run: Path) -> int:
    """How many trials summary.json knows of, run or not, or 0 if it cannot tell."""
    with suppress(Damaged, *_MALFORMED):
        summary = read_stored(run / SUMMARY)
        return len(summary["trials"]) + int(summary["not_run"])
    return 0


def began(source: Path) -> int:
    """When a run began, or a summary.json without its run was written, in nanoseconds."""
    run = source if source.is_dir() else source.parent
    if not is_run(run):
        return source.stat().st_mtime_ns
    written = (run / MANIFEST).stat().st_mtime_ns
    with suppress(Damaged, *_MALFORMED):  # A copy has a later time. The manifest's is in seconds.
        started = datetime.fromisoformat(read_stored(run / MANIFEST)["started"])
        return min(written, (int(started.timestamp()) + 1) * 10**9)
    return written


class _Summary:
    """A summary.json, which is read only when it is needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.damage: list[tuple[str, str | None]] = []
        """Once ``records`` is read: each fault, and what remains of a trial that it took."""

    @cached_property
    def records(self) -> dict[str, TrialRecord]:
        found = {}
        for number, entry in enumerate(self._entries(), 1):
            try:
                record = sound_record(entry)
                found[record.path if record.path not in found else str(number)] = record
            except _MALFORMED as error:
                why = f"trial {number} in {self._path} is damaged ({describe(error)})."
                self.damage.append((why, json.dumps(entry)))
        return found

    def restored(self, path: str, cause: Damaged) -> TrialRecord | None:
        record = self.records.get(path)
        if record and record.agent_is_done and (self._path.parent / path / RECORD).exists():
            return record.with_note(f"{cause} Its copy in {SUMMARY} is used.")
        return None

    def _entries(self) -> Sequence[Any]:
        try:
            entries = read_stored(self._path).get("trials")
        except Damaged as error:
            return self._salvaged(str(error))
        if not isinstance(entries, list):
            self.damage.append((f"{self._path} is not a run's {SUMMARY}: it has no trials.", ""))
            return []
        return entries

    def _salvaged(self, why: str) -> list[Any]:
        """The trials that come before the damage."""
        text, entries = _text(self._path), []
        at = start.end() if (start := _TRIALS.search(text)) else len(text)
        with suppress(ValueError, RecursionError):
            while not text.startswith("]", at):
                entry, end = json.JSONDecoder().raw_decode(text, at)
                entries.append(entry)
                at = gap.end() if (gap := _COMMA.match(text, end)) else end
        if text.startswith("]", at):
            self.damage.append((why, None))
        else:
            self.damage.append((f"{why} Any trials after number {len(entries)} are lost.", ""))
        return entries


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_bytes().decode(errors="replace")
    return ""
