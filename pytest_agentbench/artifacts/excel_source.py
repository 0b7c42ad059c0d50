"""What a workbook's file stores, before anything is calculated."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from pytest_agentbench.artifacts.reader import Unreadable, parsing

Place = tuple[int, int]
Stored = str | int | float | bool | None

_WHAT = "Excel workbook"
_DAYS_FROM_1900_TO_1904 = 1462
_MARGINS = [f"{page}{end}" for page in ("odd", "even", "first") for end in ("Header", "Footer")]
# Date formats that East Asian editions of Excel build in, and openpyxl does not know.
_ASIAN_DATES = {*range(27, 32), 36, *range(50, 55), 57, 58}


@dataclass
class SourceSheet:
    name: str
    hidden: bool
    values: dict[Place, Stored] = field(default_factory=dict)
    formats: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    arrays: dict[Place, Place] = field(default_factory=dict)
    """The first and last cell that each array formula fills."""
    errors: set[Place] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    margins: list[str] = field(default_factory=list)


@dataclass
class Source:
    sheets: list[SourceSheet]
    names: dict[str, str]
    active: int


def load(path: Path, *, saved_values: bool = False) -> Source:
    with path.open("rb") as file:
        with parsing(_WHAT):
            book: Any = openpyxl.load_workbook(file, read_only=True, keep_links=False)
        sheets = [_sheet(book, name, saved_values) for name in book.sheetnames]
    if not sheets:
        raise Unreadable(f"it is not a valid {_WHAT} (it has no sheet)")
    active = book.sheetnames.index(book.active.title) if book.active else 0
    return Source(sheets, _names(book), active)


def _names(owner: Any) -> dict[str, str]:
    return {name: one.attr_text or "" for name, one in owner.defined_names.items()}


def _sheet(book: Any, name: str, saved_values: bool) -> SourceSheet:
    stored = book[name]
    sheet = SourceSheet(name, stored.sheet_state != "visible")
    if stored not in book.worksheets:
        return sheet
    sheet.names = _names(stored)
    formats: dict[int, str | None] = {}
    # openpyxl's own rows believe the size that a sheet claims, and pad every gap with cells.
    with parsing(_WHAT):
        stream = stored._get_source()
        parser: Any = WorkSheetParser(stream, stored._shared_strings, data_only=saved_values)
        rows = parser.parse()
    with stream:
        while True:
            with parsing(_WHAT):
                _, row = next(rows, (0, None))
                for cell in row or ():
                    if cell["style_id"] not in formats:
                        formats[cell["style_id"]] = _number_format(ReadOnlyCell(stored, **cell))
            if row is None:
                break
            for cell in row:
                _store(sheet, cell, formats[cell["style_id"]], book.epoch == MAC_EPOCH)
    if margins := getattr(parser, "HeaderFooter", None):
        items = (getattr(margins, one) for one in _MARGINS)
        parts = (part for item in items for part in (item.left, item.center, item.right))
        sheet.margins += [part.text for part in parts if part.text]
    return sheet


def _number_format(cell: Any) -> str | None:
    if cell.style_array.numFmtId in _ASIAN_DATES:
        return 'yyyy"年"m"月"d"日"'
    return None if cell.number_format in ("General", "@") else str(cell.number_format)


def _store(sheet: SourceSheet, cell: dict[str, Any], format: str | None, from_1904: bool) -> None:
    place, value, kind = (cell["row"], cell["column"]), cell["value"], cell["data_type"]
    if value is None:
        return
    if format:
        sheet.formats[place] = format
    if kind == "f":
        if span := getattr(value, "ref", None):
            with parsing(_WHAT):
                _, _, right, bottom = range_boundaries(span)
            sheet.arrays[place] = (bottom or place[0], right or place[1])
        formula = value if isinstance(value, str) else getattr(value, "text", "=TABLE()")
        sheet.formulas[place], value = formula, None
    elif kind == "e":
        sheet.errors.add(place)
    elif isinstance(value, str):
        value = unescape(value) if "_x" in value else value
    elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        value = to_excel(value)  # type: ignore[no-untyped-call]
    elif from_1904 and format and is_date_format(format) and value >= 1:
        value += _DAYS_FROM_1900_TO_1904
    sheet.values[place] = value
