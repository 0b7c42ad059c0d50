"""PowerPoint presentations, slide by slide."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.equations import linear
from pytest_agentbench.artifacts.office.package import (
    Package,
    attribute,
    drawing_lines,
    number,
    tag,
)
from pytest_agentbench.artifacts.office.styled_text import Paragraph, Run, StyledDocument
from pytest_agentbench.artifacts.office.theme import Theme
from pytest_agentbench.artifacts.reader import Document, Unreadable
from pytest_agentbench.artifacts.slides.backdrop import Backdrop
from pytest_agentbench.artifacts.slides.styles import SlideStyles, master_kind, placeholder
from pytest_agentbench.artifacts.slides.tables import cell_layers, unknown_layer
from pytest_agentbench.artifacts.text import raised

_WHAT = "PowerPoint presentation"
_OFF = ("0", "false")


def read(path: Path) -> Document:
    with zipfile.ZipFile(path) as archive:
        try:
            return _Presentation(Package(archive, _WHAT)).document()
        except RecursionError:
            raise Unreadable("its content is nested too deeply") from None


class _Presentation:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.xml = cache(package.xml)
        self.main = package.main_part()
        self.root = self.xml(self.main)
        self.text: list[str] = []
        self.outline: list[str] = []
        self.passages: list[tuple[Paragraph, ...]] = []
        self.hidden: list[int] = []
        self._linked = cache(lambda part: list(package.related(part)))

    def document(self) -> Document:
        if tag(self.root) != "presentation":
            raise Unreadable(f"it is not a valid {_WHAT} (its main part is something else)")
        slides = self.root.findall("{*}sldIdLst/{*}sldId")
        for place, entry in enumerate(slides, 1):
            _Slide(self, self.target(self.main, entry, "id"), place).read()
        return StyledDocument(
            "pptx",
            "\n".join(self.text),
            "\n".join(self.outline).strip(),
            pages=len(slides),
            passages=tuple(self.passages),
            hidden_slides=tuple(self.hidden),
        )

    def target(self, part: str, element: Element, name: str) -> str:
        """The part that an attribute such as r:id points to."""
        wanted = next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)
        for link, _, other in self._linked(part):
            if link == wanted:
                return other
        raise Unreadable(f"it is not a valid {_WHAT} ({part} points to a part that is missing)")

    def linked(self, part: str, kind: str) -> tuple[str, Element]:
        """The first part of a kind that ``part`` points to, or an empty stand-in."""
        for _, its_kind, other in self._linked(part) if part else ():
            if its_kind == kind:
                return other, self.xml(other)
        return "", Element(kind)

    def add(self, text: str, outline: str) -> None:
        if text.strip():
            self.text.append(text)
            self.outline.append(outline)


class _Slide:
    def __init__(self, deck: _Presentation, part: str, place: int) -> None:
        self._deck, self._part, self._place = deck, part, place
        self._root = deck.package.xml(part)
        self._layout = deck.linked(part, "slideLayout")
        self._master = deck.linked(self._layout[0], "slideMaster")
        theme = Theme(deck.linked(self._master[0], "theme")[1])
        self._styles = SlideStyles(deck.root, self._root, self._layout[1], self._master[1], theme)
        layers = self._root, self._layout[1], self._master[1]
        self._backdrop = Backdrop(
            layers, [one for top in layers for one in _shapes(top)], self._styles
        )

    def read(self) -> None:
        deck = self._deck
        hidden = ", hidden" if self._root.get("show") in _OFF else ""
        deck.hidden += [self._place] * bool(hidden)
        deck.outline.append(f"\n[slide {self._place}{hidden}]")
        for shape in _shapes(self._root):
            self._shape(shape, self._part)
        above = self._root
        for part, template in (self._layout, self._master):
            if above.get("showMasterSp") in _OFF:
                break
            # A template's placeholders hold only prompts. Its other shapes show on the slide.
            for shape in _shapes(template):
                if placeholder(shape) is None:
                    self._shape(shape, part)
            above = template
        for shape in _shapes(deck.linked(self._part, "notesSlide")[1]):
            if _kind(shape) not in ("sldNum", "dt"):
                notes = "\n".join(_words(one) for one in shape.iterfind(".//{*}p"))
                deck.add(notes, f"[notes] {notes}")
        comments = deck.linked(self._part, "comments")[1]
        for line in [one.text or "" for one in comments.iterfind(".//{*}text")]:
            deck.add(line, f"[comment] {line}")
        for line in drawing_lines(comments):
            deck.add(line, f"[comment] {line}")

    def _shape(self, shape: Element, part: str) -> None:
        if tag(shape) == "pic":
            names = shape.find("*/{*}cNvPr")
            about = "" if names is None else names.get("descr", "")
            self._deck.outline.append(f"[picture, not shown here] {about}".strip())
        elif tag(shape) == "graphicFrame":
            for content in shape.iterfind("{*}graphic/{*}graphicData/*"):
                if tag(content) == "tbl":
                    self._table(content)
                elif tag(content) == "chart":
                    self._chart(self._deck.xml(self._deck.target(part, content, "id")))
                elif tag(content) == "relIds":
                    self._diagram(self._deck.xml(self._deck.target(part, content, "dm")), part)
        elif _kind(shape) != "sldNum":
            paragraphs = self._styled(shape)
            for element, line in paragraphs:
                options = element.find("{*}pPr")
                depth = int(number(None if options is None else options.get("lvl")) or 0)
                mark = "# " if _kind(shape) == "title" else "  " * min(depth, 8)
                self._deck.add(line, mark + line)

    def _styled(self, shape: Element, beneath: Sequence[Element] = ()) -> list[tuple[Element, str]]:
        """Record the formatting of a shape's text, and return its paragraphs with their words."""
        sources = self._styles.sources(shape, beneath)
        fit = shape.find("{*}txBody/{*}bodyPr/{*}normAutofit")
        scale = number(None if fit is None else fit.get("fontScale"), 100_000) or 1
        elements = shape.findall("*/{*}p")
        behind = self._backdrop.behind(shape)
        paragraphs = tuple(
            Paragraph(
                tuple(
                    Run(words, self._styles.font(run, element, sources, scale))
                    for run in element
                    if (words := _words(run))
                ),
                self._place,
                behind=behind,
            )
            for element in elements
        )
        self._deck.passages.append(paragraphs)
        return [(element, _words(element)) for element in elements]

    def _table(self, table: Element) -> None:
        styles = self._deck.linked(self._deck.main, "tableStyles")[1]
        rows = table.findall("{*}tr")
        for down, row in enumerate(rows):
            cells, texts = row.findall("{*}tc"), []
            for across, cell in enumerate(cells):
                covered = any(cell.get(way, "0") not in _OFF for way in ("hMerge", "vMerge"))
                layers = cell_layers(table, styles, down, len(rows), across, len(cells))
                lines = [] if covered else self._styled(cell, layers)
                texts.append("\n".join(line for _, line in lines))
            self._deck.add("\t".join(texts), f"| {' | '.join(texts)} |".replace("\n", " "))

    def _chart(self, chart: Element) -> None:
        kinds = [tag(one) for one in chart.iterfind(".//{*}plotArea/*") if "Chart" in tag(one)]
        self._deck.outline.append(f"[chart] {', '.join(kinds)}".strip())
        self._deck.text += drawing_lines(chart)
        for title in chart.iterfind(".//{*}title"):
            self._deck.outline += drawing_lines(title)
            for text in title.iterfind("{*}tx"):
                self._styled(text, [unknown_layer("b", "sz")])
        for series in chart.iterfind(".//{*}ser"):
            groups = (", ".join(drawing_lines(one)) for one in series)
            self._deck.outline.append(" | ".join(filter(None, groups)))
        if not kinds:
            self._deck.outline += drawing_lines(chart)

    def _diagram(self, data: Element, part: str) -> None:
        self._deck.outline.append("[diagram]")
        for line in drawing_lines(data):
            self._deck.add(line, line)
        # The data has the words. The drawing that PowerPoint saves beside it has their look.
        links = {one.get("relId") for one in data.iterfind(".//{*}dataModelExt")}
        for link, _, drawing in self._deck.package.related(part):
            if link in links:
                for shape in _shapes(self._deck.xml(drawing)):
                    self._styled(shape)


def _shapes(parent: Element) -> Iterator[Element]:
    for child in parent:
        if tag(child) in ("sp", "pic", "graphicFrame"):
            yield child
        elif tag(child) != "Fallback":
            yield from _shapes(child)


def _kind(shape: Element) -> str:
    mark = placeholder(shape)
    return "" if mark is None else master_kind(mark)


def _words(element: Element) -> str:
    return raised.settled(_marked_words(element))


def _marked_words(element: Element) -> str:
    name = tag(element)
    if name in ("t", "br", "oMath"):
        return "\n" if name == "br" else linear(element)
    if name == "Fallback" or element.get("type") == "slidenum":
        return ""
    shift = number(attribute(element.find("{*}rPr"), "baseline")) or 0
    way = raised.UP if shift > 0 else raised.DOWN if shift else None
    return raised.marked("".join(map(_marked_words, element)), way)
