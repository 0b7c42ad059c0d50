"""Which of a run's configurations is best, and whether its lead is beyond chance."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from statistics import fmean

from pytest_agentbench.results import significance
from pytest_agentbench.results.pairing import label
from pytest_agentbench.results.summary import Configuration

LEVEL = 0.05

_Scores = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Rival:
    """A configuration against the best. ``p_value`` is two-sided."""

    configuration: str
    mean: float
    behind: float
    p_value: float
    beyond_chance: bool


@dataclass(frozen=True)
class Ranking:
    """The means are over the ``tasks`` that all have a score for. Rivals come best first."""

    metric: str
    tasks: int
    level: float
    too_few: bool
    best: str
    mean: float
    rivals: list[Rival]
    left_out: list[str]


def rankings(groups: Sequence[Configuration]) -> list[Ranking]:
    """One for each noise level, or one across the levels if nothing else differs."""
    by_noise = defaultdict(list)
    for group in groups:
        by_noise[group.noise].append(group)
    fields = [one for one in by_noise.values() if len(one) > 1] or [list(groups)]
    return list(filter(None, map(_rank, fields)))


def _rank(groups: Sequence[Configuration]) -> Ranking | None:
    metric = "partial" if any(group.not_judged for group in groups) else "final"
    everyone = {label((one.agent, one.model, one.noise)): _scores(one, metric) for one in groups}
    scored = {name: scores for name, scores in everyone.items() if scores}
    if len(scored) < 2 or not (tasks := sorted(set.intersection(*map(set, scored.values())))):
        return None
    means = {
        name: round(fmean(fmean(scores[task]) for task in tasks), 12)
        for name, scores in scored.items()
    }
    best, *others = sorted(scored, key=lambda name: -means[name])
    # The best is chosen after the fact, so every pair counts as a comparison that was made.
    level = LEVEL / comb(len(scored), 2)
    paired = {name: tuple((scored[best][t], scored[name][t]) for t in tasks) for name in others}
    p_values = {name: _two_sided(scores, level) for name, scores in paired.items()}
    return Ranking(
        metric=metric,
        tasks=len(tasks),
        level=level,
        too_few=significance.too_few(paired[others[0]], level / 2),
        best=best,
        mean=means[best],
        rivals=[
            Rival(name, means[name], round(means[best] - means[name], 12), p, p <= level)
            for name, p in p_values.items()
        ],
        left_out=[name for name in everyone if name not in scored],
    )


def _scores(group: Configuration, metric: str) -> _Scores:
    scores: _Scores = {}
    for record in group.records:
        if (value := getattr(record, metric)) is not None:
            scores[record.task] = (*scores.get(record.task, ()), value)
    return scores


# The terminal, both summaries and the report each ask.
@lru_cache(maxsize=256)
def _two_sided(scores: tuple[significance.Scores, ...], level: float) -> float:
    return min(1.0, 2 * significance.p_value(scores, level / 2))
