"""What the cells of a block show, worked out a column at a time."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.artifacts.excel.packed_block import PackedBlock
from pytest_agentbench.artifacts.excel.source import Block, Strip
from pytest_agentbench.artifacts.workbook import Value, address, plain


class _Column(NamedTuple):
    """Each has an entry for every row, which is None where the row has nothing of the kind."""

    values: Sequence[Value]
    bare: Sequence[str | None]
    shown: Sequence[str | None] | None = None
    signed: Sequence[str | None] | None = None


def signed(bare: str, shown: str) -> str:
    """Elsewhere, brackets round a small number or a share may be an aside. Here they are not."""
    return shown.replace("(", "-").replace(")", "") if bare.startswith("-") else shown


@functools.lru_cache(16)
def _one_by_one(format: NumberFormat) -> Callable[[float], tuple[Value, str, str, str | None]]:
    @functools.lru_cache(4096)
    def show(number: float) -> tuple[Value, str, str, str | None]:
        value, text = format.show(int(number) if number.is_integer() else number)
        return value, (bare := plain(value)), text, signed(bare, text) if text else None

    return show


def _column(stored: Sequence[Any], format: NumberFormat | None) -> _Column:
    if not isinstance(stored, array):
        return _Column(stored, stored if type(stored[0]) is str else list(map(plain, stored)))
    shown = format.show_all(stored) if format else None
    if format and not shown:
        return _Column(*zip(*map(_one_by_one(format), stored), strict=True))
    is_whole = all(map(float.is_integer, stored))
    text = ("%d " if is_whole else "%.15g ") * len(stored) % tuple(stored)
    is_plain = "e" not in text and "-0 " not in text
    return _Column(stored, text.split() if is_plain else list(map(plain, stored)), shown, shown)


def _lines(columns: Sequence[Sequence[Any]], between: str = "\t") -> list[str]:
    """A row with nothing in it has no line."""
    try:
        return list(map(between.join, zip(*columns, strict=True)))
    except TypeError:
        rows = ([one for one in row if one is not None] for row in zip(*columns, strict=True))
        return [between.join(row) for row in rows if row]


class BlockText:
    """``formats`` has the number format of each style, or None for one that changes nothing."""

    def __init__(self, block: Block, formats: Sequence[NumberFormat | None]) -> None:
        self._block = block
        self._strips = [strip for strip in block.strips if strip.values]
        self._columns = [self._spread(one, formats[one.style]) for one in self._strips]

    def _spread(self, strip: Strip, format: NumberFormat | None) -> _Column:
        size, column = len(self._block.rows), _column(strip.values, format)
        return _Column(*cast(Any, [one and strip.spread(one, size) for one in column]))

    def lines(self) -> tuple[list[str], list[str], list[str]]:
        """With formats, without, and where numbers are sought."""
        columns = self._columns
        bare = _lines([one.bare for one in columns])
        if not (formatted := [one.signed for one in columns if one.signed]):
            return bare, bare, bare
        shown = _lines([one.shown or one.bare for one in columns])
        return shown, bare, _lines([*(one.bare for one in columns), *formatted])

    def outline(self) -> list[str]:
        numbers, entries = list(map(str, self._block.rows)), []
        for strip, column in zip(self._strips, self._columns, strict=True):
            letters = address(0, strip.column)[:-1]
            cells = zip(numbers, column.shown or column.bare, strict=True)
            entries.append([None if one is None else f"{letters}{n}: {one}" for n, one in cells])
        return _lines(entries, " | ")

    def packed(self) -> PackedBlock:
        pairs = zip(self._strips, self._columns, strict=True)
        cells = [(strip.column, one.values, one.shown) for strip, one in pairs]
        styles = [(one.column, one.style, one.places) for one in self._block.strips]
        return PackedBlock(self._block.rows, cells, styles)
