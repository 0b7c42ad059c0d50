"""Editing Excel workbooks."""

from __future__ import annotations

import datetime
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import groupby
from pathlib import Path

from openpyxl.utils.datetime import to_excel

from pytest_agentbench.artifacts.office.package import Package, attribute
from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.text.markup import Element
from pytest_agentbench.artifacts.workbook import Cell, Sheet, Workbook, address, plain
from pytest_agentbench.authoring.mutation.content import Content, Row, Slot, Table, Text
from pytest_agentbench.authoring.mutation.formats.documents import INVISIBLE
from pytest_agentbench.authoring.mutation.formats.xml import Parts, child

_MOST_ROWS = 2000


def xlsx(path: Path, book: Document) -> Content:
    assert isinstance(book, Workbook)
    parts = Parts(path)
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, "workbook")
        links = list(package.related(main := package.main_part()))
    targets = {id: part for id, _, part in links}
    named = {one.get("name"): attribute(one, "id") or "" for one in parts[main].iter("{*}sheet")}
    sheets = [(one, parts[targets[named[one.name]]]) for one in book.sheets if not one.hidden]
    styles = [parts[part] for _, kind, part in links if kind == "styles"]
    prose: list[Text] = []
    tables = [table for one in sheets for table in _tables(*one, prose)]

    def whiten() -> None:
        for font in (one for root in styles for one in root.iterfind("{*}fonts/*")):
            child(font, "sz", val="4")
            child(font, "color", 1).attrib.clear()
            child(font, "color", rgb="FFFFFFFF")

    def hide() -> None:
        for row in (one for _, root in sheets for one in root.iter("{*}row")):
            row.set("hidden", "1")

    def freeze() -> bool:
        formulas = [one for each in sheets for one in _cells(*each) if one[1].formula]
        for element, cell in formulas:
            _store(element, plain(cell.value), as_formula=False)
        return bool(formulas)

    def regroup() -> bool:
        codes = [one for root in styles for one in root.iterfind("{*}numFmts/*")]
        grouped = [one for one in codes if "#,##0" in one.get("formatCode")]
        for one in grouped:
            one.set("formatCode", one.get("formatCode").replace("#,##0", "0"))
        built_in = [one for root in styles for one in root.iterfind("{*}cellXfs/*[@numFmtId='4']")]
        for one in built_in:
            one.set("numFmtId", "2")
        return bool(grouped or built_in)

    own = {
        INVISIBLE: whiten,
        ("hidden", "every row is hidden"): hide,
        ("formulas-frozen", "each formula is replaced by its value"): freeze,
        ("number-format", "its numbers show no commas"): regroup,
    }
    lost = {
        f"all on the sheet {one.name}": partial(_clear, root) for one, root in sheets if one.cells
    }
    return Content(parts.save, prose, tables, lost if len(lost) > 1 else {}, own)


def _cells(sheet: Sheet, root: Element) -> Iterator[tuple[Element, Cell]]:
    cells = {address(*place): sheet.cells[place] for place in sheet.cells if place[0] < _MOST_ROWS}
    return ((one, cells[one.get("r")]) for one in root.iter("{*}c") if one.get("r") in cells)


def _tables(sheet: Sheet, root: Element, prose: list[Text]) -> Iterator[Table]:
    """Each run of rows with several cells is a table. A cell by itself is added to the prose."""
    rows: dict[Element, dict[str, Text]] = {}
    for element, cell in _cells(sheet, root):
        column = element.get("r").rstrip("0123456789")
        rows.setdefault(element.getparent(), {})[column] = Text([_slot(element, cell)])
    prose += [text for cells in rows.values() if len(cells) == 1 for text in cells.values()]
    wide = [row for row, cells in rows.items() if len(cells) > 1]
    for _, run in groupby(enumerate(wide), lambda one: int(one[1].get("r")) - one[0]):
        block = [row for _, row in run]
        columns = sorted({one for row in block for one in rows[row]}, key=lambda c: (len(c), c))
        grid = [[rows[row].get(one, Text([])) for one in columns] for row in block]
        # A row can move only where no formula counts on its place.
        is_plain = root.find(".//{*}f") is None and block[-1].getnext() is None
        found = [
            Row(cells, partial(_clear, row), partial(_repeat, row, block[-1]) if is_plain else None)
            for row, cells in zip(block, grid, strict=True)
        ]
        reorder = partial(_exchange, *block[1:3]) if is_plain and block[2:] else None
        yield Table(f"the sheet {sheet.name}", grid[0], found[1:], reorder)


def _slot(element: Element, cell: Cell) -> Slot:
    value = cell.value
    held = [plain(round(value, 4) if isinstance(value, float) else value)]
    is_text = isinstance(cell.value, str)

    def put(text: str) -> None:
        held[0] = text
        _store(element, text, as_formula=bool(cell.formula), as_text=is_text)

    return Slot(lambda: held[0], put)


def _store(element: Element, text: str, *, as_formula: bool, as_text: bool = False) -> None:
    """A formula stays one, so that no check finds the change by that alone."""
    for kind in () if as_text else (datetime.datetime, datetime.time):
        with suppress(ValueError):
            is_moment = re.search(r"\d[-:]\d", text)
            text = str(to_excel(kind.fromisoformat(text))) if is_moment else text  # type: ignore[no-untyped-call]
    is_number = not as_text and re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", text)
    old = element.find("{*}f")
    element[:] = []
    element.attrib.pop("t", None)
    if as_formula and old is not None and old.text and text:
        value = text if is_number else '"{}"'.format(text.replace('"', '""'))
        old.text = f"IF(ISERROR({old.text}),{value},{value})"
        element.append(old)
    elif is_number:
        child(element, "v").text = text
    elif text:
        element.set("t", "inlineStr")
        child(child(element, "is"), "t").text = text


def _clear(holder: Element) -> None:
    for cell in holder.iter("{*}c"):
        _store(cell, "", as_formula=False)


def _number(row: Element, number: str) -> None:
    for one in (row, *row):
        one.set("r", re.sub(r"\d+", number, one.get("r")))


def _repeat(row: Element, last: Element) -> None:
    last.addnext(again := deepcopy(row))
    _number(again, str(int(last.get("r")) + 1))
    for extent in last.getroottree().iterfind("{*}dimension"):
        extent.set("ref", re.sub(r"\d+$", again.get("r"), extent.get("ref")))


def _exchange(first: Element, second: Element) -> None:
    numbers = second.get("r"), first.get("r")
    second.addnext(first)
    _number(first, numbers[0])
    _number(second, numbers[1])


def xls(path: Path, book: Document) -> Content:
    """Only its numbers are edited, in their bytes, as no library that is kept up writes xls."""
    data = bytearray(path.read_bytes())

    def number(at: int, size: int) -> Slot:
        def get() -> str:
            if size == 8:
                return plain(struct.unpack_from("<d", data, at)[0])
            (packed,) = struct.unpack_from("<i", data, at)
            whole = struct.unpack("<d", struct.pack("<ii", 0, packed & ~3))[0]
            return plain((packed >> 2 if packed & 2 else whole) / (100 if packed & 1 else 1))

        def put(text: str) -> None:
            with suppress(ValueError):
                exact = struct.pack("<d", float(text or 0))
                data[at : at + size] = exact if size == 8 else bytes([exact[4] & ~3]) + exact[5:]

        return Slot(get, put)

    records = re.finditer(rb"(\x03\x02\x0e\x00|\x7e\x02\x0a\x00|\xbd\x00(.)\x00).{6}", data, re.S)
    places = [
        (one.end() + 6 * index, 8 if one[1][0] == 3 else 4)
        for one in records
        for index in range((one[2][0] - 6) // 6 if one[2] else 1)
    ]
    cells = [Text([number(*one)]) for one in places if sum(one) <= len(data)]
    return Content(lambda: bytes(data), tables=[Table("its numbers", cells, ())])
