"""How long trials took before, so that the longest can start first."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.trial.settings import Variant
from pytest_agentbench.trial.task_means import Measurement, TaskMeans


class Durations:
    """The project's latest measurements, with ``earlier`` runs to fill the gaps."""

    def __init__(self, project: Path, earlier: Iterable[TrialRecord]) -> None:
        timed = ((one.task, who(one), one.seconds) for one in earlier if one.status != "error")
        self.means = TaskMeans("durations", project, timed)
        self._measured: list[Measurement] = []

    def estimate(self, task: str, variant: Variant) -> float | None:
        if not (known := self.means.of(task)):
            return None
        return known.get(who(variant), fmean(known.values()))

    def add(self, record: TrialRecord, seconds: float) -> None:
        if record.status != "error" and not record.replayed:
            self._measured.append((record.task, who(record), seconds))

    def save(self) -> None:
        self.means.save(self._measured)


def who(variant: Variant | TrialRecord) -> str:
    return f"{variant.agent} {variant.model}"
