"""Pairing expected rows with found ones, one to one, in any order and within tolerances."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from pytest_agentbench.checks.tables import Entry

Record = tuple[Entry, ...]
_Point = tuple[tuple[Decimal, ...], int]
"""The numbers of a row that have a tolerance, and its index."""

STEPS = 3_000_000


def unpaired(
    expected: Sequence[Record], found: Sequence[Record], tolerances: Sequence[Decimal]
) -> tuple[list[Record], list[Record]]:
    """The rows of each side that are left over when as many as can be are paired."""
    groups: dict[tuple[Entry | None, ...], tuple[list[_Point], list[_Point]]]
    groups = defaultdict(lambda: ([], []))
    for side, rows in enumerate((expected, found)):
        for index, row in enumerate(rows):
            key = tuple(
                None if slack and isinstance(one, Decimal) else one
                for one, slack in zip(row, tolerances, strict=True)
            )
            loose = (one for one, fixed in zip(row, key, strict=True) if fixed is None)
            groups[key][side].append((tuple(map(Decimal, loose)), index))
    pairing = _Pairing()
    for key, (wanted, offered) in groups.items():
        slacks = [slack for one, slack in zip(key, tolerances, strict=True) if one is None]
        pairing.add(sorted(wanted), sorted(offered), slacks)
    paired = {point[1] for point in pairing.owners.values()}
    return (
        [row for index, row in enumerate(expected) if index not in paired],
        [row for index, row in enumerate(found) if index not in pairing.owners],
    )


class _Pairing:
    def __init__(self) -> None:
        self.owners: dict[int, _Point] = {}
        self._steps = 0

    def add(self, wanted: list[_Point], offered: list[_Point], slacks: list[Decimal]) -> None:
        waiting, place = [], 0
        for point in wanted:
            while (
                slacks and place < len(offered) and offered[place][0][0] < point[0][0] - slacks[0]
            ):
                place += 1
            if place < len(offered) and _near(point, offered[place], slacks):
                self.owners[offered[place][1]] = point
                place += 1
            else:
                waiting.append(point)
        # That sweep is the best there is for one number a row, but not for more.
        for point in waiting if len(slacks) > 1 else ():
            self._make_room(point, offered, slacks)

    def _make_room(self, start: _Point, offered: list[_Point], slacks: list[Decimal]) -> None:
        """Find a free row for ``start``, moving other pairs along if that frees one."""
        reached_by: dict[int, tuple[_Point, int | None]] = {}
        queue: list[tuple[_Point, int | None]] = [(start, None)]
        for point, held in queue:
            low = bisect_left(offered, point[0][0] - slacks[0], key=lambda one: one[0][0])
            high = bisect_right(offered, point[0][0] + slacks[0], key=lambda one: one[0][0])
            for place in range(low, high):
                self._steps += 1
                if self._steps > STEPS:
                    raise AssertionError(f"pairing the rows passed the limit of {STEPS:,} steps")
                index = offered[place][1]
                if index in reached_by or not _near(point, offered[place], slacks):
                    continue
                reached_by[index] = point, held
                if index not in self.owners:
                    free: int | None = index
                    while free is not None:
                        self.owners[free], free = reached_by[free]
                    return
                queue.append((self.owners[index], index))


def _near(one: _Point, other: _Point, slacks: list[Decimal]) -> bool:
    return all(abs(a - b) <= slack for a, b, slack in zip(one[0], other[0], slacks, strict=True))
