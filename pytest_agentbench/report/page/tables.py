"""Workbooks and CSV files as tables for the page."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

from pytest_agentbench.artifacts.text.data import csv_rows
from pytest_agentbench.artifacts.workbook import Sheet, Workbook, address
from pytest_agentbench.report.page.trials import clip

_MOST_SHEETS, _MOST_COLUMNS, _LONGEST_CELL = 12, 40, 300


def of_workbook(book: Workbook, most_rows: int) -> list[dict[str, Any]]:
    return [_of_sheet(sheet, most_rows) for sheet in book.sheets[:_MOST_SHEETS]]


def of_csv(text: str, suffix: str, most_rows: int) -> list[dict[str, Any]]:
    try:
        rows = csv_rows(text, suffix)
    except csv.Error:
        return []
    cells = [
        [{"text": clip(one, _LONGEST_CELL)} for one in row[:_MOST_COLUMNS]]
        for row in rows[:most_rows]
    ]
    return [_table("", list(enumerate(cells, 1)), len(rows))]


def _of_sheet(sheet: Sheet, most_rows: int) -> dict[str, Any]:
    def cell(row: int, column: int) -> dict[str, Any]:
        found, style = sheet.cell(row, column), sheet.looks.styles[sheet.looks.number(row, column)]
        is_number = isinstance(found.value, int | float)
        parts = {
            "text": clip("(not computed)" if found.unknown else found.shown, _LONGEST_CELL),
            "formula": found.formula and clip(found.formula, _LONGEST_CELL),
            "number": is_number,
            "bold": style.get("bold"),
            "ink": style.get("font_color_rgb"),
            "fill": style.get("fill_color_rgb"),
        }
        return {name: value for name, value in parts.items() if value}

    widths = (
        (row, max(at for _, at in places)) for row, places in groupby(sheet.cells, lambda at: at[0])
    )
    rows = [
        (row, [cell(row, column) for column in range(1, min(width, _MOST_COLUMNS) + 1)])
        for row, width in islice(widths, most_rows)
    ]
    name = sheet.name + " (hidden)" * sheet.hidden
    return _table(clip(name, 100), rows, len(rows) + sum(1 for _ in widths))


def _table(name: str, rows: Sequence[tuple[int, Sequence[object]]], total: int) -> dict[str, Any]:
    width = max((len(cells) for _, cells in rows), default=0)
    letters = [address(0, column)[:-1] for column in range(1, width + 1)]
    return {"name": name, "columns": letters, "rows": rows, "more": total - len(rows)}
