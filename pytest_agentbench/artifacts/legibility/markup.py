"""The look of text in HTML, SVG, Markdown and OpenDocument files, as far as their elements say."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lxml import etree
from PIL import ImageColor

from pytest_agentbench.artifacts.legibility.pieces import Appearance, Look, appearance, is_faint
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.text.markup import Element, name_of, parse_xml

Style = Mapping[str, str]
_POINTS = {"pt": 1, "px": 0.75, "": 0.75}
_HIDING = {"display": "none", "visibility": "hidden", "opacity": "0", "fill-opacity": "0"}
_NOT_TEXT = ("script", "style", "title", "desc", "metadata", "binary-data")
_INLINE = ("span", "tspan", "a", "b", "i", "em", "strong")


def read_web(path: Path) -> Appearance:
    source = decode(path.read_bytes())
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(f"<div>{source}</div>".encode(errors="replace"), parser)
    # We apply no style sheet and run no script, and either may set anything.
    is_styled = bool(root.xpath("//style | //link | //script"))
    grounds = [None] if is_styled and re.search("background|<link|<script", source) else ["FFFFFF"]
    skipped = ("display",) * is_styled

    def style(element: Element) -> Style:
        own = {**_inline(element), **({"display": "none"} if "hidden" in element.attrib else {})}
        own = {**own, "background-color": own["background"]} if "background" in own else own
        return {key: value for key, value in own.items() if key not in skipped}

    comments = root.xpath("//comment()") if path.suffix.lower() in (".md", ".markdown") else []
    unseen = [(one.text or "", Look(is_hidden=True)) for one in comments]
    return appearance("html", [*_pieces(root, style, "color", grounds), *unseen])


def read_svg(path: Path) -> Appearance:
    root, _ = parse_xml(path.read_bytes(), "SVG")
    if root is None:
        return appearance("svg", ())
    kinds = ("rect", "path", "circle", "ellipse", "polygon", "image", "use")
    shapes = [one for one in root.iter() if name_of(one) in kinds]
    grounds = ["FFFFFF", *(_color(_inline(one).get("fill", "")) for one in shapes)]
    box = re.findall(r"[\d.]+", root.get("viewBox", ""))[2:3]
    is_scaled = box not in ([], re.findall(r"[\d.]+(?=(?:px)?$)", root.get("width", "")))
    is_scaled |= bool(root.xpath("//@transform[contains(., 'scale') or contains(., 'matrix')]"))

    def style(element: Element) -> Style:
        return {**_inline(element), **({"font-size": ""} if is_scaled else {})}

    return appearance("svg", _pieces(root, style, "fill", grounds))


def read_open_document(path: Path) -> Appearance:
    with zipfile.ZipFile(path) as archive:
        root, _ = parse_xml(archive.read("content.xml"), "OpenDocument XML")
    assert root is not None
    styles = {
        _own(one).get("name"): {key: value for part in one for key, value in _own(part).items()}
        for one in root.iterfind("{*}automatic-styles/{*}style")
    }
    may_have_shapes = bool(root.xpath("//*[starts-with(name(), 'draw:')]"))

    def style(element: Element) -> Style:
        return styles.get(_own(element).get("style-name", ""), {})

    grounds = [None if may_have_shapes else "FFFFFF"]
    return appearance("odf", _pieces(root.find("{*}body"), style, "color", grounds))


def _own(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _inline(element: Element) -> dict[str, str]:
    declared = re.findall(r"([\w-]+)\s*:\s*([^;!]+)", element.get("style", "").lower())
    return {**_own(element), **{key: value.strip() for key, value in declared}}


def _color(text: str) -> str | None:
    with suppress(ValueError):
        return bytes(ImageColor.getrgb(text)[:3]).hex()
    return None


def _pieces(
    root: Element, style_of: Callable[[Element], Style], ink: str, grounds: Sequence[str | None]
) -> Iterator[tuple[str, Look]]:
    def look(style: Style) -> Look:
        size = re.fullmatch(r"(\d*\.?\d+)(pt|px|)", style.get("font-size", ""))
        ground = style.get("background-color", style.get("bgcolor"))
        return Look(
            float(size[1]) * _POINTS[size[2]] if size else None,
            is_faint([_color(style.get(ink, ""))], [_color(ground)] if ground else grounds),
            any(style.get(key) == value for key, value in _HIDING.items()),
        )

    pending: list[tuple[Element | str, Style]] = [(root, {})]
    while pending:
        item, style = pending.pop()
        if isinstance(item, str):
            yield item, look(style)
        elif name_of(item) not in ("", *_NOT_TEXT):
            # A class may set a colour or a size anew.
            style = {**style, **dict.fromkeys((ink, "font-size") * ("class" in item.attrib), "")}
            style |= style_of(item)
            pending.append(("\n" * (name_of(item) not in _INLINE), style))
            for child in reversed(item):
                pending += [(child.tail or "", style), (child, style)]
            pending.append((item.text or "", style))
