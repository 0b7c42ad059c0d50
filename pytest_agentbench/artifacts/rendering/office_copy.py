"""A copy of an Office file that points to nothing outside itself, laid out for pictures."""

from __future__ import annotations

import posixpath
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from pytest_agentbench.artifacts.office.package import Package

# Macros, and whole documents inside this one, which may have links of their own.
_ACTIVE_KINDS = {"vbaProject", "oleObject", "package", "aFChunk", "connections", "queryTable"}
_LINKING_FIELD = re.compile(r"\b(INCLUDE(TEXT|PICTURE)?|IMPORT|LINK|DDE(AUTO)?|DATABASE)\b", re.I)
_LINKING_FORMULA = re.compile(r"(WEBSERVICE|DDE)\s*\(|file:", re.IGNORECASE)
_SEEN_LINKS = {"image", "aFChunk"}


def write_copy(source: Path, target: Path, format: str) -> int:
    """Returns how many linked pictures and inserted documents the copy lacks."""
    lost = 0
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    with zipfile.ZipFile(source) as archive, zipfile.ZipFile(target, "w") as copy:
        book, drawn = _sheets_with_drawings(archive) if format == "xlsx" else (None, {})
        for name in dict.fromkeys(archive.namelist()):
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
            if name == book:
                _show_only(root, set(drawn))
            elif name in drawn.values():
                _fit_to_page_width(root)
            copy.writestr(name, etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
    return lost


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
            if name.endswith(("src", "href")) and not value.startswith(("#", "data:")):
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


def _sheets_with_drawings(archive: zipfile.ZipFile) -> tuple[str, dict[str, str]]:
    package = Package(archive, "workbook")
    book = package.main_part()
    return book, {
        id: part
        for id, _, part in package.related(book)
        if any(kind == "drawing" for _, kind, _ in package.related(part))
    }


def _show_only(book: Any, ids: set[str]) -> None:
    """Otherwise a long sheet of data would crowd out the pages that have charts."""
    sheets = book.findall("{*}sheets/{*}sheet")
    shown = [
        index
        for index, sheet in enumerate(sheets)
        if sheet.get("state", "visible") == "visible"
        and any(name.endswith("}id") and value in ids for name, value in sheet.items())
    ]
    if not shown:
        return
    for index, sheet in enumerate(sheets):
        sheet.set("state", "visible" if index in shown else "hidden")
    for view in book.iter("{*}workbookView"):
        view.set("activeTab", str(shown[0]))
    for area in book.findall("{*}definedNames/{*}definedName[@name='_xlnm.Print_Area']"):
        area.getparent().remove(area)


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
