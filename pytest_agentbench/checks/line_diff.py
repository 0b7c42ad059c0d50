"""The smallest difference between two sequences, at a bounded cost.

difflib takes quadratic time or worse on repeated lines, and its result is not the smallest.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

Line = TypeVar("Line", bound=Hashable)

STEPS = 3_000_000


def changed(old: Sequence[Line], new: Sequence[Line]) -> tuple[list[Line], list[Line]] | None:
    """The lines removed and those added, or None if finding them would pass the limit."""
    shared = set(old) & set(new)
    left, right = ([line for line in side if line in shared] for side in (old, new))
    start = _run(left, right, 0, 0)
    end = _run(left[start:][::-1], right[start:][::-1], 0, 0)
    middles = left[start : len(left) - end], right[start : len(right) - end]
    counts = Counter(middles[1])
    few_repeats = sum(counts[line] for line in middles[0]) <= STEPS
    kept = _by_matches(*middles) if few_repeats else _by_edits(*middles)
    if kept is None:
        return None
    common = left[:start] + kept + left[len(left) - end :]
    return _without(old, common), _without(new, common)


def changed_in_number(old: Sequence[Line], new: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """For when ``changed`` gives up: the lines that there are fewer of, and more of.

    Every difference holds these. If lines only moved, they are those at the places that differ.
    """
    before, after = Counter(old), Counter(new)
    if before != after:
        return list((before - after).elements()), list((after - before).elements())
    moved = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
    return [pair[0] for pair in moved], [pair[1] for pair in moved]


def _run(left: list[Line], right: list[Line], x: int, y: int) -> int:
    """How many lines agree from these places on."""
    count, most = 0, min(len(left) - x, len(right) - y)
    while count < most and left[x + count] == right[y + count]:
        count += 1
    return count


def _by_matches(left: list[Line], right: list[Line]) -> list[Line]:
    """Hunt and Szymanski's longest common subsequence: quick when few lines repeat."""
    places = defaultdict(list)
    for place in reversed(range(len(right))):
        places[right[place]].append(place)
    ends: list[int] = []
    chains: list[Any] = [None]
    for line in left:
        for place in places[line]:
            length = bisect_left(ends, place)
            ends[length : length + 1] = [place]
            chains[length + 1 : length + 2] = [(chains[length], place, 1)]
    return _unchain(chains[-1], right)


def _by_edits(left: list[Line], right: list[Line]) -> list[Line] | None:
    """Myers's: quick when few lines changed."""
    reach: dict[int, tuple[int, Any]] = {1: (0, None)}
    steps = edits = 0
    while steps <= STEPS + len(left):
        for diagonal in range(-edits, edits + 1, 2):
            x, chain = reach.get(diagonal + 1, (-1, None))
            if diagonal > -edits and reach[diagonal - 1][0] >= x:
                x, chain = reach[diagonal - 1][0] + 1, reach[diagonal - 1][1]
            if count := _run(left, right, x, x - diagonal):
                x, chain = x + count, (chain, x, count)
            if x >= len(left) and x - diagonal >= len(right):
                return _unchain(chain, left)
            reach[diagonal] = x, chain
            steps += count + 1
        edits += 1
    return None


def _unchain(chain: Any, lines: list[Line]) -> list[Line]:
    runs = []
    while chain:
        chain, start, count = chain
        runs.append(lines[start : start + count])
    return [line for run in reversed(runs) for line in run]


def _without(lines: Sequence[Line], common: list[Line]) -> list[Line]:
    rest, taken = [], 0
    for line in lines:
        if taken < len(common) and line == common[taken]:
            taken += 1
        else:
            rest.append(line)
    return rest
