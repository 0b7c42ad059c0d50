"""A copy of an Office file that points to nothing outside itself, laid out for pictures."""

from __future__ import annotations

import posixpath
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from pytest_agentbench.artifacts.office.package import Package, attribute

# Macros, and whole documents inside this one, which may have links of their own.
_ACTIVE_KINDS = {"vbaProject", "oleObject", "package", "aFChunk", "connections", "queryTable"}
_LINKING_FIELD = re.compile(r"\b(INCLUDE(TEXT|PICTURE)?|IMPORT|LINK|DDE(AUTO)?|DATABASE)\b", re.I)
_LINKING_FORMULA = re.compile(r"(WEBSERVICE|DDE)\s*\(|file:", re.IGNORECASE)
# The same in OpenDocument files.
_ACTIVE_PARTS = ("scripts", "dde-links", "dde-source", "dde-connection-decls", "table-source")
_INSIDE = re.compile(r"#|data:|(Pictures/|\./Object(Replacements/Object)? )\w+(\.\w+)?/?\Z")
_MOST_ROWS = 150
_SEEN_LINKS = {"image", "aFChunk"}


def write_copy(source: Path, target: Path, format: str) -> list[str]:
    """Returns notes on what the copy lacks."""
    lost = 0
    areas: dict[str, str] = {}
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    with zipfile.ZipFile(source) as archive, zipfile.ZipFile(target, "w") as copy:
        book, sheets = _sheets(archive) if format == "xlsx" else (None, {})
        # The workbook's own part comes last, once the sheets' sizes are known.
        for name in sorted(dict.fromkeys(archive.namelist()), key=lambda one: one == book):
            try:
                with archive.open(name) as member:
                    root = etree.parse(member, parser).getroot()
            except etree.XMLSyntaxError:
                if not name.lower().endswith((".xml", ".rels", ".vml", ".svg")):
                    with archive.open(name) as member, copy.open(name, "w") as kept:
                        shutil.copyfileobj(member, kept)
                continue
            lost += _cut_relationships(root)
            _cut_inline_links(root)
            _cut_open_document_links(root)
            if name == book:
                _set_print_areas(root, areas)
            elif name in sheets:
                _fit_to_page_width(root)
                areas |= {sheets[name]: area} if (area := _first_rows(root)) else {}
            copy.writestr(name, etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
    notes = {
        f"its pictures lack {lost} linked images or inserted documents, which are not loaded": lost,
        f"its pictures show only the first {_MOST_ROWS} rows of a sheet": len(areas),
    }
    return [note for note, count in notes.items() if count]


def write_cells(source: Path, target: Path) -> None:
    """An xlsx file with what the cells of an xls file show."""
    import openpyxl
    from openpyxl.styles import Font, PatternFill

    from pytest_agentbench.artifacts.excel import xls

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for sheet in (one for one in xls.read(source).sheets if not one.hidden):
        copy = book.create_sheet(sheet.name)
        for place, cell in sheet.cells.items():
            style = sheet.looks.styles[sheet.looks.number(*place)]
            (made := copy.cell(*place, cell.shown)).data_type = "s"
            size, colour = style["font_size_pt"], style["font_color_rgb"]
            made.font = Font(style["font_name"], size, style["bold"], color=colour)
            if fill := style["fill_color_rgb"]:
                made.fill = PatternFill("solid", fill)
            width = copy.column_dimensions[made.column_letter]
            width.width = max(width.width, min(len(cell.shown) + 2, 60))
    book.save(target)


def _cut_relationships(root: Any) -> int:
    lost = 0
    for link in root.findall("{*}Relationship"):
        kind = posixpath.basename(link.get("Type", ""))
        outside = link.get("TargetMode", "Internal") != "Internal" or ":" in link.get("Target", "")
        if kind in _ACTIVE_KINDS or (outside and kind != "hyperlink"):
            root.remove(link)
            lost += kind in _SEEN_LINKS
        elif outside:
            # Any element can name a relationship's id, whatever its kind.
            link.set("Target", "about:blank")
    return lost


def _cut_inline_links(root: Any) -> None:
    for element in root.iter("{*}imagedata", "{*}fill", "{*}image", "{*}feImage", "{*}use"):
        for name, value in element.items():
            if name.endswith(("src", "href")) and not _INSIDE.match(value):
                del element.attrib[name]
    for element in root.iter("{*}fldSimple"):
        for name, value in element.items():
            element.set(name, _LINKING_FIELD.sub("", value))
    for paragraph in root.iter("{*}p"):
        codes = list(paragraph.iter("{*}instrText"))
        if _LINKING_FIELD.search("".join(code.text or "" for code in codes)):
            for code in codes:
                code.text = ""
    for formula in list(root.iter("{*}f", "{*}definedName")):
        if _LINKING_FORMULA.search(formula.text or ""):
            formula.getparent().remove(formula)


def _cut_open_document_links(root: Any) -> None:
    etree.strip_elements(root, *(f"{{*}}{one}" for one in _ACTIVE_PARTS), with_tail=False)
    for element in root.iter("{*}table-cell"):
        for name, value in element.items():
            if name.endswith("}formula") and _LINKING_FORMULA.search(value):
                del element.attrib[name]


def _sheets(archive: zipfile.ZipFile) -> tuple[str, dict[str, str]]:
    """The workbook's part, and the id of each sheet's."""
    package = Package(archive, "workbook")
    book = package.main_part()
    return book, {part: id for id, kind, part in package.related(book) if kind == "worksheet"}


def _first_rows(sheet: Any) -> str | None:
    """Otherwise a long sheet of data would crowd out all other pages. A chart may lie anywhere."""
    rows = sheet.findall("{*}sheetData/{*}row")
    if len(rows) <= _MOST_ROWS or sheet.find("{*}drawing") is not None:
        return None
    names = (cell.get("r", "Z").rstrip("0123456789") for row in rows[:_MOST_ROWS] for cell in row)
    last = max(names, key=lambda name: (len(name), name), default="Z")
    return f"$A$1:${last}${rows[_MOST_ROWS - 1].get('r', _MOST_ROWS)}"


def _set_print_areas(book: Any, areas: dict[str, str]) -> None:
    """The file's own would hide what its reader sees on the screen."""
    for area in book.findall("{*}definedNames/{*}definedName[@name='_xlnm.Print_Area']"):
        area.getparent().remove(area)
    space = f"{{{etree.QName(book).namespace}}}"
    if (names := book.find("{*}definedNames")) is None:
        book.find("{*}sheets").addnext(names := etree.Element(f"{space}definedNames"))
    for index, sheet in enumerate(book.findall("{*}sheets/{*}sheet")):
        if shown := areas.get(attribute(sheet, "id") or ""):
            options = {"name": "_xlnm.Print_Area", "localSheetId": str(index)}
            title = sheet.get("name", "").replace("'", "''")
            etree.SubElement(names, f"{space}definedName", options).text = f"'{title}'!{shown}"


def _fit_to_page_width(sheet: Any) -> None:
    """On the default paper, a chart beside its data is cut in two."""
    name = etree.QName(sheet)
    if name.localname != "worksheet":
        return
    etree.strip_elements(sheet, "{*}sheetPr", "{*}pageSetup", "{*}colBreaks", "{*}rowBreaks")
    space = f"{{{name.namespace}}}"
    sheet.insert(0, properties := etree.Element(f"{space}sheetPr"))
    etree.SubElement(properties, f"{space}pageSetUpPr", fitToPage="1")
    # Paper size 8 is A3.
    etree.SubElement(sheet, f"{space}pageSetup", paperSize="8", fitToWidth="1", fitToHeight="0")
