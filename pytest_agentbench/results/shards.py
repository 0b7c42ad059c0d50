"""One part of a run that is split over machines, and what it stores for the merge."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.core.files import write_json
from pytest_agentbench.results.past import Damaged, read_stored
from pytest_agentbench.results.record import FORMAT

SHARD_FILE = "shard.json"


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> Shard:
        found = re.fullmatch(r"([1-9][0-9]{0,3})/([1-9][0-9]{0,3})", text)
        if not found or int(found[1]) > int(found[2]):
            raise ConfigError(
                f"{text!r} is not a shard. Write I/N, such as 2/4, where I runs from 1 to N."
            )
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def share_of(self, tasks: Iterable[str]) -> list[str]:
        """Dealt out in the order of their names. A hash would leave few tasks badly balanced."""
        return sorted(set(tasks))[self.number - 1 :: self.count]


@dataclass(frozen=True)
class SelectedTask:
    """``trials`` are the names of its pytest items. A task that cannot be read has no digest."""

    trials: list[str]
    digest: str | None


@dataclass(frozen=True)
class GateOptions:
    """``baseline`` is a path from the project."""

    baseline: str | None = None
    fail_under: float | None = None
    is_strict: bool = False
    pass_at: float | None = None


@dataclass(frozen=True)
class ShardFile:
    """``tasks`` are the shard's own. ``selection``, once known, has those of all the shards.

    ``failed_tests`` are the failures that no trial's record shows.
    """

    tasks: list[str]
    gate: GateOptions = field(default_factory=GateOptions)
    selection: dict[str, SelectedTask] | None = None
    is_finished: bool = False
    failed_tests: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, run: Path) -> ShardFile | None:
        if not (file := run / SHARD_FILE).exists():
            return None
        try:
            return msgspec.convert(read_stored(file), cls)
        except msgspec.ValidationError as error:
            raise Damaged(f"{file} is damaged ({describe(error)}).") from None

    def write(self, run: Path) -> None:
        write_json(run / SHARD_FILE, {"format": FORMAT, **asdict(self)})
