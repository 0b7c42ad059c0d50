"""Pairing expected rows with found ones, one to one, in any order and within tolerances."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import product
from operator import le, sub, truediv

from pytest_agentbench.checks.tables import Entry

Record = tuple[Entry, ...]
_Key = tuple[Entry | None, ...]
"""A row, with None for each number that has a tolerance."""
_Point = tuple[tuple[Decimal, ...], int]
"""The numbers of a row that have a tolerance, and its index."""

_Cells = dict[tuple[int, ...], dict[tuple[Decimal, ...], list[int]]]
"""The indexes of the rows with the same numbers, by those numbers and their cell."""

_MOST_COLUMNS = 4
_SHARES = 251


def unpaired(
    expected: Sequence[Record], found: Iterable[Record], tolerances: Sequence[Decimal]
) -> tuple[list[Record], list[Record]]:
    """The rows of each side that are left over when as many as can be are paired."""
    if not any(tolerances):
        return _unequal(expected, found)
    rows, start = [*expected, *found], len(expected)
    is_paired = bytearray(len(rows))
    for key, indexes in _alike(rows, tolerances):
        loose = [at for at, one in enumerate(key) if one is None]
        sides: tuple[list[_Point], list[_Point]] = ([], [])
        for index in indexes:
            sides[index >= start].append((tuple([Decimal(rows[index][at]) for at in loose]), index))
        slacks = [tolerances[at] for at in loose]
        for one, other in _paired(sorted(sides[0]), sorted(sides[1]), slacks).items():
            is_paired[one] = is_paired[other] = True
    return (
        [rows[index] for index in range(start) if not is_paired[index]],
        [rows[index] for index in range(start, len(rows)) if not is_paired[index]],
    )


def _unequal(
    expected: Sequence[Record], found: Iterable[Record]
) -> tuple[list[Record], list[Record]]:
    """Of rows that are equal, the last are left over. A found row that pairs is not kept."""
    wanted, missing, extra = Counter(expected), [], []
    for row in found:
        if wanted.get(row):
            wanted[row] -= 1
        else:
            extra.append(row)
    for row in reversed(expected):
        if wanted[row]:
            wanted[row] -= 1
            missing.append(row)
    return missing[::-1], extra


def _alike(
    rows: Sequence[Record], tolerances: Sequence[Decimal]
) -> Iterator[tuple[_Key, list[int]]]:
    """The rows that differ only in numbers with a tolerance, a share at a time to save memory."""

    def key(row: Record) -> _Key:
        pairs = zip(row, tolerances, strict=True)
        return tuple([None if slack and isinstance(one, Decimal) else one for one, slack in pairs])

    shares: dict[int, array[int]] = defaultdict(lambda: array("i"))
    for index, row in enumerate(rows):
        shares[hash(key(row)) % _SHARES].append(index)
    for indexes in shares.values():
        groups = defaultdict(list)
        for index in indexes:
            groups[key(rows[index])].append(index)
        yield from groups.items()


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
