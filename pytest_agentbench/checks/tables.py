"""The rows of a CSV file, a workbook or JSON, with values in a form that compares."""

from __future__ import annotations

import csv
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.mapped import Mapped
from pytest_agentbench.artifacts.reader import ReaderError
from pytest_agentbench.artifacts.text.data import (
    has_decimal_commas,
    packed_csv_rows,
    with_decimal_point,
)
from pytest_agentbench.artifacts.workbook import Cell, PackedCells, Sheet, Workbook, plain
from pytest_agentbench.checks.numbers import whole_number
from pytest_agentbench.checks.trial import Trial

Row = Mapping[Any, Any]
"""The filled cells of a row, by column."""
Grid = Sequence[Row]
Entry = str | Decimal

_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T](\d\d?):(\d\d)(:\d\d)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})( \d\d?:\d\d(?::\d\d)?)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(:\d\d)?")
_CODE = re.compile(r"0[0-9]+")


def grids(trial: Trial, file: str, sheet: str | None = None) -> list[Grid]:
    """The tables that a file may mean, the likeliest first."""
    document = trial.document(file)
    if isinstance(document, Workbook):
        if sheet is None:
            active = document.sheets[document.active]
            others = (one for one in document.sheets if one is not active and not one.hidden)
            return [sheet_rows(one) for one in (active, *others)]
        if found := document.sheet(sheet):
            return [sheet_rows(found)]
        names = ", ".join(repr(one.name) for one in document.sheets)
        raise trial.unreadable(file, f"it has no sheet {sheet!r}, only {names}")
    if document.format in ("json", "jsonl"):
        value = trial.json(file)
        inner = value.values() if isinstance(value, dict) else ()
        return [*map(json_rows, filter(is_records, inner)), json_rows(value)]
    if document.format in ("csv", "text"):
        rows = _csv_rows(trial, file)
        if has_decimal_commas(document.text, rows):
            pointed = Mapped(lambda row: _filled(list(map(with_decimal_point, row))), rows)
            # The plain reading comes second, for a table that means 1.040 as a code or a decimal.
            return [pointed, Mapped(_filled, rows)]
        return [Mapped(_filled, rows)]
    raise trial.unreadable(file, f"it is {document.format}, not CSV, JSON or a workbook")


def _csv_rows(trial: Trial, file: str) -> Sequence[list[str]]:
    try:
        return packed_csv_rows(trial.text(file, "csv"), Path(file).suffix, empty=False)
    except csv.Error as error:
        raise trial.unreadable(file, f"it is not valid CSV ({error})") from None


def sheet_rows(sheet: Sheet) -> Grid:
    cells = sheet.cells
    if not isinstance(cells, PackedCells):
        rows: dict[int, dict[int, Cell]] = defaultdict(dict)
        for (row, column), cell in cells.items():
            rows[row][column] = cell
        return list(filter(None, (_filled_cells(rows[row]) for row in sorted(rows))))
    doubtful = {row for (row, _), cause in cells.unknown.items() if cause}
    filled = [
        row
        for row, (_, values, _) in cells.rows.items()
        if row in doubtful or values.count(None) + values.count("") < len(values)
    ]
    return Mapped(lambda row: _filled_cells(cells.row(row)), sorted(filled))


def _filled_cells(row: Mapping[int, Cell]) -> Row:
    return {at: cell for at, cell in row.items() if cell.unknown or cell.value not in (None, "")}


def is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def json_rows(value: object) -> Grid:
    """From one object, a list of objects, or a list of lists under a header."""
    items: list[Any] = value if isinstance(value, list) else [value]
    if not is_records(items):
        return [_filled(item if isinstance(item, list) else [item]) for item in items]
    records = [dict(_flattened(item, "")) for item in items]
    return [{name: name for record in records for name in record}, *records]


def _flattened(record: Row, prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and len(prefix) < 200:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _filled(row: list[Any]) -> Row:
    return {column: value for column, value in enumerate(row) if value not in (None, "")}


def text_of(value: Any) -> str:
    if isinstance(value, Cell):
        value = value.value
    if type(value) is str:
        return " ".join(value.split())
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return " ".join(plain(value).split())


def heading(value: object) -> str:
    return unicodedata.normalize("NFKC", text_of(value)).casefold().replace(" ", "")


def entry(value: object, *, ignore_case: bool = False) -> Entry:
    if isinstance(value, Cell) and value.unknown:
        raise ReaderError(f"the formula {value.formula} has no known value, as {value.unknown}")
    text = text_of(value)
    if not _CODE.fullmatch(text) and (number := whole_number(text)) is not None:
        # Digits past a spreadsheet's 15 are the noise of binary fractions, unless in an integer.
        return number if number == number.to_integral_value() else Decimal(f"{number:.15g}")
    text = _year_first(unicodedata.normalize("NFKC", text))
    if date := _DATE.fullmatch(text):
        year, month, day, hour, minute, second = date.groups()
        clock = f" {hour or 0:0>2}:{minute or '00'}{second or ':00'}"
        return f"{year}-{month:0>2}-{day:0>2}{clock}".removesuffix(" 00:00:00")
    if time := _CLOCK.fullmatch(text):
        return f"{time[1]:0>2}:{time[2]}{time[3] or ':00'}"
    return text.casefold() if ignore_case or text.lower() in ("true", "false") else text


def _year_first(text: str) -> str:
    """01/02/2024 may be either of two days, and so stays text."""
    if date := _YEAR_LAST.fullmatch(text):
        month, day = sorted((int(date[1]), int(date[2])))
        if month <= 12 and (day > 12 or day == month):
            return f"{date[3]}-{month}-{day}{date[4] or ''}"
    return text


def with_dates_settled(grid: Grid) -> Grid:
    """A column's dates are all read as those that allow one reading. Dots put the day first."""
    days: dict[Any, set[int]] = defaultdict(set)
    dotted = set()
    for row in grid:
        for column, value in row.items():
            if date := _YEAR_LAST.fullmatch(text_of(value)):
                days[column].update(place for place in (1, 2) if int(date[place]) > 12)
                if "." in date[0]:
                    dotted.add(column)
    known = {
        at: one or {1} for at, one in days.items() if len(one) == 1 or (not one and at in dotted)
    }

    def settled(row: Row) -> Row:
        changed = dict(row)
        for column in known.keys() & row.keys():
            if date := _YEAR_LAST.fullmatch(text_of(row[column])):
                day, month = (date[1], date[2]) if known[column] == {1} else (date[2], date[1])
                changed[column] = f"{date[3]}-{month}-{day}{date[4] or ''}"
        return changed

    return Mapped(settled, grid) if known else grid
