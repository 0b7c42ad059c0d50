"""Checks on the cells of a workbook."""

from __future__ import annotations

import datetime
import re
import unicodedata
from decimal import Decimal

from pytest_agentbench.artifacts.reader import ReaderError
from pytest_agentbench.artifacts.workbook import Cell, Value, address, column_number, plain
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
    list_of,
)

# With a leading zero it is a code, such as 007, and not a number.
_NUMBER = re.compile(
    r"[-+]?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+|(?=\.[0-9]))(?:\.[0-9]+)?"
    r"(?:[eE][-+][0-9]{1,3})?"
)
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")


def excel_cell_value(trial: Trial, args: Args) -> None:
    file = args["file"]
    workbook = trial.workbook(file)
    wrong, doubts = [], []
    for match in args["matches"]:
        row, column = int(match["row"]), column_number(match["col"])
        wanted = f"{plain(match['value'])!r} in {address(row, column)}"
        sheets = workbook.sheets
        if match.get("sheet") not in (None, ""):
            named = workbook.sheet(str(match["sheet"]))
            if named is None:
                names = ", ".join(repr(one.name) for one in sheets)
                wrong.append(f"expected a sheet {match['sheet']!r}, but found {names}")
                continue
            sheets = (named,)
        cells = {sheet.name: sheet.cell(row, column) for sheet in sheets}
        if any(holds(cell, match["value"]) for cell in cells.values() if not cell.unknown):
            continue
        if causes := [cell.unknown for cell in cells.values() if cell.unknown]:
            doubts.append(f"{address(row, column)} has no known value, as {causes[0]}")
        else:
            found = ", ".join(f"{_describe(cell)} on {name!r}" for name, cell in cells.items())
            wrong.append(f"expected {wanted}, but found {found}")
    # One cell that is surely wrong settles the check, whatever the others hold.
    expect(not wrong, f"{file}: {'; '.join(wrong)}")
    if doubts:
        raise ReaderError(f"{file}: {'; '.join(doubts)}")


def holds(cell: Cell, expected: Value) -> bool:
    """Whether the cell's whole value, or the whole of what it shows, is the expected one."""
    wanted = _tidy(plain(expected))
    if isinstance(cell.value, bool) or isinstance(expected, bool):
        return wanted.upper() == _tidy(cell.shown).upper()
    if isinstance(cell.value, datetime.datetime) and (date := _DATE.fullmatch(wanted)):
        parts = tuple(int(part or 0) for part in date.groups())
        if parts == cell.value.timetuple()[:6]:
            return True
    if isinstance(cell.value, float) and _NUMBER.fullmatch(wanted):
        # Spreadsheets keep 15 digits, so a longer expected value is rounded alike.
        wanted_number = plain(float(wanted.replace(",", "")))
        if wanted_number == plain(cell.value):
            return True
    return any(_same(wanted, _tidy(text)) for text in (plain(cell.value), cell.shown))


def _same(wanted: str, found: str) -> bool:
    if _NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found):
        return Decimal(wanted.replace(",", "")) == Decimal(found.replace(",", ""))
    return wanted == found


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("−", "-").split())


def _describe(cell: Cell) -> str:
    found = repr(cell.shown[:200]) if cell.shown else "an empty cell"
    return f"{found} (from {cell.formula[:200]})" if cell.formula else found


ROW = {
    "type": ["integer", "string"],
    "minimum": 1,
    "pattern": r"^ *0*[1-9][0-9]* *$",
    "description": "a row number, from 1",
}
COLUMN = {
    **ROW,
    "pattern": r"^ *(0*[1-9][0-9]*|[A-Za-z]{1,3}) *$",
    "description": "a column number, from 1, or its letters",
}
SHEET = {"type": ["string", "integer", "null"]}
_VALUE = {"type": ["string", "number", "boolean", "null"]}
_MATCH = arguments("row", "col", "value", row=ROW, col=COLUMN, value=_VALUE, sheet=SHEET)
_MATCHES = list_of(_MATCH, at_least=1)
TYPES = {
    "excel_cell_value": CheckType(
        arguments("file", "matches", file=PATH, matches=_MATCHES, doc_type=TEXT),
        excel_cell_value,
        FILE_ALIASES,
    ),
}
