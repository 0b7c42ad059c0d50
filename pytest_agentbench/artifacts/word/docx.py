"""Word documents, as they read with every tracked change accepted."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.equations import linear
from pytest_agentbench.artifacts.office.package import (
    Package,
    attribute,
    drawing_lines,
    setting,
    tag,
)
from pytest_agentbench.artifacts.office.styled_text import Paragraph, Run, StyledDocument
from pytest_agentbench.artifacts.office.theme import hex_color
from pytest_agentbench.artifacts.reader import Document, Unreadable
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.word.lists import Lists
from pytest_agentbench.artifacts.word.styles import WordStyles
from pytest_agentbench.artifacts.word.tables import OUTSIDE, CellStyle, TableStyle

# A Fallback repeats its Choice for older programs, and rt is a pronunciation guide.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "tblPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_STORIES = ("header", "footer", "footnotes", "endnotes", "comments")
_SHARED = ("styles", "numbering", "theme", "settings")
_DRAWINGS = {"chart": "chart", "chartEx": "chart", "diagramData": "diagram"}


class _TextBlock(NamedTuple):
    text: str
    labelled: str
    """With the automatic number that Word puts in front."""
    outline: str


def read(path: Path) -> Document:
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, "Word document")
        try:
            return _document(package)
        except RecursionError:
            raise Unreadable("its content is nested too deeply") from None


def _document(package: Package) -> Document:
    main = package.main_part()
    root = package.xml(main)
    body = root.find("{*}body")
    if body is None:
        raise Unreadable("it is not a valid Word document (it has no body)")
    links = list(package.related(main))
    shared = {kind: package.xml(part) for _, kind, part in links if kind in _SHARED}
    walker = _BodyReader(shared, body, _page_color(root))
    blocks = list(walker.blocks(body))
    used = {value for element in body.iter() for value in element.attrib.values()}
    for link, kind, part in links:
        if kind in ("header", "footer", *_DRAWINGS) and link not in used:
            continue
        if kind in _STORIES:
            blocks += _titled(kind, list(walker.blocks(package.xml(part))))
        elif kind in _DRAWINGS:
            lines = drawing_lines(package.xml(part))
            blocks += _titled(_DRAWINGS[kind], [_TextBlock(line, line, line) for line in lines])
    text = "\n".join(block.text for block in blocks)
    labelled = "\n".join(block.labelled for block in blocks)
    outline = [block.outline for block in blocks]
    if pictures := len(body.findall(".//{*}pic")):
        outline.append(f"[pictures, not shown here: {pictures}]")
    return StyledDocument(
        "docx",
        text,
        "\n\n".join(outline),
        spellings=(labelled,) if labelled != text else (),
        # The 2 that Word puts before a list item is not a number that the author gave.
        fields=text,
        gaps=tuple(f"the embedded file {part}" for _, kind, part in links if kind == "aFChunk"),
        passages=tuple((paragraph,) for paragraph in walker.paragraphs),
        hidden_text="".join(walker.hidden),
    )


def _page_color(root: Element) -> str | None:
    """None if a picture, a shape or a pattern may lie behind the text."""
    if any(attribute(one) not in (None, "clear", "nil") for one in root.iterfind(".//{*}shd")):
        return None
    if any(root.find(f".//{{*}}{name}") is not None for name in ("anchor", "pict")):
        return None
    return hex_color(attribute(root.find("{*}background"), "color")) or "FFFFFF"


def _titled(title: str, blocks: list[_TextBlock]) -> list[_TextBlock]:
    if blocks:
        blocks[0] = blocks[0]._replace(outline=f"[{title}]\n{blocks[0].outline}")
    return blocks


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost visible descendants with these names, through any wrappers."""
    for child in parent:
        if tag(child) in names:
            yield child
        elif tag(child) not in _UNSEEN:
            yield from _find(child, *names)


class _BodyReader:
    def __init__(self, shared: dict[str, Element], body: Element, page: str | None) -> None:
        self._page = page
        self.hidden: list[str] = []
        self._lists = Lists(shared.get("numbering"))
        self._styles = WordStyles(shared, self._lists, body.find("{*}sectPr/{*}docGrid"))
        self._in_body = set(body)
        self._counted = 0
        self.paragraphs: list[Paragraph] = []

    def blocks(self, parent: Element, cell: CellStyle = OUTSIDE) -> Iterator[_TextBlock]:
        runs: list[Run] = []
        carried = ""
        for element in _find(parent, "p", "tbl"):
            if tag(element) == "tbl":
                yield self._table(element)
                continue
            text = carried + raised.settled(_inline_text(element, self._styles))
            carried = ""
            style = self._styles.paragraph(element, cell)
            for run in _find(element, "r"):
                words = raised.settled(_inline_text(run, self._styles))
                if words and (font := self._styles.font(run, style)):
                    runs.append(Run(words, font))
                else:
                    self.hidden.append(words)
            if element.find("{*}pPr/{*}rPr/{*}del") is not None:
                # Its paragraph mark was deleted, so it runs on into the next paragraph.
                carried = text
            else:
                self._counted += element in self._in_body
                number = self._counted if element in self._in_body else None
                layout = self._styles.layout(style, runs[0].font if runs else None)
                behind = self._styles.behind(element, style, self._page)
                self.paragraphs.append(Paragraph(tuple(runs), number, layout, behind))
                runs = []
                if text.strip():
                    labelled = self._lists.next_label(*style.list_item) + text
                    yield _TextBlock(text, labelled, _heading_mark(style.lineage) + labelled)
            for box in _find(element, "txbxContent"):
                yield from _titled("text box", list(self.blocks(box)))
        if carried.strip():
            self.paragraphs.append(Paragraph(tuple(runs), None, self._styles.layout(style, None)))
            yield _TextBlock(carried, carried, carried)

    def _table(self, table: Element) -> _TextBlock:
        grid = [
            list(_find(row, "tc"))
            for row in _find(table, "tr")
            if row.find("{*}trPr/{*}del") is None
        ]
        style = TableStyle(table, self._styles.lineage(setting(table, "tblPr/tblStyle"), "table"))
        rows = [
            [
                list(self.blocks(cell, style.cell(cell, down, len(grid), across, len(row))))
                for across, cell in enumerate(row)
            ]
            for down, row in enumerate(grid)
        ]

        def cells(row: list[list[_TextBlock]], form: str) -> list[str]:
            return ["\n".join(getattr(block, form) for block in cell) for cell in row]

        return _TextBlock(
            "\n".join("\t".join(cells(row, "text")) for row in rows),
            "\n".join("\t".join(cells(row, "labelled")) for row in rows),
            "\n".join(
                f"| {' | '.join(cells(row, 'outline'))} |".replace("\n", " ") for row in rows
            ),
        )


def _heading_mark(lineage: tuple[Element, ...]) -> str:
    name = setting(lineage[0], "name") if lineage else None
    heading = re.fullmatch(r"heading ([1-9])|title", (name or "").lower())
    return "#" * int(heading[1] or 1) + " " if heading else ""


def _inline_text(element: Element, styles: WordStyles) -> str:
    """With the marks of raised text."""
    name = tag(element)
    if name == "oMath":
        return linear(element)
    if name in ("t", "textpath", "txbxContent", *_CHARACTERS):
        own = element.text if name == "t" else element.get("string")
        return _CHARACTERS.get(name) or own or ""
    text = "".join(_inline_text(child, styles) for child in element if tag(child) not in _UNSEEN)
    return raised.marked(text, raised.WAYS.get(styles.shift(element))) if name == "r" else text
