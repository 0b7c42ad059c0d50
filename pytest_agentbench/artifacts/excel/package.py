"""Finding what an xlsx package stores."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO
from xml.etree.ElementTree import Element

from openpyxl.worksheet.header_footer import HeaderFooterItem

from pytest_agentbench.artifacts.excel.blocks import LAST_COLUMN, LAST_ROW
from pytest_agentbench.artifacts.excel.cell_formatting import ANY, Area, CellFormatting, Rule
from pytest_agentbench.artifacts.excel.charts import describe_chart
from pytest_agentbench.artifacts.excel.rows import RowReader, area, text_of
from pytest_agentbench.artifacts.excel.source import Source, SourceSheet
from pytest_agentbench.artifacts.excel.styles import WorkbookStyles
from pytest_agentbench.artifacts.office.package import Package, attribute, drawing_lines, is_on
from pytest_agentbench.artifacts.reader import Unreadable, Unsupported, parsing

WHAT = "Excel workbook"


def load(archive: zipfile.ZipFile) -> Source:
    package = Package(archive, WHAT)
    main = package.main_part()
    if main.endswith(".bin") or "purl.oclc.org" in (book := package.xml(main)).tag:
        raise Unsupported("there is no reader for binary or Strict Open XML workbooks")
    by_link = {link: part for link, _, part in package.related(main)}
    members = {name.lower(): name for name in archive.namelist()}
    by_kind = {kind: part for _, kind, part in package.related(main) if part.lower() in members}

    def optional(kind: str) -> Element:
        return package.xml(by_kind[kind]) if kind in by_kind else Element(kind)

    def opened(part: str) -> IO[bytes]:
        if part.lower() not in members:
            raise Unreadable(f"it is not a valid {WHAT} ({part} is missing)")
        return archive.open(members[part.lower()])

    # Libraries that cannot calculate save a placeholder, and ask to be calculated on opening.
    placeholders = is_on(attribute(book.find("{*}calcPr"), "fullCalcOnLoad"))
    source = Source([], {}, 0)
    with parsing(WHAT):
        styles = WorkbookStyles(optional("styles"), optional("theme"))
        reader = RowReader(styles, is_on(attribute(book.find("{*}workbookPr"), "date1904")))
        if "sharedStrings" in by_kind:
            _read_strings(reader, partial(opened, by_kind["sharedStrings"]))
        for one in book.iterfind("{*}sheets/{*}sheet"):
            hidden = one.get("state", "visible") != "visible"
            sheet = SourceSheet(one.attrib["name"], hidden, CellFormatting(styles.of_cells))
            if link := attribute(one, "id"):
                sheet, root = _read_sheet(reader, partial(opened, by_link[link]), sheet)
                _layout(root, sheet, styles)
                _attachments(package, by_link[link], sheet)
            source.sheets.append(sheet)
            if placeholders:
                sheet.saved.clear()
        for one in book.iterfind("{*}definedNames/*"):
            scope = one.get("localSheetId")
            names = source.names if scope is None else _local_names(source, int(scope))
            if not one.attrib["name"].startswith("_xlnm."):
                names[one.attrib["name"]] = one.text or ""
        active = int(attribute(book.find("{*}bookViews/*"), "activeTab") or 0)
    if not source.sheets or not all(sheet.name for sheet in source.sheets):
        cause = "a sheet has no name" if source.sheets else "it has no sheet"
        raise Unreadable(f"it is not a valid {WHAT} ({cause})")
    source.active = active if 0 <= active < len(source.sheets) else 0
    return source


def _read_strings(reader: RowReader, opened: Callable[[], IO[bytes]]) -> None:
    with suppress(Exception), opened() as stream:
        reader.read_strings_in_pieces(stream)
        return
    with opened() as stream:
        reader.read_strings(stream)


def _read_sheet(
    reader: RowReader, opened: Callable[[], IO[bytes]], empty: SourceSheet
) -> tuple[SourceSheet, Element]:
    """Only the parser of the whole part may call it corrupt, so any trouble is left to that."""
    with suppress(Exception), opened() as stream:
        sheet = SourceSheet(empty.name, empty.hidden, CellFormatting(empty.looks.styles))
        return sheet, reader.read_sheet_in_pieces(stream, sheet)
    sheet = empty
    with opened() as stream:
        return sheet, reader.read_sheet(stream, sheet)


def _local_names(source: Source, index: int) -> dict[str, str]:
    return source.sheets[index].names if index < len(source.sheets) else {}


def _layout(root: Element, sheet: SourceSheet, styles: WorkbookStyles) -> None:
    looks = sheet.looks
    for one in root.iterfind("{*}cols/*"):
        span = Area(1, int(one.attrib["min"]), LAST_ROW, int(one.attrib["max"]))
        if (number := int(one.get("style", 0))) < len(looks.styles):
            looks.columns.append((span, number))
        if is_on(one.get("hidden")):
            looks.hidden_columns.update(range(span.left, min(span.right, LAST_COLUMN) + 1))
    looks.merged += [area(one.attrib["ref"]) for one in root.iterfind("{*}mergeCells/*")]
    for group in root.iterfind("{*}conditionalFormatting"):
        areas = tuple(map(area, group.get("sqref", "").split()))
        looks.rules += [_rule(one, areas, styles) for one in group.iterfind("{*}cfRule")]
    for one in root.iterfind("{*}headerFooter/*"):
        if one.text and (item := HeaderFooterItem.from_tree(one)):  # type: ignore[arg-type]
            sheet.notes += [part.text for part in (item.left, item.center, item.right) if part.text]


def _rule(rule: Element, areas: tuple[Area, ...], styles: WorkbookStyles) -> Rule:
    style = dict(enumerate(styles.of_rules)).get(int(rule.get("dxfId", -1)), {})
    if rule.get("type") == "colorScale":
        style = {"fill_color_rgb": ANY}
    try:
        bounds = tuple(float(one.text or "") for one in rule.iterfind("{*}formula"))
    except ValueError:
        bounds = ()
    comparison = rule.get("operator", "") if rule.get("type") == "cellIs" else ""
    priority, stops = int(rule.get("priority", 0)), is_on(rule.get("stopIfTrue"))
    return Rule(areas, style, priority, comparison, bounds, stops)


def _attachments(package: Package, part: str, sheet: SourceSheet) -> None:
    for _, kind, target in package.related(part):
        if kind == "comments":
            sheet.notes += map(text_of, package.xml(target).iterfind(".//{*}comment/{*}text"))
        elif kind == "table":
            table = package.xml(target)
            if attribute(table.find("{*}tableStyleInfo"), "name"):
                whole = area(table.attrib["ref"])
                sheet.looks.tables.append((whole, ("fill_color_rgb",)))
                if table.get("headerRowCount") != "0":
                    header = whole._replace(bottom=whole.top)
                    sheet.looks.tables.append((header, ("bold", "font_color_rgb")))
        elif kind == "drawing":
            sheet.notes += drawing_lines(package.xml(target))
            for _, inner, name in package.related(target):
                if inner in ("chart", "chartEx"):
                    _chart(package.xml(name), sheet)


def _chart(root: Element, sheet: SourceSheet) -> None:
    sheet.charts.append(describe_chart(root))
    # A chart's saved copy of its cells may be stale, and the cells are read anyway.
    for reference in (*root.findall(".//{*}numRef"), *root.findall(".//{*}strRef")):
        reference.clear()
    sheet.notes += drawing_lines(root)
