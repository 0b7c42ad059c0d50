"""What can be said of one configuration beyond its means. The unit is the task."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from math import comb, sqrt
from statistics import fmean

from pytest_agentbench.results.summary import Configuration

_Z_SQUARED = 1.959963984540054**2


def interval(group: Configuration, metric: str) -> tuple[float, float] | None:
    """A 95% score interval for the mean over tasks. On zeros and ones it is Wilson's."""
    values = list(_task_means(group, metric).values())
    if len(values) < 2:
        return None
    mean = fmean(values)
    variance = fmean((value - mean) ** 2 for value in values)
    low = mean - _reach(mean, variance, len(values))
    high = mean + _reach(1 - mean, variance, len(values))
    return max(0.0, round(low, 12)), min(1.0, round(high, 12))


def pass_at_k(group: Configuration, k: int) -> float | None:
    """The chance that at least one of k trials completes a task."""
    return _of_k_trials(group, k, lambda n, passed: 1 - comb(n - passed, k) / comb(n, k))


def pass_all_k(group: Configuration, k: int) -> float | None:
    """The chance that all of k trials complete a task, known as pass^k."""
    return _of_k_trials(group, k, lambda n, passed: comb(passed, k) / comb(n, k))


def paired_drop(normal: Configuration, noisy: Configuration, metric: str) -> float | None:
    """How much lower ``noisy`` scores, on the tasks that both have a score for."""
    before, after = _task_means(normal, metric), _task_means(noisy, metric)
    drops = [before[task] - after[task] for task in before if task in after]
    return round(fmean(drops), 12) + 0.0 if drops else None


def _reach(room: float, variance: float, tasks: int) -> float:
    """How far the true mean may lie towards an end of the scale that is ``room`` away.

    Unseen tasks are put at that end until the mixture's own standard error no longer explains
    the gap. So equal scores still get a width, which the sample's variance would not give them.
    """
    a = tasks + _Z_SQUARED
    b = _Z_SQUARED * (variance - room**2)
    if room <= 0:
        return 0.0
    return (sqrt(b**2 + 4 * a * _Z_SQUARED * variance * room**2) - b) / (2 * a * room)


def _of_k_trials(group: Configuration, k: int, chance: Callable[[int, int], float]) -> float | None:
    """Tasks with fewer than k scored trials have no unbiased estimate, and are left out."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    tasks = [trials for trials in _by_task(group, "complete").values() if len(trials) >= k]
    chances = [chance(len(trials), int(sum(trials))) for trials in tasks]
    return round(fmean(chances), 12) if chances else None


def _task_means(group: Configuration, metric: str) -> dict[str, float]:
    if group.mean(metric).value is None:
        return {}
    return {task: fmean(values) for task, values in _by_task(group, metric).items()}


def _by_task(group: Configuration, metric: str) -> dict[str, list[float]]:
    values = defaultdict(list)
    for record in group.records:
        if (value := getattr(record, metric)) is not None:
            values[record.task].append(float(value))
    return values
