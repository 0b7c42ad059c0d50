"""SVG: its labels and its size."""

from __future__ import annotations

import re
from pathlib import Path

from pytest_agentbench.artifacts.reader import Media
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.text.markup import (
    Element,
    TextAround,
    flatten,
    name_of,
    parse_xml,
    with_source,
)
from pytest_agentbench.artifacts.text.web_page import is_hidden, render_html

_LABELS = {"text", "title", "desc", "foreignObject", "flowRoot"}
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"


def read(path: Path) -> Media:
    data = path.read_bytes()
    source = decode(data)
    root, defect = parse_xml(data, "SVG")
    if root is None or name_of(root) != "svg":
        return Media("svg", "", source, defect=defect or "it is XML, but its root is not <svg>")
    text = flatten(root, _render, _in_label)
    return Media(
        "svg", text, with_source(text, source), wrapped=True, defect=defect, size=_size(root)
    )


def _in_label(element: Element) -> bool:
    return any(name_of(one) in _LABELS for one in (element, *element.iterancestors()))


def _render(element: Element) -> TextAround:
    name = name_of(element)
    if not name:
        # Matplotlib draws a label as outlines, and keeps its words in a comment.
        is_label = re.fullmatch(r"text_[0-9]+", element.getparent().get("id", ""))
        return (f"\n{element.text or ''}", "\n") if is_label else None
    if name in ("style", "script", "metadata") or element.get("display") == "none":
        return None
    if is_hidden(element):
        return None
    if name == "tspan":
        return _tspan_gap(element), ""
    return ("\n", "\n") if name in (*_LABELS, "flowPara") else render_html(element)


def _tspan_gap(element: Element) -> str:
    previous = element.getprevious()
    beside = element.getparent() if previous is None else previous
    if element.get("y", beside.get("y")) != beside.get("y"):
        return "\n"
    if "x" not in element.attrib:
        return ""
    return "\n" if "dy" in element.attrib else " "


def _size(root: Element) -> tuple[float, float] | None:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if width and height:
        return width, height
    box = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))]
    if len(box) != 4 or min(box[2:]) <= 0:
        return None
    scale = width / box[2] if width else height / box[3] if height else 1
    return round(box[2] * scale, 2), round(box[3] * scale, 2)


def _length(text: str) -> float | None:
    parts = re.fullmatch(rf"({_NUMBER})([a-z]*)", text.strip().lower())
    if parts is None or parts[2] not in _PIXELS:
        return None
    return round(max(float(parts[1]) * _PIXELS[parts[2]], 0), 2)
