"""The rows of a CSV file, a workbook or JSON, with values in a form that compares."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from pytest_agentbench.artifacts.reader import ReaderError
from pytest_agentbench.artifacts.text.data import has_decimal_commas, with_decimal_point
from pytest_agentbench.artifacts.workbook import Cell, Sheet, Workbook, plain
from pytest_agentbench.checks.numbers import whole_number
from pytest_agentbench.checks.trial import Trial

Row = Mapping[Any, Any]
"""The filled cells of a row, by column."""
Grid = list[Row]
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
        rows = trial.csv(file)
        if has_decimal_commas(document.text, rows):
            # The plain reading comes second, for a table that means 1.040 as a code or a decimal.
            return [
                [_filled(list(map(with_decimal_point, row))) for row in rows],
                [*map(_filled, rows)],
            ]
        return [[_filled(row) for row in rows]]
    raise trial.unreadable(file, f"it is {document.format}, not CSV, JSON or a workbook")


def sheet_rows(sheet: Sheet) -> Grid:
    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    for (row, column), cell in sheet.cells.items():
        if cell.unknown or cell.value not in (None, ""):
            rows[row][column] = cell
    return [rows[row] for row in sorted(rows)]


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
    columns = defaultdict(list)
    for number, row in enumerate(grid):
        for column, value in row.items():
            if date := _YEAR_LAST.fullmatch(text_of(value)):
                columns[column].append((number, date))
    settled = list(grid)
    for column, dates in columns.items():
        days = {place for _, date in dates for place in (1, 2) if int(date[place]) > 12}
        days = days or {1 for _, date in dates if "." in date[0]}
        for number, date in dates if len(days) == 1 else ():
            day, month = (date[1], date[2]) if days == {1} else (date[2], date[1])
            settled[number] = {**settled[number], column: f"{date[3]}-{month}-{day}{date[4] or ''}"}
    return settled
