"""One layer of Word formatting, flattened so that a stronger layer overrides it key by key."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import tag

Properties = dict[str, str]

_SIDES = {"start": "left", "end": "right", "startChars": "leftChars", "endChars": "rightChars"}
_SWITCHES = {"b", "i", "bCs", "iCs", "vanish", "rtl", "cs", "bidi"}
_VALUES = {"sz", "szCs", "rStyle", "pStyle", "jc"}
_COLOR_KEYS = ("val", "themeColor", "themeTint", "themeShade")
_FONT_SLOTS = {"ascii": "asciiTheme", "eastAsia": "eastAsiaTheme", "cs": "cstheme"}
THEME_FONT = "\0"
"""Starts the name of a theme's font. No XML file can hold this character."""


def properties(holder: Element | None) -> Properties:
    """The content of an rPr or a pPr."""
    found: Properties = {}
    for child in () if holder is None else holder:
        name = tag(child)
        given = {key.rpartition("}")[2]: value for key, value in child.items()}
        if name in _SWITCHES:
            found[name] = given.get("val", "1")
        elif name in _VALUES | {"u"} and "val" in given:
            found[name] = given["val"]
        elif name == "rFonts":
            found |= _fonts(given)
        elif name == "color":
            found |= {f"color.{key}": given.get(key, "") for key in _COLOR_KEYS}
        elif name == "shd":
            found["fill"] = given.get("fill", "")
        elif name == "numPr":
            found |= {tag(one): next(iter(one.attrib.values()), "") for one in child}
        elif name == "spacing":
            found |= {"lineRule": "auto", **given} if "line" in given else given
        elif name == "ind":
            found |= _indents(given)
    return found


def _fonts(given: Properties) -> Properties:
    return {
        f"font.{slot}": face
        for slot, themed in _FONT_SLOTS.items()
        if (face := THEME_FONT + given[themed] if themed in given else given.get(slot))
    }


def _indents(given: Properties) -> Properties:
    """A hanging indent is a negative first line."""
    found = {_SIDES.get(key, key): value for key, value in given.items()}
    for unit in ("", "Chars"):
        hanging = given.get(f"hanging{unit}")
        if hanging and (hanging != "0" or f"firstLine{unit}" not in given):
            found[f"firstLine{unit}"] = f"-{hanging}".removeprefix("--")
    return found
