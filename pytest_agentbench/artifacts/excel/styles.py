"""The styles of an xlsx workbook, with every colour as RGB."""

from __future__ import annotations

import colorsys
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.styles.numbers import BUILTIN_FORMATS

from pytest_agentbench.artifacts.excel.cell_formatting import ANY, Style
from pytest_agentbench.artifacts.office.package import setting

# Cells number the light and dark colours the other way round from the theme's own order.
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
# Date formats that East Asian editions of Excel build in, and openpyxl does not know.
_ASIAN_DATES = {*range(27, 32), 36, *range(50, 55), 57, 58}
BLACK, WHITE = "000000", "FFFFFF"
PLAIN_FONT = {"bold": False, "italic": False, "underline": False, "font_color_rgb": BLACK}


def builtin_format(number: int) -> str:
    return (
        'yyyy"年"m"月"d"日"' if number in _ASIAN_DATES else BUILTIN_FORMATS.get(number, "General")
    )


def _tinted(rgb: str, tint: float) -> str:
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(rgb)))
    light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
    parts = colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation)
    return bytes(round(part * 255) for part in parts).hex().upper()


class WorkbookStyles:
    def __init__(self, root: Element, theme: Element) -> None:
        slots = (theme.find(f".//{{*}}clrScheme/{{*}}{name}/*") for name in _THEME)
        self._theme = [ANY if one is None else one.get("lastClr", one.get("val")) for one in slots]
        palette = root.findall("{*}colors/{*}indexedColors/*")
        self._palette = [one.get("rgb", "") for one in palette] + [*COLOR_INDEX[len(palette) : 64]]
        self._palette[64:] = [BLACK, WHITE]
        codes = {one.get("numFmtId"): one.get("formatCode") for one in root.findall("{*}numFmts/*")}
        fonts = [{**PLAIN_FONT, **self.font(one)} for one in root.findall("{*}fonts/*")]
        fills = [self._fill(one) for one in root.findall("{*}fills/*")]
        self.of_cells: list[Style] = []
        for one in root.findall("{*}cellXfs/*") or [Element("xf")]:
            code, alignment = one.get("numFmtId", "0"), one.find("{*}alignment")
            aligned = {} if alignment is None else alignment.attrib
            self.of_cells.append(
                {
                    **(fonts[int(one.get("fontId", 0))] if fonts else PLAIN_FONT),
                    "fill_color_rgb": fills[int(one.get("fillId", 0))] if fills else None,
                    "number_format": codes.get(code) or builtin_format(int(code)),
                    "horizontal_alignment": aligned.get("horizontal", "general"),
                    "vertical_alignment": aligned.get("vertical", "bottom"),
                }
            )
        self.of_rules = [self._difference(one) for one in root.findall("{*}dxfs/*")]

    def font(self, font: Element) -> dict[str, Any]:
        """Only what the element sets."""
        found: dict[str, Any] = {}
        if name := setting(font, "name") or setting(font, "rFont"):
            found["font_name"] = name
        if size := setting(font, "sz"):
            found["font_size_pt"] = float(size)
        for key, child in (("bold", "b"), ("italic", "i"), ("underline", "u")):
            if font.find(f"{{*}}{child}") is not None:
                found[key] = setting(font, child) not in ("0", "false", "none")
        if (colour := font.find("{*}color")) is not None:
            found["font_color_rgb"] = self._colour(colour)
        return found

    def _colour(self, colour: Element | None) -> str:
        if colour is None:
            return BLACK
        rgb: str | None = colour.get("rgb", BLACK)
        if (index := colour.get("theme")) is not None:
            rgb = dict(enumerate(self._theme)).get(int(index), ANY)
        elif (index := colour.get("indexed")) is not None:
            rgb = dict(enumerate(self._palette)).get(int(index), BLACK)
        if not rgb or rgb == ANY:
            return ANY
        tint = float(colour.get("tint", 0))
        return _tinted(rgb[-6:], tint) if tint else rgb[-6:].upper()

    def _fill(self, fill: Element) -> str | None:
        if fill.find("{*}gradientFill") is not None:
            stops = dict.fromkeys(map(self._colour, fill.findall(".//{*}color")))
            return " to ".join(stops)
        pattern = fill.find("{*}patternFill")
        if pattern is None or pattern.get("patternType", "none") == "none":
            return None
        return self._colour(pattern.find("{*}fgColor"))

    def _difference(self, change: Element) -> Style:
        font = change.find("{*}font")
        found = {} if font is None else self.font(font)
        # Unlike a cell's solid fill, a rule's is its background colour.
        if (colour := change.find("{*}fill/{*}patternFill/{*}bgColor")) is not None:
            found["fill_color_rgb"] = self._colour(colour)
        elif change.find("{*}fill") is not None:
            found["fill_color_rgb"] = ANY
        if (code := change.find("{*}numFmt")) is not None:
            found["number_format"] = code.get("formatCode")
        return found
