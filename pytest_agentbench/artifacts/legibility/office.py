"""The look of the text in Word, PowerPoint and Excel files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from pytest_agentbench.artifacts.legibility.pieces import Look, is_faint
from pytest_agentbench.artifacts.office.styled_text import StyledDocument
from pytest_agentbench.artifacts.workbook import Sheet, Workbook, plain


def of_paragraphs(document: StyledDocument) -> Iterator[tuple[str, Look]]:
    for paragraph in (one for passage in document.passages for one in passage):
        is_hidden = paragraph.number in document.hidden_slides
        for text, font in paragraph.runs:
            yield (
                text,
                Look(font.font_size_pt, is_faint([font.color_rgb], paragraph.behind), is_hidden),
            )
        yield "\n", Look()
    yield document.hidden_text, Look(is_hidden=True)


def of_cells(book: Workbook) -> Iterator[tuple[str, Look]]:
    """A hidden sheet is left out, as it may well hold the workings."""
    for sheet in book.sheets:
        yield from () if sheet.hidden else _of_sheet(sheet)


def _of_sheet(sheet: Sheet) -> Iterator[tuple[str, Look]]:
    looks = sheet.looks
    # A rule that colours a cell may be what makes it legible, or hide an error on purpose.
    varied = [*(area for rule in looks.rules for area in rule.areas), *dict(looks.tables)]

    @cache
    def look(number: int, is_varied: bool, is_hidden: bool) -> Look:
        style = looks.styles[number]
        faint = is_faint([style.get("font_color_rgb")], [style.get("fill_color_rgb") or "FFFFFF"])
        is_coloured = "[" in style.get("number_format", "")
        return Look(style.get("font_size_pt"), faint and not (is_varied or is_coloured), is_hidden)

    for (row, column), cell in sheet.cells.items():
        is_hidden = row in looks.hidden_rows or column in looks.hidden_columns or not cell.shown
        found = look(looks.number(row, column), False, is_hidden)
        if found.is_faint and any(one.holds(row, column) for one in varied):
            found = look(looks.number(row, column), True, is_hidden)
        has_runs = (row, column) in looks.runs
        yield (
            f"{cell.shown or plain(cell.value)}\t",
            Look(is_hidden=is_hidden) if has_runs else found,
        )
