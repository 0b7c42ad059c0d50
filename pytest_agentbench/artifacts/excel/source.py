"""What a workbook's file stores, before anything is calculated."""

from __future__ import annotations

import bisect
from dataclasses import dataclass, field
from typing import Any

from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

from pytest_agentbench.artifacts.excel.cell_formatting import CellFormatting, Place

Stored = str | int | float | bool | None

DAYS_FROM_1900_TO_1904 = 1462


@dataclass
class SourceSheet:
    name: str
    hidden: bool
    looks: CellFormatting
    rows: dict[int, tuple[tuple[int, ...], list[Stored]]] = field(default_factory=dict)
    """The columns that hold something, in order, and their values."""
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
