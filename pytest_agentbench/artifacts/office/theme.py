"""The fonts and colours that an Office file names by their role in its theme."""

from __future__ import annotations

import colorsys
import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import number, tag

_ROLES = {"tx1": "dk1", "tx2": "dk2", "bg1": "lt1", "bg2": "lt2"}
_SCRIPTS = {"ja": "Jpan", "ko": "Hang", "zh-tw": "Hant", "zh-hk": "Hant", "zh-mo": "Hant"}
Channels = tuple[float, ...]


class Theme:
    def __init__(self, root: Element | None) -> None:
        self._root = Element("theme") if root is None else root
        scheme = self._root.iterfind("{*}themeElements/{*}clrScheme/*")
        self._colors = {tag(one): hex_color(_literal(one[0])) for one in scheme if len(one)}

    def font(self, major: bool, slot: str, language: str = "") -> str:
        """``slot`` is latin, ea or cs. An empty ea slot defers to the font for the language."""
        kind = "major" if major else "minor"
        fonts = self._root.findall(f"{{*}}themeElements/{{*}}fontScheme/{{*}}{kind}Font/*")
        faces = {one.get("script", tag(one)): one.get("typeface", "") for one in fonts}
        script = _SCRIPTS.get(language.lower()) or _SCRIPTS.get(language[:2].lower(), "Hans")
        return faces.get(slot) or (faces.get(script, "") if slot == "ea" else "")

    def color(self, role: str, roles: Mapping[str, str] = _ROLES) -> str | None:
        return self._colors.get(roles.get(role) or _ROLES.get(role, role))

    def drawing_color(self, element: Element, roles: Mapping[str, str]) -> str | None:
        """The value of a DrawingML colour, such as schemeClr, with its adjustments."""
        if tag(element) == "schemeClr":
            color = self.color(element.get("val", ""), roles)
        elif tag(element) == "prstClr":
            color = _preset(element.get("val", ""))
        elif tag(element) == "scrgbClr":
            color = _hex(tuple(_gamma(_share(element.get(name))) for name in "rgb"))
        else:
            color = hex_color(_literal(element))
        if color is None:
            return None
        rgb = _channels(color)
        for change in element:
            kind, amount = tag(change), _share(change.get("val"))
            if kind in ("lumMod", "lumOff"):
                rgb = (
                    _with_lightness(rgb, amount, 0)
                    if kind == "lumMod"
                    else _with_lightness(rgb, 1, amount)
                )
            elif kind in ("shade", "tint"):
                white = 1 - amount if kind == "tint" else 0
                rgb = tuple(_gamma(_linear(one) * amount + white) for one in rgb)
            elif not kind.startswith("alpha"):
                return None
        return _hex(rgb)


def hex_color(text: str | None) -> str | None:
    found = re.fullmatch(r"#?([0-9A-F]{6})", (text or "").upper())
    return found[1] if found else None


def with_lightness(color: str, factor: float, offset: float) -> str:
    return _hex(_with_lightness(_channels(color), factor, offset))


def color_distance(one: str, other: str) -> int:
    return max(abs(a - b) for a, b in zip(bytes.fromhex(one), bytes.fromhex(other), strict=True))


def _literal(color: Element) -> str | None:
    system = {"windowText": "000000", "window": "FFFFFF"}
    return color.get("lastClr") or system.get(color.get("val", ""), color.get("val"))


def _preset(name: str) -> str | None:
    from PIL import ImageColor

    for short, full in (("dk", "dark"), ("lt", "light"), ("med", "medium")):
        name = re.sub(f"^{short}(?=[A-Z])", full, name)
    if name.lower() not in ImageColor.colormap:
        return None
    return bytes(ImageColor.getrgb(name)).hex().upper()


def _share(text: str | None) -> float:
    return number(text, 100_000) or 0


def _channels(color: str) -> Channels:
    return tuple(one / 255 for one in bytes.fromhex(color))


def _hex(rgb: Channels) -> str:
    return "".join(f"{round(_bounded(one) * 255):02X}" for one in rgb)


def _with_lightness(rgb: Channels, factor: float, offset: float) -> Channels:
    hue, light, saturation = colorsys.rgb_to_hls(*rgb)
    return colorsys.hls_to_rgb(hue, _bounded(light * factor + offset), saturation)


def _bounded(value: float) -> float:
    return min(1.0, max(0.0, value))


def _linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def _gamma(value: float) -> float:
    value = _bounded(value)
    return value * 12.92 if value <= 0.0031308 else float(1.055 * value ** (1 / 2.4) - 0.055)
