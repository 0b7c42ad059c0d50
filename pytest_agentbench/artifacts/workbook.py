"""A workbook's cells, with every formula computed."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from pytest_agentbench.artifacts.excel.cell_formatting import CellFormatting, Place
from pytest_agentbench.artifacts.reader import Document

Value = str | int | float | bool | datetime.datetime | datetime.time | datetime.timedelta | None


class Cell(NamedTuple):
    value: Value = None
    shown: str = ""
    """The value under its number format."""
    formula: str | None = None
    unknown: str | None = None
    """Why we could not compute the value."""


UNREAD_FORMULA = "=?"
"""Stands for a formula whose source we could not read."""

PackedRow = tuple[tuple[int, ...], list[Value], list[str | None] | None]
"""Columns, their values, and what those show where that is not the plain value."""


@dataclass(frozen=True, eq=False)
class PackedCells(Mapping[Place, Cell]):
    """Cells made on demand: millions of objects would cost more to send than to parse."""

    rows: Mapping[int, PackedRow]
    formulas: Mapping[Place, str]
    unknown: Mapping[Place, str]

    def __getitem__(self, place: Place) -> Cell:
        columns, values, shown = self.rows[place[0]]
        if place[1] not in columns:
            raise KeyError(place)
        at = columns.index(place[1])
        text = shown[at] if shown else None
        text = plain(values[at]) if text is None else text
        return Cell(values[at], text, self.formulas.get(place), self.unknown.get(place))

    def row(self, row: int) -> dict[int, Cell]:
        """The cells of a row that is there, by column."""
        columns, values, shown = self.rows[row]
        formula, unknown = self.formulas.get, self.unknown.get
        texts = shown or [None] * len(values)
        return {
            at: Cell(
                one, plain(one) if text is None else text, formula((row, at)), unknown((row, at))
            )
            for at, one, text in zip(columns, values, texts, strict=True)
        }

    def __iter__(self) -> Iterator[Place]:
        return ((row, column) for row, packed in self.rows.items() for column in packed[0])

    def __len__(self) -> int:
        return sum(len(packed[0]) for packed in self.rows.values())


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: Mapping[tuple[int, int], Cell]
    """The cells that hold something, by row and column from 1."""
    hidden: bool = False
    notes: tuple[str, ...] = ()
    """Text outside the cells: comments, shapes, charts, headers and footers."""
    charts: tuple[str, ...] = ()
    """A description of each chart."""
    looks: CellFormatting = field(default_factory=CellFormatting)

    def cell(self, row: int, column: int) -> Cell:
        return self.cells.get((row, column), Cell())


@dataclass(frozen=True)
class Workbook(Document):
    sheets: tuple[Sheet, ...] = ()
    active: int = 0

    def sheet(self, name: str) -> Sheet | None:
        """Excel takes sheet names in any letter case."""
        return next((one for one in self.sheets if one.name.casefold() == name.casefold()), None)


def plain(value: Value) -> str:
    """A value with no number format, to the 15 digits that spreadsheets keep."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = f"{value + 0.0:.15g}"
        # Spreadsheets write out a fraction as small as 1e-9.
        return f"{Decimal(text):f}" if "e-0" in text else text
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def column_number(column: int | str) -> int:
    """From 2, "2" or "B"."""
    if not isinstance(column, str) or not column.strip().isalpha():
        return int(column)
    letters = reversed(column.strip().upper())
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters))


def address(row: int, column: int) -> str:
    letters = ""
    while column > 0:
        column, rest = divmod(column - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return f"{letters}{row}"
