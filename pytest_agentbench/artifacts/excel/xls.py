"""Excel 97-2003 workbooks (.xls)."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xlrd
from xlrd.compdoc import CompDoc

from pytest_agentbench.artifacts.excel.cell_formatting import ANY, Area, CellFormatting, Rule, Style
from pytest_agentbench.artifacts.excel.number_formats import counts_from_a_date
from pytest_agentbench.artifacts.excel.source import DAYS_FROM_1900_TO_1904, Source, SourceSheet
from pytest_agentbench.artifacts.excel.styles import BLACK, builtin_format
from pytest_agentbench.artifacts.excel.xls_formulas import decode
from pytest_agentbench.artifacts.excel.xlsx import calculated
from pytest_agentbench.artifacts.reader import Unreadable, parsing
from pytest_agentbench.artifacts.workbook import UNREAD_FORMULA, Workbook

_WHAT = "Excel 97-2003 workbook"
_HORIZONTAL = "general left center right fill justify centerContinuous distributed"
_VERTICAL = "top center bottom justify distributed"
_FORMULA, _END, _CONDITIONAL, _ARRAY, _SHARED, _START = 0x6, 0xA, 0x1B0, 0x221, 0x4BC, 0x809
_LAST_ROW = 2**16


def read(path: Path) -> Workbook:
    content, log = path.read_bytes(), io.StringIO()
    with parsing(_WHAT):
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=log
        )
        if content.startswith(xlrd.compdoc.SIGNATURE):
            container = CompDoc(content, logfile=log)
            content = container.get_named_stream("Workbook") or container.get_named_stream("Book")
        styles = [_style(book, one) for one in book.xf_list]
    if not book.nsheets:
        raise Unreadable(f"it is not a valid {_WHAT} (it has no sheet)")
    source = Source([_sheet(book, one, styles) for one in book.sheets()], {}, 0)
    rows = (row for sheet in source.sheets for row in sheet.looks.cells.values())
    if any(number >= len(styles) for row in rows for number in row.values()):
        raise Unreadable(f"it is not a valid {_WHAT} (it uses a style that it does not define)")
    for sheet, start in zip(source.sheets, book._sh_abs_posn, strict=False):
        with parsing(_WHAT):
            _read_records(book, _records(content, start - book.base), sheet)
    for name in book.name_obj_list:
        if not name.builtin and not name.macro and name.scope >= -1:
            names = source.names if name.scope < 0 else source.sheets[name.scope].names
            names[name.name] = decode(book, name.raw_formula[: name.basic_formula_len], (1, 1))[1:]
    source.active = next((n for n, one in enumerate(book.sheets()) if one.sheet_visible), 0)
    return calculated("xls", source, path)


def _style(book: Any, style: Any) -> Style:
    def colour(index: int) -> str:
        rgb = book.colour_map.get(index)
        return bytes(rgb).hex().upper() if rgb else BLACK

    font, fill, key = book.font_list[style.font_index], style.background, style.format_key
    code = book.format_map[key].format_str if key in book.format_map else None
    return {
        "font_name": font.name,
        "font_size_pt": font.height / 20,
        "bold": font.weight >= 700,
        "italic": bool(font.italic),
        "underline": bool(font.underline_type),
        "font_color_rgb": colour(font.colour_index),
        "fill_color_rgb": colour(fill.pattern_colour_index) if fill.fill_pattern else None,
        "number_format": code if code and key != 14 else builtin_format(key),
        "horizontal_alignment": _HORIZONTAL.split()[style.alignment.hor_align],
        "vertical_alignment": _VERTICAL.split()[style.alignment.vert_align],
    }


def _sheet(book: Any, stored: Any, styles: list[Style]) -> SourceSheet:
    looks = CellFormatting(styles, default=min(15, len(styles) - 1))
    sheet = SourceSheet(stored.name, bool(stored.visibility), looks)
    for row in range(1, stored.nrows + 1):
        cells = {n: one for n, one in enumerate(stored.row(row - 1), 1) if one.ctype}
        looks.cells[row] = {column: cell.xf_index for column, cell in cells.items()}
        for column, cell in cells.items():
            value = cell.value
            if cell.ctype == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
                sheet.errors.add((row, column))
            elif cell.ctype == xlrd.XL_CELL_DATE and book.datemode and value >= 1:
                code = styles[cell.xf_index]["number_format"]
                value += DAYS_FROM_1900_TO_1904 * counts_from_a_date(code)
            if value != "":
                sheet.put((row, column), value)
    sheet.looks.hidden_rows = {at + 1 for at, one in stored.rowinfo_map.items() if one.hidden}
    sheet.looks.hidden_columns = {at + 1 for at, one in stored.colinfo_map.items() if one.hidden}
    for row, info in stored.rowinfo_map.items():
        if info.has_default_xf_index and 0 <= info.xf_index < len(styles):
            looks.rows[row + 1] = info.xf_index
    for column, info in stored.colinfo_map.items():
        if 0 <= info.xf_index < len(styles):
            looks.columns.append((Area(1, column + 1, _LAST_ROW, column + 1), info.xf_index))
    for top, bottom, left, right in stored.merged_cells:
        looks.merged.append(Area(top + 1, left + 1, bottom, right))
    sheet.notes += [note.text for note in stored.cell_note_map.values()]
    return sheet


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """A sheet's own records, for what xlrd leaves out. Charts nest within them."""
    depth = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        position += 4 + size
        depth += (kind == _START) - (kind == _END)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, stream[position - size : position]


def _read_records(book: Any, records: Iterator[tuple[int, bytes]], sheet: SourceSheet) -> None:
    codes, shared, place = {}, {}, (0, 0)
    for kind, data in records:
        if kind == _FORMULA:
            row, column = struct.unpack_from("<HH", data)
            place = (row + 1, column + 1)
            codes[place] = _code(data, 20)
        elif kind == _SHARED:
            shared[place] = _code(data, 8)
        elif kind == _ARRAY:
            _, bottom, _, right = struct.unpack_from("<HHBB", data)
            codes[place], sheet.arrays[place] = _code(data, 12), (bottom + 1, right + 1)
        elif kind == _CONDITIONAL:
            top, bottom, left, right = (n + 1 for n in struct.unpack_from("<4H", data, 4))
            unread = dict.fromkeys(("bold", "italic", "font_color_rgb", "fill_color_rgb"), ANY)
            sheet.looks.rules.append(Rule((Area(top, left, bottom, right),), unread))
    for place, code in codes.items():
        # A library that cannot calculate saves an empty text, which is not among the values.
        columns, values = sheet.rows.get(place[0], ((), []))
        if place[1] in columns:
            sheet.saved[place] = values[columns.index(place[1])]
        sheet.put(place, None)
        if len(code) == 5 and code[0] == 1:
            row, column = struct.unpack_from("<HH", code, 1)
            if (row + 1, column + 1) in sheet.arrays:
                continue
            code = shared.get((row + 1, column + 1), b"")
        is_read = book.biff_version >= 80
        sheet.formulas[place] = decode(book, code, place) if is_read else UNREAD_FORMULA


def _code(data: bytes, start: int) -> bytes:
    return data[start + 2 : start + 2 + int.from_bytes(data[start : start + 2], "little")]
