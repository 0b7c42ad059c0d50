"""Excel workbooks, as they look once a spreadsheet program has calculated them."""

from __future__ import annotations

import functools
import operator
import warnings
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from pytest_agentbench.artifacts.excel.block_text import BlockText, signed
from pytest_agentbench.artifacts.excel.cell_formatting import Place
from pytest_agentbench.artifacts.excel.formulas import compute
from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.artifacts.excel.package import load
from pytest_agentbench.artifacts.excel.packed_block import BlockRows
from pytest_agentbench.artifacts.excel.source import Source, SourceSheet
from pytest_agentbench.artifacts.workbook import (
    PackedCells,
    PackedRow,
    Sheet,
    Workbook,
    address,
    plain,
)

# Per sheet, and far more than a judge is sent.
_OUTLINE_CHARACTERS = 2_000_000


def read(path: Path) -> Workbook:
    with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
        return calculated("xlsx", load(archive), path)


def calculated(format: str, source: Source, path: Path) -> Workbook:
    """This uses up the source."""
    unknown: list[dict[Place, str]] = [{} for _ in source.sheets]
    for (index, row, column), cause in compute(source, path).items():
        saved = source.sheets[index].saved.get((row, column))
        source.sheets[index].put((row, column), saved)
        if saved is None:
            unknown[index][row, column] = cause
    texts, formats = _Texts(), functools.cache(NumberFormat)
    sheets = tuple(
        _sheet(one, causes, formats, texts)
        for one, causes in zip(source.sheets, unknown, strict=True)
    )
    has_formats = texts.bare != texts.shown
    return Workbook(
        format,
        _used_up(texts.shown),
        "\n\n".join(texts.outlines),
        spellings=(_used_up(texts.bare),) if has_formats else (),
        fields=_used_up(texts.fields),
        gaps=tuple(
            f"{sheet.name}!{address(*place)} ({cause})"
            for sheet, causes in zip(sheets, unknown, strict=True)
            for place, cause in causes.items()
        ),
        sheets=sheets,
        active=source.active,
    )


def _used_up(lines: list[str]) -> str:
    """Joined, and let go of at once, so that no two texts are held twice."""
    text = "\n".join(lines)
    lines.clear()
    return text


class _Texts:
    """The lines of the workbook's text: with formats, without, and where numbers are sought."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.bare: list[str] = []
        self.fields: list[str] = []
        self.outlines: list[str] = []

    def add(self, line: str, *, is_content: bool = True) -> None:
        self.shown.append(line)
        self.bare.append(line)
        if is_content:
            self.fields.append(line)

    def add_formatted(self, bare: list[str], shown: list[str | None]) -> None:
        pairs = zip(bare, shown, strict=True)
        self.shown.append("\t".join([one if text is None else text for one, text in pairs]))
        self.bare.append("\t".join(bare))
        texts = (signed(one, text) for one, text in zip(bare, shown, strict=True) if text)
        self.fields.append("\t".join([self.bare[-1], *texts]))

    def add_lines(self, shown: list[str], bare: list[str], fields: list[str]) -> None:
        if bare:
            self.bare.append(text := "\n".join(bare))
            self.shown.append(text if shown is bare else "\n".join(shown))
            self.fields.append(text if fields is bare else "\n".join(fields))


class _Outline:
    """A sheet as a judge is sent it."""

    def __init__(self, source: SourceSheet, unknown: dict[Place, str]) -> None:
        self._source, self._unknown = source, unknown
        self._letters = functools.cache(lambda column: address(0, column)[:-1])
        self._lines: list[str] = []
        self._size = self._left_out = 0

    def add_row(self, row: int, packed: PackedRow) -> None:
        if self._size > _OUTLINE_CHARACTERS:
            self._left_out += 1
            return
        columns, values, shown = packed
        entries = []
        for column, value, text in zip(columns, values, shown or [None] * len(values), strict=True):
            entry = f"{self._letters(column)}{row}: {plain(value) if text is None else text}"
            entry += "(not computed)" * ((row, column) in self._unknown)
            formula = self._source.formulas.get((row, column))
            entries.append(f"{entry} [{formula}]" if formula else entry)
        self._lines.append(" | ".join(entries))
        self._size += len(self._lines[-1])

    def add_block(self, block: BlockText, rows: int) -> None:
        for line in block.outline() if self._size <= _OUTLINE_CHARACTERS else ():
            if self._size <= _OUTLINE_CHARACTERS:
                self._lines.append(line)
                self._size += len(line)
                rows -= 1
        self._left_out += rows

    def text(self) -> str:
        source = self._source
        lines = (
            f"## Sheet: {source.name}" + " (hidden)" * source.hidden,
            # Charts come first, so that they survive when a long outline is cut.
            *(f"[chart] {chart}" for chart in source.charts),
            *self._lines,
            *([f"[{self._left_out:,} more rows are left out]"] if self._left_out else ()),
            *(f"[outside the cells] {note}" for note in source.notes),
        )
        return "\n".join(lines)


def _sheet(
    source: SourceSheet,
    unknown: dict[Place, str],
    formats: Callable[[str], NumberFormat],
    texts: _Texts,
) -> Sheet:
    looks, outline = source.looks, _Outline(source, unknown)
    codes = (style["number_format"] for style in looks.styles)
    of_styles = [None if code.lower() in ("general", "@") else formats(code) for code in codes]
    # The 2 of Sheet2 is not content.
    texts.add(source.name, is_content=not source.name.startswith(("Sheet", "工作表")))
    loose: dict[int, PackedRow] = {}
    blocks, packed = {block.rows[0]: block for block in source.blocks}, []
    source.blocks.clear()
    for row in sorted([*source.rows, *blocks]):
        if row in blocks:
            block = BlockText(blocks.pop(row), of_styles)
            texts.add_lines(*(lines := block.lines()))
            outline.add_block(block, len(lines[0]))
            packed.append(block.packed())
        else:
            loose[row] = _row(source, row, of_styles, texts)
            outline.add_row(row, loose[row])
    for note in source.notes:
        texts.add(note)
    texts.outlines.append(outline.text())
    rows: Mapping[int, PackedRow] = loose
    if packed:
        rows = BlockRows(loose, packed, operator.attrgetter("cells"))
        layouts = BlockRows(looks.cells, packed, operator.attrgetter("layouts"))
        looks.cells = cast(dict[int, Mapping[int, int]], layouts)  # It is only read from here on.
    cells = PackedCells(rows, source.formulas, unknown)
    return Sheet(
        source.name, cells, source.hidden, tuple(source.notes), tuple(source.charts), looks
    )


def _row(
    source: SourceSheet, row: int, formats: list[NumberFormat | None], texts: _Texts
) -> PackedRow:
    columns, stored = source.rows.pop(row)
    values: list[Any] = stored
    styles = source.looks.cells.get(row, {})
    shown: list[str | None] | None = None
    for at, value in enumerate(values):
        if type(value) is float:
            if value.is_integer() and abs(value) < 1e15:
                value = values[at] = int(value)
        elif type(value) is not int:
            continue
        if format := formats[styles.get(columns[at], source.looks.default)]:
            shown = shown or [None] * len(values)
            values[at], shown[at] = format.show(value)
    bare = [value if type(value) is str else plain(value) for value in values]
    if shown:
        texts.add_formatted(bare, shown)
    else:
        texts.add("\t".join(bare))
    return columns, values, shown
