"""OpenDocument text, spreadsheets and slides, as they were last saved."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from pytest_agentbench.artifacts.office.package import attribute
from pytest_agentbench.artifacts.reader import Document, Unreadable, parsing
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.text.markup import Element, TextAround, flatten, name_of, parse_xml

_FORMATS = {"text": "odt", "spreadsheet": "ods", "presentation": "odp"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read(path: Path) -> Document:
    with parsing("OpenDocument file"), zipfile.ZipFile(path) as archive:
        if damaged := archive.testzip():
            raise Unreadable(f"it is not a valid OpenDocument file ({damaged} is damaged)")
        content = archive.read("content.xml")
        styles = archive.read("styles.xml") if "styles.xml" in archive.namelist() else b"<none/>"
    root, shared = _root(content), _root(styles)
    body = root.find("{*}body/*")
    if body is None or name_of(body) not in _FORMATS:
        raise Unreadable("it is not a valid OpenDocument file (it has no body)")
    format = _FORMATS[name_of(body)]
    margins = [] if format != "odt" else shared.findall(".//{*}master-page")
    render = partial(_render, shifts=_shifts(shared) | _shifts(root))
    text = "\n".join(flatten(part, render, _in_paragraph) for part in (body, *margins)).strip()
    gaps = tuple(
        f"the formula {cell.get(f'{_TABLE}formula')}, which was saved without its value"
        for cell in body.iter(f"{_TABLE}table-cell")
        if cell.get(f"{_TABLE}formula") and len(cell) == 0
    )
    pages = len(body.findall("{*}page")) if format == "odp" else None
    return Document(format, text, gaps=gaps, pages=pages)


def _root(data: bytes) -> Element:
    root, defect = parse_xml(data, "OpenDocument XML")
    if defect:
        raise Unreadable(defect)
    return root


def _in_paragraph(element: Element) -> bool:
    return any(name_of(one) in ("p", "h") for one in (element, *element.iterancestors()))


def _shifts(root: Element) -> dict[str, str]:
    """Which way each style that raises or lowers text does so."""
    found = {}
    for options in root.iterfind(".//{*}text-properties"):
        position = (attribute(options, "text-position") or "0%").split()[0]
        if position != "0%":
            way = raised.WAYS.get(position, raised.DOWN if position[0] == "-" else raised.UP)
            found[attribute(options.getparent(), "name") or ""] = way
    return found


def _render(element: Element, shifts: Mapping[str, str]) -> TextAround:
    name = name_of(element)
    if name == "span" and (way := shifts.get(attribute(element, "style-name") or "")):
        return way, raised.END
    if name in ("", "tracked-changes", "binary-data", "note-citation", "creator"):
        return None
    if name == "table" and name_of(element.getparent()) == "spreadsheet":
        return f"\n{element.get(f'{_TABLE}name', '')}\n", ""
    if name in ("p", "h", "line-break"):
        return "\n", "\n"
    return (" " if name in ("s", "tab") else ""), ""
