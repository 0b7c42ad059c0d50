"""The cells of an xlsx sheet. openpyxl's own reader takes several times as long."""

from __future__ import annotations

import bisect
import functools
import io
import re
from collections.abc import Mapping
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel

from pytest_agentbench.artifacts.excel.blocks import LAST_COLUMN, LAST_ROW, BlockReader
from pytest_agentbench.artifacts.excel.cell_formatting import Area, Place, Style
from pytest_agentbench.artifacts.excel.fragments import (
    MAIN,
    Fragments,
    Irregular,
    plain_texts,
    unescape,
)
from pytest_agentbench.artifacts.excel.number_formats import counts_from_a_date
from pytest_agentbench.artifacts.excel.source import DAYS_FROM_1900_TO_1904, SourceSheet, Stored
from pytest_agentbench.artifacts.excel.styles import PLAIN_FONT, WorkbookStyles
from pytest_agentbench.artifacts.office.package import is_on, setting
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.workbook import UNREAD_FORMULA, address

_ROW, _VALUE, _FORMULA, _INLINE, _ITEM, _TEXT, _RUN = (
    MAIN + name for name in ("row", "v", "f", "is", "si", "t", "r")
)
_PLAIN_STRING = re.compile('<si><t(?: xml:space="preserve")?>([^<]*)</t></si>')


def area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(top or 1, left or 1, bottom or LAST_ROW, right or LAST_COLUMN)


def text_of(item: Element) -> str:
    """Without the phonetic guides, which repeat the text."""
    text = item.findtext(_TEXT) or ""
    if len(item) > 1 or not text:
        runs = ((one.findtext(_TEXT), setting(one, "rPr/vertAlign")) for one in item.findall(_RUN))
        marked = (raised.marked(words or "", raised.WAYS.get(way or "")) for words, way in runs)
        text = raised.settled(text + "".join(marked))
    return unescape(text) if "_x" in text else text


class RowReader:
    def __init__(self, styles: WorkbookStyles, from_1904: bool) -> None:
        self._styles = styles
        self._strings: list[str] = []
        self._runs: dict[int, tuple[Style, ...]] = {}
        self._shifted = {
            number
            for number, style in enumerate(styles.of_cells)
            if from_1904 and counts_from_a_date(style["number_format"])
        }
        self._shared: dict[str | None, Translator] = {}
        self._columns: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._layout = functools.cache(self._new_layout)

    def read_strings(self, stream: IO[bytes]) -> None:
        self._strings, self._runs = [], {}
        self._add_strings(stream)

    def read_strings_in_pieces(self, stream: IO[bytes]) -> None:
        """Like ``read_strings``, which has the last word if this raises."""
        fragments = Fragments(stream, "sst", "si")
        for piece in fragments:
            parts = _PLAIN_STRING.split(piece)
            if any(parts[::2]):
                self._add_strings(io.BytesIO(fragments.document(piece)))
            else:
                self._strings += plain_texts(parts[1::2])
        self._add_strings(io.BytesIO(fragments.rest()))

    def _add_strings(self, stream: IO[bytes]) -> None:
        for _, item in iterparse(stream):
            if item.tag == _ITEM:
                if item.find(_RUN) is not None:
                    self._runs[len(self._strings)] = self._fonts(item)
                self._strings.append(text_of(item))
                item.clear()

    def read_sheet(self, stream: IO[bytes], sheet: SourceSheet) -> Element:
        """Store the cells, and return the rest of the sheet's XML."""
        self._shared = {}
        return self._add_rows(stream, sheet, 0)[0]

    def read_sheet_in_pieces(self, stream: IO[bytes], sheet: SourceSheet) -> Element:
        """Like ``read_sheet``, which has the last word if this raises. Plain rows become blocks."""
        self._shared, number = {}, 0
        fragments = Fragments(stream, "sheetData", "row")
        styles, is_rich = len(self._styles.of_cells), self._runs.__contains__
        blocks = BlockReader(fragments, self._strings, is_rich, styles, self._shifted)
        for piece in fragments:
            block = blocks.read(piece)
            if block and (not sheet.blocks or sheet.blocks[-1].rows[-1] < block.rows[0]):
                sheet.blocks.append(block)
                number = block.rows[-1]
            else:
                number = self._add_rows(io.BytesIO(fragments.document(piece)), sheet, number)[1]
        root = self._add_rows(io.BytesIO(fragments.rest()), sheet, number)[0]
        # A row that is given twice, or an array formula, may write into a block.
        spans = [(row, row) for row in sheet.looks.cells]
        spans += [(first[0], last[0]) for first, last in sheet.arrays.items()]
        ends = [block.rows[-1] for block in sheet.blocks]
        for top, bottom in spans:
            at = bisect.bisect_left(ends, top)
            if at < len(ends) and sheet.blocks[at].rows[0] <= bottom:
                raise Irregular
        return root

    def _add_rows(self, stream: IO[bytes], sheet: SourceSheet, number: int) -> tuple[Element, int]:
        """``number`` is that of the row before. Return the root and the last row's number."""
        for _, element in iterparse(stream):
            if element.tag == _ROW:
                number = int(float(element.get("r") or number + 1))
                if not 0 < number <= LAST_ROW:
                    raise ValueError(f"it has a row {number}")
                self._row(element, number, sheet)
                element.clear()
        for rows in element.findall(MAIN + "sheetData"):
            rows.clear()
        return element, number

    def _row(self, element: Element, row: int, sheet: SourceSheet) -> None:  # noqa: C901
        if is_on(element.get("customFormat")):
            sheet.looks.rows[row] = self._style_number(element.get("s"))
        if is_on(element.get("hidden")):
            sheet.looks.hidden_rows.add(row)
        columns: list[int] = []
        values: list[Stored] = []
        styled = []
        column = 0
        for cell in element:
            name, kind, style = cell.get("r"), cell.get("t"), cell.get("s")
            column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
            styled.append((column, style))
            text = cell.findtext(_VALUE)
            value: Stored
            if text and (kind is None or kind == "n"):
                value = int(text) if text.isdigit() and len(text) < 300 else float(text)
                if self._shifted and int(style or 0) in self._shifted and value >= 1:
                    value += DAYS_FROM_1900_TO_1904
            elif text and kind == "s":
                value = self._strings[int(text)]
                if self._runs and int(text) in self._runs:
                    sheet.looks.runs[row, column] = self._runs[int(text)]
            else:
                value = self._rarer_value(cell, text, (row, column), sheet)
            if (formula := cell.find(_FORMULA)) is not None:
                sheet.formulas[row, column] = self._formula(formula, (row, column), sheet)
                if value is not None:
                    sheet.saved[row, column], value = value, None
            elif value is None:
                continue
            columns.append(column)
            values.append(value)
        layout = self._layout(tuple(styled))
        if row in sheet.looks.cells or columns != sorted(columns):
            layout = {**sheet.looks.cells.get(row, {}), **layout}
            for column, value in zip(columns, values, strict=True):
                sheet.put((row, column), value)
        elif columns:
            key = tuple(columns)
            sheet.rows[row] = (self._columns.setdefault(key, key), values)
        sheet.looks.cells[row] = layout

    def _new_layout(self, styled: tuple[tuple[int, str | None], ...]) -> Mapping[int, int]:
        if any(column > LAST_COLUMN for column, _ in styled):
            raise ValueError("it has a column past XFD")
        return {column: self._style_number(style) for column, style in styled}

    def _style_number(self, style: str | None) -> int:
        if not 0 <= (number := int(style or 0)) < len(self._styles.of_cells):
            raise ValueError(f"it uses style {number}, which it does not define")
        return number

    def _rarer_value(
        self, cell: Element, text: str | None, place: Place, sheet: SourceSheet
    ) -> Stored:
        kind = cell.get("t")
        if kind == "inlineStr" and (item := cell.find(_INLINE)) is not None:
            if item.find(_RUN) is not None:
                sheet.looks.runs[place] = self._fonts(item)
            return text_of(item)
        if not text:
            return None
        if kind == "b":
            return is_on(text)
        if kind == "d":
            return float(to_excel(from_ISO8601(text)))  # type: ignore[no-untyped-call]
        if kind == "e":
            sheet.errors.add(place)
        return unescape(text)

    def _fonts(self, item: Element) -> tuple[Style, ...]:
        runs = (run for run in item.findall(_RUN) if (run.findtext(_TEXT) or "").strip())
        fonts = (run.find(MAIN + "rPr") for run in runs)
        own = ({} if one is None else {**PLAIN_FONT, **self._styles.font(one)} for one in fonts)
        return tuple(own) or ({},)

    def _formula(self, element: Element, place: Place, sheet: SourceSheet) -> str:
        kind, formula = element.get("t"), "=" + (element.text or "")
        if kind == "shared" and element.text:
            self._shared[element.get("si")] = Translator(formula, address(*place))
        elif kind == "shared":
            first = self._shared.get(element.get("si"))
            return str(first.translate_formula(address(*place))) if first else UNREAD_FORMULA
        elif kind in ("array", "dataTable") and (span := element.get("ref")):
            sheet.arrays[place] = area(span)[2:]
        return "=TABLE()" if kind == "dataTable" else formula
