"""Excel workbooks, as they look once a spreadsheet program has calculated them."""

from __future__ import annotations

import functools
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.excel.cell_formatting import Place
from pytest_agentbench.artifacts.excel.formulas import compute
from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.artifacts.excel.package import load
from pytest_agentbench.artifacts.excel.source import Source, SourceSheet
from pytest_agentbench.artifacts.workbook import (
    PackedCells,
    PackedRow,
    Sheet,
    Value,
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
    return Workbook(
        format,
        "\n".join(texts.shown),
        "\n\n".join("\n".join(_outline(sheet)) for sheet in sheets),
        spellings=("\n".join(texts.bare),) if texts.bare != texts.shown else (),
        fields="\n".join(texts.fields),
        gaps=tuple(
            f"{sheet.name}!{address(*place)} ({cause})"
            for sheet, causes in zip(sheets, unknown, strict=True)
            for place, cause in causes.items()
        ),
        sheets=sheets,
        active=source.active,
    )


class _Texts:
    """The lines of the workbook's text: with formats, without, and where numbers are sought."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.bare: list[str] = []
        self.fields: list[str] = []

    def add(self, line: str, *, is_content: bool = True) -> None:
        self.shown.append(line)
        self.bare.append(line)
        if is_content:
            self.fields.append(line)

    def add_formatted(self, bare: list[str], shown: list[str | None]) -> None:
        pairs = zip(bare, shown, strict=True)
        self.shown.append("\t".join([one if text is None else text for one, text in pairs]))
        self.bare.append("\t".join(bare))
        # Elsewhere, brackets round a small number or a share may be an aside. Here they are not.
        signed = (
            text.replace("(", "-").replace(")", "") if one.startswith("-") else text
            for one, text in zip(bare, shown, strict=True)
            if text
        )
        self.fields.append("\t".join([self.bare[-1], *signed]))


def _sheet(
    source: SourceSheet,
    unknown: dict[Place, str],
    formats: Callable[[str], NumberFormat],
    texts: _Texts,
) -> Sheet:
    looks = source.looks
    codes = (style["number_format"] for style in looks.styles)
    shows = [None if code.lower() in ("general", "@") else formats(code).show for code in codes]
    # The 2 of Sheet2 is not content.
    texts.add(source.name, is_content=not source.name.startswith(("Sheet", "工作表")))
    rows: dict[int, PackedRow] = {}
    for row in sorted(source.rows):
        columns, stored = source.rows.pop(row)
        values: list[Any] = stored
        styles = looks.cells.get(row, {})
        shown: list[str | None] | None = None
        for at, value in enumerate(values):
            if type(value) is float:
                if value.is_integer() and abs(value) < 1e15:
                    value = values[at] = int(value)
            elif type(value) is not int:
                continue
            if show := shows[styles.get(columns[at], looks.default)]:
                shown = shown or [None] * len(values)
                values[at], shown[at] = show(value)
        bare = [value if type(value) is str else plain(value) for value in values]
        if shown:
            texts.add_formatted(bare, shown)
        else:
            texts.add("\t".join(bare))
        rows[row] = (columns, values, shown)
    for note in source.notes:
        texts.add(note)
    cells = PackedCells(rows, source.formulas, unknown)
    return Sheet(
        source.name, cells, source.hidden, tuple(source.notes), tuple(source.charts), looks
    )


def _outline(sheet: Sheet) -> Iterator[str]:
    cells = sheet.cells
    assert isinstance(cells, PackedCells)
    letters = functools.cache(lambda column: address(0, column)[:-1])

    def entry(row: int, column: int, value: Value, shown: str | None) -> str:
        text = f"{letters(column)}{row}: {plain(value) if shown is None else shown}"
        text += "(not computed)" * ((row, column) in cells.unknown)
        return f"{text} [{formula}]" if (formula := cells.formulas.get((row, column))) else text

    yield f"## Sheet: {sheet.name}" + " (hidden)" * sheet.hidden
    # Charts come first, so that they survive when a long outline is cut.
    yield from (f"[chart] {chart}" for chart in sheet.charts)
    size = 0
    for done, (row, (columns, values, shown)) in enumerate(cells.rows.items()):
        if size > _OUTLINE_CHARACTERS:
            yield f"[{len(cells.rows) - done:,} more rows are left out]"
            break
        entries = zip(columns, values, shown or [None] * len(values), strict=True)
        line = " | ".join([entry(row, *one) for one in entries])
        size += len(line)
        yield line
    yield from (f"[outside the cells] {note}" for note in sheet.notes)
