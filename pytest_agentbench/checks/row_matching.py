"""Pairing expected rows with found ones, one to one, in any order and within tolerances."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product
from operator import le, sub, truediv

from pytest_agentbench.checks.tables import Entry

Record = tuple[Entry, ...]
_Point = tuple[tuple[Decimal, ...], int]
"""The numbers of a row that have a tolerance, and its index."""

_Cells = dict[tuple[int, ...], dict[tuple[Decimal, ...], list[int]]]
"""The indexes of the rows with the same numbers, by those numbers and their cell."""

_MOST_COLUMNS = 4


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
    owners: dict[int, int] = {}
    for key, (wanted, offered) in groups.items():
        slacks = [slack for one, slack in zip(key, tolerances, strict=True) if one is None]
        owners |= _paired(sorted(wanted), sorted(offered), slacks)
    paired = set(owners.values())
    return (
        [row for index, row in enumerate(expected) if index not in paired],
        [row for index, row in enumerate(found) if index not in owners],
    )


def _paired(wanted: list[_Point], offered: list[_Point], slacks: list[Decimal]) -> dict[int, int]:
    """The index of the expected row that each found one is paired with."""
    if len(slacks) > 1 and len(wanted) + len(offered) > 2:
        return _Pairing(offered, slacks).pair(wanted)
    # With one number a row, a sweep is the best there is.
    owners, place = {}, 0
    for point in wanted:
        while slacks and place < len(offered) and offered[place][0][0] < point[0][0] - slacks[0]:
            place += 1
        if place < len(offered) and _near(point, offered[place], slacks):
            owners[offered[place][1]] = point[1]
            place += 1
    return owners


class _Pairing:
    """Rows are filed in cells, by the columns that tell them apart best."""

    def __init__(self, offered: list[_Point], slacks: list[Decimal]) -> None:
        self._slacks = slacks

        def variety(column: int) -> int:
            return len({math.floor(point[0][column] / slacks[column]) for point in offered})

        self._columns = sorted(range(len(slacks)), key=variety)[-_MOST_COLUMNS:]
        self._all: _Cells = defaultdict(dict)
        for point in offered:
            self._all[self._cell(point, 0)].setdefault(point[0], []).append(point[1])
        self._owners: dict[int, _Point] = {}

    def pair(self, wanted: list[_Point]) -> dict[int, int]:
        """Each round looks at a found row once, and another follows while any was paired."""
        free, waiting = self._copy(), []
        for point in wanted:
            # The nearest is nearly always the right one, which leaves the rounds little to do.
            if near := list(self._near(point, free)):
                self._owners[min(near, key=lambda one: one[0])[1].pop()] = point
            else:
                waiting.append(point)
        while waiting:
            unseen, before = self._copy(), len(waiting)
            waiting = [point for point in waiting if not self._make_room(point, unseen)]
            if len(waiting) == before:
                break
        return {index: point[1] for index, point in self._owners.items()}

    def _make_room(self, start: _Point, unseen: _Cells) -> bool:
        """Find a free row for ``start``, moving other pairs along if that frees one."""
        reached_by: dict[int, tuple[_Point, int | None]] = {}
        queue: list[tuple[_Point, int | None]] = [(start, None)]
        for point, held in queue:
            for index in self._take_near(point, unseen):
                reached_by[index] = point, held
                if index not in self._owners:
                    free: int | None = index
                    while free is not None:
                        self._owners[free], free = reached_by[free]
                    return True
                queue.append((self._owners[index], index))
        return False

    def _take_near(self, point: _Point, cells: _Cells) -> Iterator[int]:
        """Each that is yielded has been taken out of ``cells``."""
        for _, indexes in self._near(point, cells):
            while indexes:
                yield indexes.pop()

    def _near(self, point: _Point, cells: _Cells) -> Iterator[tuple[Decimal, list[int]]]:
        """The rows within the tolerances, and how far off they are."""
        for cell in product(*zip(self._cell(point, -1), self._cell(point, 1), strict=True)):
            inside = cells.get(cell, {})
            for numbers, indexes in list(inside.items()):
                if not indexes:
                    del inside[numbers]
                elif all(map(le, gaps := [*map(abs, map(sub, point[0], numbers))], self._slacks)):
                    yield sum(map(truediv, gaps, self._slacks)), indexes

    def _cell(self, point: _Point, shift: int) -> tuple[int, ...]:
        """A cell is as wide as all that is near a point, so that lies in two at most."""
        places = ((point[0][at] / self._slacks[at] + shift) / 2 for at in self._columns)
        return tuple(map(math.floor, places))

    def _copy(self) -> _Cells:
        return {
            cell: {numbers: list(indexes) for numbers, indexes in inside.items()}
            for cell, inside in self._all.items()
        }


def _near(one: _Point, other: _Point, slacks: list[Decimal]) -> bool:
    return all(abs(a - b) <= slack for a, b, slack in zip(one[0], other[0], slacks, strict=True))
