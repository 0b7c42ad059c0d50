"""Reading a run that is on disk."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.results.discovery import MANIFEST, is_run
from pytest_agentbench.results.record import FORMAT, TrialRecord
from pytest_agentbench.results.run import RECORD


@dataclass(frozen=True)
class PastRun:
    """The records come from the trials' own files, so a run that was killed has them too."""

    path: Path
    manifest: Mapping[str, Any]
    records: tuple[TrialRecord, ...]

    @classmethod
    def open(cls, path: Path) -> PastRun:
        if not is_run(path):
            raise ConfigError(f"{path} is not a run. Name a folder with {MANIFEST} and trials/.")
        folders = (file.parent for file in sorted(path.glob(f"trials/*/{RECORD}")))
        return cls(path, read_stored(path / MANIFEST), tuple(map(read_record, folders)))


def read_records(path: Path) -> list[TrialRecord]:
    """The trials of a run directory, or of a summary.json alone."""
    if not path.is_file():
        return list(PastRun.open(path).records)
    try:
        return [TrialRecord.from_json(trial) for trial in read_stored(path)["trials"]]
    except (KeyError, TypeError) as error:
        raise ConfigError(f"{path} is not a run's summary.json ({describe(error)}).") from None


def read_stored(path: Path) -> dict[str, Any]:
    """One of our JSON files, of a format that this release knows."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot read {path}: {describe(error)}") from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise ConfigError(f"{path} was not written by pytest-agentbench: it has no format number.")
    if data["format"] > FORMAT:
        raise ConfigError(f"{path} has format {data['format']}. Upgrade pytest-agentbench.")
    return data


def read_record(folder: Path) -> TrialRecord:
    file = folder / RECORD
    try:
        return TrialRecord.from_json({**read_stored(file), "path": f"trials/{folder.name}"})
    except (KeyError, TypeError) as error:
        raise ConfigError(f"{file} is damaged ({describe(error)}). Remove its folder.") from None
