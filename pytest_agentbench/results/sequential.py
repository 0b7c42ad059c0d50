"""Whether the rounds so far settle a comparison, so that no more repeats are needed.

Only stopping at a drop adds false alarms. Those looks share ``_EARLY_LEVEL``, which with the
comparison's own level stays under 5%, whatever the scores. Stopping for want of a drop costs power.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import inf, sqrt
from statistics import NormalDist, fmean

from pytest_agentbench.results.comparison import Comparison, Pair
from pytest_agentbench.results.summary import Configuration

DEFAULT_ROUNDS = 5

_EARLY_LEVEL = 0.018
_LEAST_CHANCE = 0.075
_CLEAR_ERRORS = 3


def is_clearly_worse(comparison: Comparison, most_rounds: int) -> bool:
    """If so, the ordinary comparison of these trials finds the regression too."""
    level = _EARLY_LEVEL / (most_rounds - 1) / max(len(comparison.pairs), 1)
    return any(one.p_value is not None and one.p_value <= level for one in comparison.pairs)


def will_not_be_worse(comparison: Comparison, most_rounds: int) -> bool:
    return not comparison.problem and all(
        not one.regressed and _chance_of_a_drop(one, most_rounds) < _LEAST_CHANCE
        for one in comparison.pairs
    )


def likely_means(group: Configuration, most_rounds: int) -> tuple[float, float]:
    """The bounds between which the mean score will all but surely be after all the rounds."""
    by_task = defaultdict(list)
    for record in group.records:
        if (score := record.partial if group.not_judged else record.final) is not None:
            by_task[record.task].append(score)
    tasks = list(by_task.values())
    if not tasks or min(map(len, tasks)) < 2:
        return -inf, inf
    spread = sum(_variance(one) * max(1 / len(one) - 1 / most_rounds, 0) for one in tasks)
    mean, margin = fmean(map(fmean, tasks)), _CLEAR_ERRORS * sqrt(spread) / len(tasks)
    return mean - margin, mean + margin


def _chance_of_a_drop(pair: Pair, most_rounds: int) -> float:
    """The chance that all the rounds would show one, given these (the predictive power)."""
    drop = spread = now = at_the_end = 0.0
    for before, after in pair.scores:
        share = 1 / len(before) + 1 / len(after)
        drop += fmean(before) - fmean(after)
        spread += _variance([*before, *after]) * share
        now += share
        at_the_end += 1 / len(before) + 1 / most_rounds
    seen, known = drop / sqrt(spread) if spread > 1e-18 else 0.0, at_the_end / now
    normal = NormalDist()
    return normal.cdf((seen - normal.inv_cdf(1 - pair.level) * sqrt(known)) / sqrt(1 - known))


def _variance(scores: Sequence[float]) -> float:
    mean = fmean(scores)
    return sum((one - mean) ** 2 for one in scores) / (len(scores) - 1)
