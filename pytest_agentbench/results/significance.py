"""A one-sided permutation test that is paired by task.

If two agents are the same, it is chance which of a task's trials fell to which run. Dealing them
out again gives the distribution of the mean drop, whatever the scores' shape and the repeats.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import ceil, comb, log, sqrt
from operator import add
from statistics import NormalDist, fmean, stdev

# One task's scores in the baseline, and in the current run.
Scores = tuple[Sequence[float], Sequence[float]]

POWER = 0.8

_UNITS = 10**12  # Drops are summed as whole numbers, so that ties stay ties.
_MOST_EXACT_STEPS = 20_000
_MOST_LISTED_DEALS = 1_000
_ENOUGH_AS_BAD = 100
_BATCH = 200


def p_value(tasks: Sequence[Scores], level: float) -> float:
    """The chance of such a drop between identical agents. It is most precise near ``level``."""
    varied = [(before, after) for before, after in tasks if len({*before, *after}) > 1]
    # Each drop is rounded by at most half a unit, on both sides of the comparison.
    seen = sum(_drop([*before, *after], len(after), sum(after)) for before, after in varied)
    seen -= len(varied)
    deals = [_deals(task) for task in varied]
    exact = _count(deals, seen)
    return _sample(varied, deals, seen, level) if exact is None else exact


def too_few(tasks: Sequence[Scores], level: float) -> bool:
    """Whether even the worst possible scores could not be told from chance."""
    return sum(map(_evidence, tasks)) < -log(level)


def detectable_drop(tasks: Sequence[Scores], level: float) -> float | None:
    """About the smallest mean drop that is found with ``POWER``. None if no possible one is."""
    if len(tasks) < 2 or too_few(tasks, level):
        return None
    drops = [fmean(before) - fmean(after) for before, after in tasks]
    spread = stdev(drops) / sqrt(len(tasks))
    by_noise = spread * sum(_t_quantile(p, len(tasks) - 1) for p in (1 - level, POWER))
    # Steady scores have no spread, but enough tasks must still fail to rule out chance.
    baseline = fmean(fmean(before) for before, _ in tasks)
    must_fail = ceil(-log(level) / fmean(map(_evidence, tasks)))
    drop = max(by_noise, baseline * must_fail / len(tasks))
    return drop if 0 < drop <= baseline else None


def _evidence(task: Scores) -> float:
    before, after = task
    return log(comb(len(before) + len(after), len(after)))


def _t_quantile(p: float, freedom: int) -> float:
    """Student's t, by the first terms of its Cornish-Fisher expansion."""
    z = NormalDist().inv_cdf(p)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _drop(pool: Sequence[float], dealt: int, dealt_sum: float) -> int:
    return round(_UNITS * ((sum(pool) - dealt_sum) / (len(pool) - dealt) - dealt_sum / dealt))


def _deals(task: Scores) -> list[int] | None:
    """The task's drop under every way to deal out its trials, unless there are too many."""
    pool, dealt = [*task[0], *task[1]], len(task[1])
    if comb(len(pool), dealt) > _MOST_LISTED_DEALS:
        return None
    return [_drop(pool, dealt, sum(hand)) for hand in combinations(pool, dealt)]


def _count(deals: Sequence[list[int] | None], seen: int) -> float | None:
    """The exact p-value, where that is quick."""
    ways, steps = {0: 1}, 0
    for drops in deals:
        if drops is None:
            return None
        counts = Counter(drops)
        if (steps := steps + len(ways) * len(counts)) > _MOST_EXACT_STEPS:
            return None
        following: dict[int, int] = defaultdict(int)
        for total, so_far in ways.items():
            for drop, count in counts.items():
                following[total + drop] += so_far * count
        ways = following
    return sum(count for total, count in ways.items() if total >= seen) / sum(ways.values())


def _sample(
    tasks: Sequence[Scores], deals: Sequence[list[int] | None], seen: int, level: float
) -> float:
    """Random deals, until the answer is clear either way (after Besag and Clifford)."""
    chance = random.Random(repr(tasks))
    as_bad = drawn = 0
    while drawn < 2 * _ENOUGH_AS_BAD / level:
        totals = [0] * _BATCH
        for task, drops in zip(tasks, deals, strict=True):
            batch = chance.choices(drops, k=_BATCH) if drops else _shuffled(task, chance)
            totals = list(map(add, totals, batch))
        for total in totals:
            drawn += 1
            as_bad += total >= seen
            if as_bad == _ENOUGH_AS_BAD:
                return as_bad / drawn
        if (as_bad + 1) / (drawn + 1) < level / 10:
            break
    return (as_bad + 1) / (drawn + 1)


def _shuffled(task: Scores, chance: random.Random) -> list[int]:
    pool, dealt = [*task[0], *task[1]], len(task[1])
    return [_drop(pool, dealt, sum(chance.sample(pool, dealt))) for _ in range(_BATCH)]
