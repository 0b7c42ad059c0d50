"""The formatting that Word shows, after defaults, tables, lists, styles and the theme."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import attribute, is_on, number, setting
from pytest_agentbench.artifacts.office.styled_text import Font, Layout
from pytest_agentbench.artifacts.office.theme import (
    Theme,
    color_distance,
    hex_color,
    with_lightness,
)
from pytest_agentbench.artifacts.word.lists import Lists
from pytest_agentbench.artifacts.word.properties import THEME_FONT, Properties, properties
from pytest_agentbench.artifacts.word.tables import CellStyle

_TOGGLES = ("b", "i", "bCs", "iCs", "vanish")
_ALIGNMENTS = {"both": "justify", "start": "left", "end": "right"}
_COLOR_ROLES = {
    "text": "t",
    "background": "bg",
    "dark": "dk",
    "light": "lt",
    "hyperlink": "hlink",
    "followedHyperlink": "folHlink",
}
_AUTOMATIC_SPACE_PT = 14.0
_DARK = 61


class ParagraphStyle(NamedTuple):
    lineage: tuple[Element, ...]
    cell: CellStyle
    values: Properties
    list_item: tuple[str, str]


class WordStyles:
    def __init__(self, shared: Mapping[str, Element], lists: Lists, grid: Element | None) -> None:
        root = shared.get("styles", Element("styles"))
        settings = shared.get("settings", Element("settings"))
        styles = root.findall("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._default_styles = {
            attribute(style, "type"): style
            for style in styles
            if is_on(attribute(style, "default"))
        }
        self._run_defaults = properties(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._paragraph_defaults = properties(root.find("{*}docDefaults/{*}pPrDefault/{*}pPr"))
        self._lists = lists
        self._theme = Theme(shared.get("theme"))
        self._language = attribute(settings.find("{*}themeFontLang"), "eastAsia") or ""
        roles = settings.find("{*}clrSchemeMapping")
        self._roles = {"t1": "dark1", "t2": "dark2", "bg1": "light1", "bg2": "light2"}
        self._roles |= {
            key.rpartition("}")[2]: to for key, to in ({} if roles is None else roles).items()
        }
        ruled = attribute(grid, "type") in ("lines", "linesAndChars", "snapToChars")
        self._line_pt = (number(attribute(grid, "linePitch"), 20) if ruled else None) or 12.0
        self._merged: dict[tuple[object, ...], Properties] = {}
        self._fonts: dict[tuple[object, ...], Font | None] = {}
        normal = self._run_defaults | self._merge(self.lineage(None, "paragraph"), "rPr")
        self._normal_pt = number(normal.get("sz"), 2) or 10.0

    def lineage(self, style_id: str | None, kind: str) -> tuple[Element, ...]:
        """A style and those that it is based on. An unknown style is the default of its kind."""
        found: dict[Element, None] = {}
        style = self._styles.get(style_id or "", self._default_styles.get(kind))
        while style is not None and style not in found:
            found[style] = None
            style = self._styles.get(setting(style, "basedOn") or "")
        return tuple(found)

    def paragraph(self, element: Element, cell: CellStyle) -> ParagraphStyle:
        direct = properties(element.find("{*}pPr"))
        lineage = self.lineage(direct.get("pStyle"), "paragraph")
        layers = [*(self._merge([style], "pPr") for style in reversed(lineage)), direct]
        named = self._merge(lineage, "pPr") | direct
        item = named.get("numId", ""), named.get("ilvl", "")
        level = self._lists.level(*item)
        values = self._paragraph_defaults | self._merge(cell.layers, "pPr")
        for layer in layers:
            # A list's indents beat those inherited by the layer that names it, but not its own.
            if level is not None and layer.get("numId") == item[0]:
                values |= self._merge([level], "pPr")
            values |= layer
        return ParagraphStyle(lineage, cell, values, item)

    def layout(self, style: ParagraphStyle, first: Font | None) -> Layout:
        values = style.values
        own = style.lineage[0] if style.lineage else None
        names = [setting(own, "name") or "Normal", *(setting(own, "aliases") or "").split(",")]

        def measure(name: str, unit: str, unit_pt: float) -> float:
            if is_on(values.get(f"{name}Autospacing")):
                return _AUTOMATIC_SPACE_PT
            units = number(values.get(name + unit), 100)
            return units * unit_pt if units else number(values.get(name), 20) or 0.0

        alignment = values.get("jc", "left")
        alignment = _ALIGNMENTS.get(alignment, alignment)
        if is_on(values.get("bidi")):
            alignment = {"left": "right", "right": "left"}.get(alignment, alignment)
        fixed = values.get("lineRule", "auto") != "auto" and "line" in values
        first_pt = (first.font_size_pt if first else None) or self._normal_pt
        return Layout(
            tuple(filter(None, names)),
            alignment,
            measure("left", "Chars", self._normal_pt),
            measure("right", "Chars", self._normal_pt),
            measure("firstLine", "Chars", first_pt),
            measure("before", "Lines", self._line_pt),
            measure("after", "Lines", self._line_pt),
            number(values.get("line"), 20 if fixed else 240) or float(not fixed),
            fixed,
        )

    def behind(self, element: Element, style: ParagraphStyle, page: str | None) -> tuple[str, ...]:
        marks = ("{*}rPr/{*}shd", "{*}rPr/{*}highlight", "{*}rPr/{*}rStyle")
        if any(element.find(f".//{one}") is not None for one in marks):
            return ()
        fills = (self._merge(style.lineage, "rPr").get("fill"), style.values.get("fill"))
        color = next(filter(None, map(hex_color, (*fills, style.cell.fill, page))), None)
        return (color,) if color else ()

    def shift(self, run: Element) -> str:
        """Its vertical alignment, such as "superscript"."""
        if (options := run.find("{*}rPr")) is None:
            return ""
        styles = self.lineage(setting(options, "rStyle"), "character")
        inherited = (setting(style, "rPr/vertAlign") for style in styles)
        return next(filter(None, (setting(options, "vertAlign"), *inherited)), "")

    def font(self, run: Element, style: ParagraphStyle) -> Font | None:
        """None if the run is hidden."""
        direct = properties(run.find("{*}rPr"))
        key = (style.lineage, style.cell, style.values.get("fill"), *direct.items())
        if key not in self._fonts:
            self._fonts[key] = self._font(direct, style)
        return self._fonts[key]

    def _font(self, direct: Properties, style: ParagraphStyle) -> Font | None:
        below = self._run_defaults | self._merge((*style.lineage, *style.cell.layers), "rPr")
        character = self._merge(self.lineage(direct.get("rStyle"), "character"), "rPr")
        values = below | character
        for name in _TOGGLES:
            # Emphasis inside an italic paragraph is upright.
            if name in character and not is_on(self._run_defaults.get(name)):
                values[name] = str(int(is_on(below.get(name)) != is_on(character[name])))
        values |= direct
        if is_on(values.get("vanish")):
            return None
        script = "Cs" if is_on(values.get("rtl")) or is_on(values.get("cs")) else ""
        fills = (values.get("fill"), style.values.get("fill"), style.cell.fill)
        return Font(
            self._face(values.get("font.cs" if script else "font.ascii", "Times New Roman")),
            self._face(values.get("font.eastAsia", "")),
            number(values.get(f"sz{script}"), 2) or 10.0,
            is_on(values.get(f"b{script}")),
            is_on(values.get(f"i{script}")),
            values.get("u", "none") != "none",
            self._color(values) or _automatic_color(fills),
        )

    def _face(self, name: str) -> str:
        if not name.startswith(THEME_FONT):
            return name
        slot = "ea" if name.endswith("EastAsia") else "cs" if name.endswith("Bidi") else "latin"
        return self._theme.font("major" in name, slot, self._language)

    def _color(self, values: Properties) -> str | None:
        saved = hex_color(values.get("color.val"))
        role = _short_role(values.get("color.themeColor", ""))
        color = self._theme.color(_short_role(self._roles.get(role, role)))
        if color is None:
            return saved
        if tint := _byte_share(values["color.themeTint"]):
            color = with_lightness(color, tint, 1 - tint)
        elif shade := _byte_share(values["color.themeShade"]):
            color = with_lightness(color, shade, 0)
        # Word saves its own rounding of the theme's colour, which is stale if the theme changed.
        return saved if saved and color_distance(saved, color) <= 3 else color

    def _merge(self, strongest_first: Iterable[Element], kind: str) -> Properties:
        layers = tuple(strongest_first)
        if (kind, layers) not in self._merged:
            found: Properties = {}
            for layer in reversed(layers):
                found |= properties(layer.find(f"{{*}}{kind}"))
            self._merged[kind, layers] = found
        return self._merged[kind, layers]


def _short_role(role: str) -> str:
    stem = role.rstrip("12")
    return _COLOR_ROLES.get(stem, stem) + role[len(stem) :]


def _byte_share(text: str) -> float:
    try:
        return min(int(text, 16), 255) / 255
    except ValueError:
        return 0


def _automatic_color(fills: Iterable[str | None]) -> str:
    red, green, blue = bytes.fromhex(next(filter(None, map(hex_color, fills)), "FFFFFF"))
    return "FFFFFF" if 0.299 * red + 0.587 * green + 0.114 * blue < _DARK else "000000"
