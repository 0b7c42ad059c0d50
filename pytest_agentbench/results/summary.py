"""Means over trials, and summary.json."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean
from typing import Any

from pytest_agentbench.results.record import FORMAT, TrialRecord

METRICS = ("complete", "partial", "judge", "final")


@dataclass(frozen=True)
class Mean:
    """``bounds`` is what the mean would be if every unscored trial got 0, or got 1."""

    value: float | None
    scored: int
    bounds: tuple[float, float] | None


@dataclass(frozen=True)
class Configuration:
    agent: str
    model: str | None
    noise: str
    records: Sequence[TrialRecord]

    @property
    def errors(self) -> int:
        return sum(record.status == "error" for record in self.records)

    @property
    def judge_errors(self) -> int:
        return sum(record.judge_failed for record in self.records)

    @property
    def judge_tokens(self) -> int:
        return sum(record.judge_tokens.total for record in self.records)

    @property
    def judge_cost(self) -> float | None:
        """None if no judge was called, or if the price of one is unknown."""
        costs = [record.judge_cost for record in self.records if record.judge_calls]
        return round(fsum(filter(None, costs)), 8) if costs and None not in costs else None

    @property
    def estimated_calls(self) -> int:
        """The agent's and the judge's calls whose tokens the endpoint did not report."""
        return sum(one.estimated_calls + one.judge_estimated_calls for one in self.records)

    @property
    def not_judged(self) -> bool:
        """Whether some trial has rubrics that no judge was asked to apply."""
        return any(
            record.partial is not None and record.judge is None and not record.judge_failed
            for record in self.records
        )

    def mean(self, metric: str) -> Mean:
        scored = sum(getattr(record, metric) is not None for record in self.records)
        if not scored or (self.not_judged and metric in ("judge", "final")):
            return Mean(None, scored, None)
        bounds = self._over_tasks(metric, 0.0), self._over_tasks(metric, 1.0)
        whole = scored == len(self.records)
        return Mean(self._over_tasks(metric, None), scored, None if whole else bounds)

    def _over_tasks(self, metric: str, unscored: float | None) -> float:
        by_task = defaultdict(list)
        for record in self.records:
            value = getattr(record, metric)
            if (value := unscored if value is None else value) is not None:
                by_task[record.task].append(value)
        return round(fmean(fmean(repeats) for repeats in by_task.values()), 12)

    def to_json(self) -> dict[str, Any]:
        means = {metric: self.mean(metric) for metric in METRICS}
        return {
            "agent": self.agent,
            "model": self.model,
            "noise": self.noise,
            "trials": len(self.records),
            "errors": self.errors,
            "judge_errors": self.judge_errors,
            "judge_tokens": self.judge_tokens,
            "judge_cost": self.judge_cost,
            "estimated_calls": self.estimated_calls,
            **{metric: mean.value for metric, mean in means.items()},
            "scored": {metric: mean.scored for metric, mean in means.items()},
            "bounds": {metric: list(mean.bounds) for metric, mean in means.items() if mean.bounds},
        }


def in_order(records: Iterable[TrialRecord]) -> list[TrialRecord]:
    levels = {"normal": 0, "low": 1, "medium": 2, "high": 3}
    return sorted(
        records,
        key=lambda r: (r.agent_label, r.model or "", levels.get(r.noise, 4), r.task, r.repeat),
    )


def configurations(records: Iterable[TrialRecord]) -> list[Configuration]:
    groups = defaultdict(list)
    for record in in_order(records):
        groups[record.agent_label, record.model, record.noise].append(record)
    return [Configuration(*key, members) for key, members in groups.items()]


def summarise(records: Sequence[TrialRecord], not_run: int) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "not_run": not_run,
        "trials": [record.to_json() for record in in_order(records)],
        "configs": [configuration.to_json() for configuration in configurations(records)],
    }
