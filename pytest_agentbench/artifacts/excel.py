"""Excel workbooks, as they look once a spreadsheet program has calculated them."""

from __future__ import annotations

import warnings
import zipfile
from pathlib import Path

from pytest_agentbench.artifacts.excel_formats import NumberFormats
from pytest_agentbench.artifacts.excel_formulas import compute
from pytest_agentbench.artifacts.excel_source import Source, SourceSheet, load
from pytest_agentbench.artifacts.office import Package, attribute, drawing_lines
from pytest_agentbench.artifacts.reader import Unsupported
from pytest_agentbench.artifacts.workbook import Cell, Sheet, Workbook, address, plain


def read(path: Path) -> Workbook:
    with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
        package = Package(archive, "Excel workbook")
        main = package.main_part()
        if main.endswith(".bin") or "purl.oclc.org" in package.xml(main).tag:
            raise Unsupported("there is no reader for binary or Strict Open XML workbooks")
        source = load(path)
        unknown = compute(source, path)
        if unknown and _was_calculated(package, main):
            _use_saved_values(source, load(path, saved_values=True), unknown)
        parts = {link: part for link, _, part in package.related(main)}
        sheet_parts = {
            one.get("name"): parts.get(attribute(one, "id") or "")
            for one in package.xml(main).iterfind("{*}sheets/{*}sheet")
        }
        formats = NumberFormats()
        sheets = tuple(
            Sheet(
                one.name,
                _cells(one, index, unknown, formats),
                one.hidden,
                (*one.margins, *_notes(package, sheet_parts.get(one.name))),
            )
            for index, one in enumerate(source.sheets)
        )
    text = "\n".join(_text(sheet, formatted=True) for sheet in sheets)
    bare = "\n".join(_text(sheet, formatted=False) for sheet in sheets)
    return Workbook(
        "xlsx",
        text,
        "\n\n".join(map(_outline, sheets)),
        spellings=(bare,) if bare != text else (),
        fields=_without_titles(sheets),
        gaps=tuple(
            f"{sheets[index].name}!{address(row, column)} ({cause})"
            for (index, row, column), cause in unknown.items()
        ),
        sheets=sheets,
        active=source.active,
    )


def _was_calculated(package: Package, main: str) -> bool:
    """Libraries that cannot calculate save a placeholder, and ask to be calculated on opening."""
    settings = package.xml(main).find("{*}calcPr")
    return attribute(settings, "fullCalcOnLoad") not in ("1", "true")


def _use_saved_values(
    source: Source, saved: Source, unknown: dict[tuple[int, int, int], str]
) -> None:
    for index, row, column in list(unknown):
        value = saved.sheets[index].values.get((row, column))
        if value is not None:
            source.sheets[index].values[row, column] = value
            del unknown[index, row, column]


def _cells(
    sheet: SourceSheet, index: int, unknown: dict[tuple[int, int, int], str], formats: NumberFormats
) -> dict[tuple[int, int], Cell]:
    cells = {}
    for place in sorted(sheet.values):
        formula = sheet.formulas.get(place)
        if unknown and (cause := unknown.get((index, *place))):
            cells[place] = Cell(None, "", formula, cause)
        else:
            value, shown = formats.apply(sheet.values[place], sheet.formats.get(place))
            cells[place] = Cell(value, shown, formula)
    return cells


def _notes(package: Package, part: str | None) -> list[str]:
    notes = []
    for _, kind, target in package.related(part) if part else ():
        if kind == "comments":
            for comment in package.xml(target).iterfind(".//{*}comment"):
                notes.append("".join(run.text or "" for run in comment.iterfind(".//{*}t")))
        elif kind == "drawing":
            charts = [name for _, inner, name in package.related(target) if inner == "chart"]
            for name in (target, *charts):
                root = package.xml(name)
                # A chart's saved copy of its cells may be stale, and the cells are read anyway.
                for reference in (*root.findall(".//{*}numRef"), *root.findall(".//{*}strRef")):
                    reference.clear()
                notes += drawing_lines(root)
    return notes


def _rows(sheet: Sheet) -> list[list[tuple[tuple[int, int], Cell]]]:
    rows: dict[int, list[tuple[tuple[int, int], Cell]]] = {}
    for entry in sheet.cells.items():
        rows.setdefault(entry[0][0], []).append(entry)
    return list(rows.values())


def _text(sheet: Sheet, *, formatted: bool) -> str:
    lines = (
        "\t".join(cell.shown if formatted else plain(cell.value) for _, cell in row)
        for row in _rows(sheet)
    )
    return "\n".join((sheet.name, *lines, *sheet.notes))


def _without_titles(sheets: tuple[Sheet, ...]) -> str:
    """Where numbers are sought: the 2 of Sheet2 is not content."""
    values = {
        text: None
        for sheet in sheets
        for cell in sheet.cells.values()
        for text in (cell.shown, plain(cell.value))
    }
    names = (sheet.name for sheet in sheets if not sheet.name.startswith(("Sheet", "工作表")))
    return "\n".join((*names, *values, *(note for sheet in sheets for note in sheet.notes)))


def _outline(sheet: Sheet) -> str:
    def entry(place: tuple[int, int], cell: Cell) -> str:
        shown = "(not computed)" if cell.unknown else cell.shown
        return f"{address(*place)}: {shown}" + (f" [{cell.formula}]" if cell.formula else "")

    title = f"## Sheet: {sheet.name}" + " (hidden)" * sheet.hidden
    rows = (" | ".join(entry(*one) for one in row) for row in _rows(sheet))
    return "\n".join((title, *rows, *(f"[outside the cells] {note}" for note in sheet.notes)))
