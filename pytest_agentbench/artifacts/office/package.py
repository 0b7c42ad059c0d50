"""The zip-of-XML package that Word, Excel and PowerPoint files share."""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.reader import Unreadable, parsing

_UNITS = {"pt": 1, "pc": 12, "pi": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "%": 0.01}


def tag(element: Element) -> str:
    """The name without its namespace, which differs between strict and ordinary files."""
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def setting(element: Element | None, path: str) -> str | None:
    """The ``val`` of the descendant at a path such as pPr/pStyle."""
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return None if element is None else attribute(element.find(steps))


def number(text: str | None, per_unit: float = 1) -> float | None:
    """A measure in points, or a share of 1. A bare number counts ``per_unit`` to each."""
    found = re.fullmatch(rf"([-+]?[0-9]{{1,12}}(?:\.[0-9]*)?)({'|'.join(_UNITS)})?", text or "")
    if found is None:
        return None
    return float(found[1]) * _UNITS[found[2]] if found[2] else float(found[1]) / per_unit


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


class Package:
    def __init__(self, archive: zipfile.ZipFile, what: str) -> None:
        self._archive = archive
        self._what = what
        self._members = {name.lower(): name for name in archive.namelist()}
        with parsing(what):
            damaged = archive.testzip()
        if damaged:
            raise Unreadable(f"it is not a valid {what} ({damaged} is damaged)")

    def main_part(self) -> str:
        for _, kind, part in self.related(""):
            if kind == "officeDocument":
                return part
        raise Unreadable(f"it is not a valid {self._what} (it names no main part)")

    def xml(self, part: str) -> Element:
        if part.lower() not in self._members:
            raise Unreadable(f"it is not a valid {self._what} ({part} is missing)")
        with parsing(self._what):
            return ElementTree.fromstring(self._archive.read(self._members[part.lower()]))

    def related(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and name of each part that ``part`` points to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing.lower() not in self._members:
            return
        for link in self.xml(listing):
            if link.get("TargetMode") != "External":
                target = posixpath.join("/", folder, unquote(link.get("Target", "")))
                kind = link.get("Type", "").rpartition("/")[2]
                yield link.get("Id", ""), kind, posixpath.normpath(target).lstrip("/")


def drawing_lines(root: Element) -> list[str]:
    """The text of a chart, a diagram or a sheet's shapes."""
    lines = []
    for element in root.iter():
        if tag(element) == "p":
            pieces = (one for one in element.iter() if tag(one) in ("t", "br"))
            lines.append("".join("\n" if tag(one) == "br" else one.text or "" for one in pieces))
        elif tag(element) == "v" or (tag(element) == "pt" and not len(element)):
            lines.append(element.text or "")
    return [line for line in lines if line.strip()]
