"""Measure how often the gate fires on simulated agents, for docs/concepts/comparing.md."""

from __future__ import annotations

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import starmap
from statistics import fmean

from pytest_agentbench.report.table import Table
from pytest_agentbench.results.comparison import Comparison, compare
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.sequential import is_clearly_worse, will_not_be_worse

# A trial's score, given its task's mean.
Draw = Callable[[random.Random, float], float]


def normal(chance: random.Random, mean: float) -> float:
    return min(1.0, max(0.0, chance.gauss(mean, 0.2)))


def pass_or_fail(chance: random.Random, mean: float) -> float:
    return float(chance.random() < mean)


def rare_crash(chance: random.Random, mean: float) -> float:
    return 0.0 if chance.random() < 0.1 else mean


@dataclass(frozen=True)
class Scenario:
    """``drop`` lowers the first configuration alone."""

    tasks: int
    repeats: tuple[int, int] = (3, 3)
    configurations: int = 1
    draw: Draw = normal
    drop: float = 0.0

    def comparisons(self, count: int) -> Iterator[Comparison]:
        return starmap(compare, self._runs(count))

    def _runs(self, count: int) -> Iterator[tuple[list[TrialRecord], list[TrialRecord]]]:
        for seed in range(count):
            chance = random.Random(seed)
            means = [chance.uniform(0.3, 0.8) for _ in range(self.tasks)]
            baseline = self._run(chance, means, self.repeats[0], 0.0)
            yield baseline, self._run(chance, means, self.repeats[1], self.drop)

    def in_rounds(self, count: int) -> Iterator[tuple[bool, bool, int]]:
        """Whether all the repeats fire, whether auto does on the same trials, and its rounds."""
        most = self.repeats[1]
        for baseline, run in self._runs(count):
            fixed = compare(baseline, run).regressed
            for last in range(1, most):
                so_far = compare(baseline, [one for one in run if one.repeat < last])
                if is_clearly_worse(so_far, most) or will_not_be_worse(so_far, most):
                    yield fixed, so_far.regressed, last
                    break
            else:
                yield fixed, fixed, most

    def _run(
        self, chance: random.Random, means: list[float], repeats: int, drop: float
    ) -> list[TrialRecord]:
        return [
            _trial(agent, task, repeat, self.draw(chance, mean - (0 if agent else drop)))
            for agent in range(self.configurations)
            for task, mean in enumerate(means)
            for repeat in range(repeats)
        ]


def _trial(agent: int, task: int, repeat: int, score: float) -> TrialRecord:
    return TrialRecord(
        task=f"task{task}",
        agent=f"agent{agent}",
        model=None,
        noise="normal",
        repeat=repeat,
        path="",
        status="finished",
        partial=score,
        judge=score,
        final=score,
    )


SCENARIOS = [
    Scenario(200),
    Scenario(200, drop=0.05),
    Scenario(200, drop=0.03),
    Scenario(20, configurations=8),
    Scenario(8, (1, 1)),
    Scenario(10, draw=pass_or_fail),
    Scenario(20, (5, 1), draw=rare_crash),
    Scenario(10, drop=0.16),
]

# For each kind of suite: unchanged, a drop that five repeats often miss, and a clear one.
IN_ROUNDS = [
    Scenario(tasks, (5, 5), draw=draw, drop=drop)
    for tasks, draw, drops in (
        (20, normal, (0.0, 0.07, 0.2)),
        (20, pass_or_fail, (0.0, 0.17, 0.4)),
        (20, rare_crash, (0.0, 0.07, 0.2)),
    )
    for drop in drops
]


def rounds_table(count: int) -> Table:
    rows = [["Scores", "Tasks", "Drop", "Five repeats fired", "auto fired", "Mean rounds"]]
    for one in IN_ROUNDS:
        fixed, auto, rounds = map(fmean, zip(*one.in_rounds(count), strict=True))
        given = one.draw.__name__, one.tasks, one.drop
        rows.append([*map(str, given), f"{fixed:.1%}", f"{auto:.1%}", f"{rounds:.2f}"])
    return Table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=500, help="comparisons per row")
    parser.add_argument("--auto", action="store_true", help="for --bench-repeats=auto")
    options = parser.parse_args()
    count = options.count
    if options.auto:
        print(*rounds_table(count).markdown(), sep="\n")
        return
    rows = [["Scores", "Tasks", "Repeats", "Configurations", "Drop", "Fired", "Detectable"]]
    for one in SCENARIOS:
        found = [(c.regressed, c.pairs[0].detectable_drop) for c in one.comparisons(count)]
        drops = [drop for _, drop in found if drop]
        repeats = " and ".join(map(str, one.repeats))
        given = one.draw.__name__, one.tasks, repeats, one.configurations, one.drop
        rate = fmean(fired for fired, _ in found)
        rows.append([*map(str, given), f"{rate:.1%}", f"{fmean(drops):.3f}" if drops else "-"])
    print(*Table(rows).markdown(), sep="\n")


if __name__ == "__main__":
    main()
