"""What a workbook's file stores, before anything is calculated."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

from pytest_agentbench.artifacts.excel.cell_formatting import CellFormatting, Place

Stored = str | int | float | bool | None

DAYS_FROM_1900_TO_1904 = 1462


class Strip(NamedTuple):
    """The cells of a block that share a column, a style and a type."""

    column: int
    style: int
    places: Sequence[int] | None
    """Which of the block's rows have such a cell, or None if all do."""
    values: Sequence[Any]
    """Numbers are an array of floats. Cells that have only a style have no values."""

    def spread(self, entries: Sequence[Any], size: int) -> Sequence[Any]:
        """From an entry for each cell, one for each of the block's rows."""
        if self.places is None:
            return entries
        return list(map(dict(zip(self.places, entries, strict=True)).get, range(size)))


class Block(NamedTuple):
    """Rows in order, with no formula, error or rich text. The strips are in order of column."""

    rows: Sequence[int]
    strips: list[Strip]

    def cells(self) -> Iterator[tuple[int, int, Stored]]:
        """The row, column and value of each that holds something."""
        for column, _, places, values in self.strips:
            rows = self.rows if places is None else [self.rows[at] for at in places]
            yield from zip(rows, itertools.repeat(column), values)


@dataclass
class SourceSheet:
    name: str
    hidden: bool
    looks: CellFormatting
    rows: dict[int, tuple[tuple[int, ...], list[Stored]]] = field(default_factory=dict)
    """The columns that hold something, in order, and their values."""
    blocks: list[Block] = field(default_factory=list)
    """More rows, in order. No row of ``rows`` or ``looks.cells`` lies within a block."""
    formulas: dict[Place, str] = field(default_factory=dict)
    saved: dict[Place, Stored] = field(default_factory=dict)
    """The results that a spreadsheet program saved with the formulas."""
    arrays: dict[Place, Place] = field(default_factory=dict)
    """The first and last cell that each array formula fills."""
    errors: set[Place] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    charts: list[str] = field(default_factory=list)

    def put(self, place: Place, value: Stored) -> None:
        row, column = place
        columns, values = self.rows.get(row) or ((), [])
        at = bisect.bisect_left(columns, column)
        if at < len(columns) and columns[at] == column:
            values[at] = value
        else:
            values.insert(at, value)
            self.rows[row] = ((*columns[:at], column, *columns[at:]), values)


@dataclass
class Source:
    sheets: list[SourceSheet]
    names: dict[str, str]
    active: int


def tokens(formula: str) -> list[Any]:
    try:
        return list(Tokenizer(formula).items)
    except (TokenizerError, IndexError):
        return []
