"""Editing Word, PowerPoint, OpenDocument, HTML, SVG and XML files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

from lxml import etree

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.text.markup import Element, name_of, parse_xml
from pytest_agentbench.authoring.mutation.content import Content, OwnChanges, Table, Text
from pytest_agentbench.authoring.mutation.formats.xml import Parts, child, remove, slot, tables_of

INVISIBLE = "invisible", "its text is white, in 4-point type"
_OFFICE_TABLE = ("{*}tbl", "{*}tr", "{*}tc")
_NOT_TEXT = ("script", "style", "title", "desc", "metadata", "")
_OPEN = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"


def _runs(element: Element) -> Text:
    return Text([slot(one) for one in element.iter("{*}t")])


def _flowing(element: Element) -> Text:
    places = [(one, "text") for one in element.iter() if name_of(one) not in _NOT_TEXT]
    places += [(one, "tail") for one in element.iterdescendants()]
    return Text([slot(*one) for one in places if (getattr(*one) or "").strip()])


def _outside(roots: Iterable[Element], tags: Sequence[str], table: str) -> list[Element]:
    found = (one for root in roots for one in root.iter(*tags))
    return [one for one in found if next(one.iterancestors(table, *tags), None) is None]


def word(path: Path, _: Document) -> Content:
    parts = Parts(path)
    root = parts[next(name for name in parts.members if name.endswith("document.xml"))]
    val = root.tag.replace("}document", "}val")

    def format_runs(**settings: str) -> None:
        for run in root.iter("{*}r"):
            for name, value in settings.items():
                element = child(child(run, "rPr"), name, 99)
                element.attrib.clear()
                element.set(val, value)

    def split_runs() -> None:
        for text in [one for one in root.iter("{*}t") if len(one.getparent()) <= 2 and one.text]:
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.getparent().addnext(second := deepcopy(text.getparent()))
            half = len(text.text) // 2
            text.text, second.find("{*}t").text = text.text[:half], text.text[half:]

    own: OwnChanges = {
        INVISIBLE: partial(format_runs, color="FFFFFF", sz="8"),
        ("hidden", "its text is marked as hidden"): partial(format_runs, vanish="1"),
        ("resaved", "each run of text is split in two, as Word's editing does"): split_runs,
    }
    prose = list(map(_runs, _outside([root], ["{*}p"], "{*}tbl")))
    return Content(parts.save, prose, tables_of([root], _OFFICE_TABLE, _runs), own=own)


def slides(path: Path, _: Document) -> Content:
    parts = Parts(path)
    roots = [parts[name] for name in parts.under("ppt/slides")]
    notes = [parts[name] for name in parts.under("ppt/notesSlides")]
    charts = [parts[name] for name in parts.under("ppt/charts")]

    def whiten() -> None:
        for run in (one for root in roots for one in root.iter("{*}r")):
            options = child(run, "rPr", sz="400")
            options[:] = []
            child(child(options, "solidFill"), "srgbClr", val="FFFFFF")

    tables = tables_of(roots, _OFFICE_TABLE, _runs)
    values = (one for root in charts for one in root.iterfind(".//{*}val//{*}v"))
    tables.append(Table("the charts", [Text([slot(one)]) for one in values], ()))
    own: OwnChanges = {
        INVISIBLE: whiten,
        ("hidden", "every slide is hidden"): lambda: [one.set("show", "0") for one in roots],
        ("label-reworded", "a chart's category has '(restated)' after it"): partial(
            _qualify_a_category, parts, charts
        ),
    }
    listed = parts["ppt/presentation.xml"].findall("{*}sldIdLst/*")
    lost = {f"slide {number}": partial(remove, one) for number, one in enumerate(listed, 1)}
    prose = list(map(_runs, _outside([*roots, *notes], ["{*}p"], "{*}tbl")))
    return Content(parts.save, prose, tables, lost if len(lost) > 1 else {}, own)


def _qualify_a_category(parts: Parts, charts: list[Element]) -> bool:
    """In the workbook behind the chart too."""
    labels = [one for root in charts for one in root.iterfind(".//{*}cat/{*}strRef//{*}v")]
    if len(labels) < 2:
        return False
    old, books = labels[-2].text, {}
    for name in (one for one in parts.members if one.endswith(".xlsx")):
        book = books[name] = Parts(parts.members[name])
        for part in (*book.under("xl"), *book.under("xl/worksheets")):
            labels += book[part].iter("{*}t")
    for label in labels:
        label.text = f"{old} (restated)" if label.text == old else label.text
    parts.members |= {name: book.save() for name, book in books.items()}
    return True


def open_document(path: Path, _: Document) -> Content:
    parts = Parts(path)
    root = parts["content.xml"]
    paragraphs = [f"{_OPEN % 'text'}{name}" for name in "ph"]
    style, fo = _OPEN % "style", _OPEN % "xsl-fo-compatible"

    def whiten() -> None:
        named = {f"{style}name": "unseen", f"{style}family": "paragraph"}
        added = etree.SubElement(child(root, "automatic-styles"), f"{style}style", named)
        child(added, "text-properties", 0, **{f"{fo}color": "#ffffff", f"{fo}font-size": "4pt"})
        for one in root.iter(*paragraphs):
            one.set(f"{_OPEN % 'text'}style-name", "unseen")

    tags = [f"{_OPEN % 'table'}{name}" for name in ("table", "table-row", "table-cell")]
    pages = enumerate(root.findall(".//{*}presentation/{*}page"), 1)
    return Content(
        parts.save,
        list(map(_flowing, _outside([root], paragraphs, tags[0]))),
        tables_of([root], tags, _flowing),
        {f"slide {number}": partial(remove, one) for number, one in pages},
        {INVISIBLE: whiten},
    )


def markup(path: Path, document: Document) -> Content:
    is_html = document.format == "html"
    data = path.read_bytes()
    root = (
        etree.HTML(data, etree.HTMLParser(encoding="utf-8"))
        if is_html
        else parse_xml(data, "XML")[0]
    )
    assert root is not None
    tables = tables_of([root], ("table", "tr", "td", "th"), _flowing) if is_html else []
    holders = [one for one in root.iter() if name_of(one) not in _NOT_TEXT]
    outside = [one for one in holders if not tables or one.xpath("not(ancestor::table)")]
    places = [(one, place) for one in outside for place in ("text", "tail")]
    prose = [Text([slot(*one)]) for one in places if (getattr(*one) or "").strip()]

    def whiten() -> None:
        for one in holders:
            if is_html or name_of(one) in ("text", "tspan"):
                one.set("style", f"{one.get('style', '')};color:#fff;fill:#fff;font-size:4pt")

    def save() -> bytes:
        method = "html" if is_html else "xml"
        return bytes(etree.tostring(root.getroottree(), encoding="utf-8", method=method))

    if document.format == "xml":
        return Content(save, tables=[Table("its values", prose, ())])
    return Content(save, prose, tables, own={INVISIBLE: whiten} if prose or tables else {})
