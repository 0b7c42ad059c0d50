"""PowerPoint presentations, slide by slide."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office import Package, drawing_lines, tag
from pytest_agentbench.artifacts.reader import Document, Unreadable


def read(path: Path) -> Document:
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, "PowerPoint presentation")
        main = package.main_part()
        parts = {link: part for link, _, part in package.related(main)}
        text: list[str] = []
        outline = []
        slides = package.xml(main).findall("{*}sldIdLst/{*}sldId")
        for number, entry in enumerate(slides, 1):
            part = parts.get(next((v for k, v in entry.items() if k.endswith("}id")), ""))
            if part is None:
                raise Unreadable(f"its slide {number} is missing")
            lines = list(_lines(package.xml(part)))
            for _, kind, other in package.related(part):
                if kind in ("chart", "chartEx", "diagramData"):
                    lines += drawing_lines(package.xml(other))
                elif kind == "notesSlide":
                    lines += _lines(package.xml(other))
            text += lines
            outline.append("\n".join([f"[slide {number}]", *lines]))
    return Document("pptx", "\n".join(text), "\n\n".join(outline), pages=len(slides))


def _lines(parent: Element) -> Iterator[str]:
    for child in parent:
        if tag(child) == "p":
            pieces = (one for one in child.iter() if tag(one) in ("t", "br"))
            yield "".join("\n" if tag(one) == "br" else one.text or "" for one in pieces)
        elif tag(child) != "Fallback":
            yield from _lines(child)
