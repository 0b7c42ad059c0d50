"""The formatting that PowerPoint shows, after the shape, layout, master and theme."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import is_on, number, tag
from pytest_agentbench.artifacts.office.styled_text import Font
from pytest_agentbench.artifacts.office.theme import Theme
from pytest_agentbench.artifacts.slides.tables import UNKNOWN, as_run_properties

_OWN_KINDS = ("title", "dt", "ftr", "sldNum", "hdr")
FILLS = ("solidFill", "gradFill", "noFill", "pattFill", "blipFill")


def placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def master_kind(mark: Element) -> str:
    """The kind of the master's placeholder that this one descends from."""
    kind = mark.get("type", "").replace("ctrTitle", "title")
    return kind if kind in _OWN_KINDS else "body"


class SlideStyles:
    def __init__(
        self, presentation: Element, slide: Element, layout: Element, master: Element, theme: Theme
    ) -> None:
        self._defaults = presentation.findall("{*}defaultTextStyle")
        self._layout, self._master, self._theme = layout, master, theme
        maps = [
            *slide.findall("{*}clrMapOvr/{*}overrideClrMapping"),
            *layout.findall("{*}clrMapOvr/{*}overrideClrMapping"),
            *master.findall("{*}clrMap"),
        ]
        self._roles = maps[0].attrib if maps else {}

    def sources(self, shape: Element, beneath: Sequence[Element] = ()) -> list[Element]:
        """The list styles and run properties that a shape's text inherits, the strongest first."""
        found = []
        lineage = self.lineage(shape)
        for one in lineage:
            found += one.findall("{*}txBody/{*}lstStyle")
            found += map(as_run_properties, one.findall("{*}style/{*}fontRef"))
        found += beneath
        marks = [mark for one in lineage if (mark := placeholder(one)) is not None]
        kind = master_kind(marks[-1]) if marks else ""
        if kind in ("title", "body"):
            found += self._master.findall(f"{{*}}txStyles/{{*}}{kind}Style")
        other = self._master.findall("{*}txStyles/{*}otherStyle")
        return found + (other + self._defaults if tag(shape) == "tc" else self._defaults + other)

    def font(
        self, run: Element, paragraph: Element, sources: list[Element], scale: float = 1
    ) -> Font:
        options = paragraph.find("{*}pPr")
        level = int(number(None if options is None else options.get("lvl")) or 0) + 1
        layers = run.findall("{*}rPr") + paragraph.findall("{*}pPr/{*}defRPr")
        for source in sources:
            if tag(source) in ("rPr", "defRPr"):
                layers.append(source)
            else:
                layers += source.findall(f"{{*}}lvl{level}pPr/{{*}}defRPr")
                layers += source.findall("{*}defPPr/{*}defRPr")

        def value(name: str, default: str) -> str:
            return next(filter(None, (layer.get(name) for layer in layers)), default)

        def switch(name: str) -> bool | None:
            return None if value(name, "0") == UNKNOWN else is_on(value(name, "0"))

        def face(slot: str, default: str) -> str:
            names = (one.get("typeface") for top in layers for one in top.findall(f"{{*}}{slot}"))
            name = next(filter(None, names), default)
            if not name.startswith(("+mj-", "+mn-")):
                return name
            slot = name[4:].replace("lt", "latin")
            languages = (value("lang", ""), value("altLang", ""))
            language = next((one for one in languages if one[:2] in ("zh", "ja", "ko")), "")
            return self._theme.font(name.startswith("+mj"), slot, language)

        size = number(value("sz", "1800"), 100)
        link = run.find("{*}rPr/{*}hlinkClick")
        keeps_color = link is None or link.find(".//{*}hlinkClr[@val='tx']") is not None
        return Font(
            face("latin", "+mn-lt"),
            face("ea", "+mn-ea"),
            size if size is None or scale == 1 else float(round(size * scale)),
            switch("b"),
            switch("i"),
            link is not None or value("u", "none") != "none",
            self._color(layers) if keeps_color else self._theme.color("hlink", self._roles),
        )

    def _color(self, layers: list[Element]) -> str | None:
        """Empty if the text has no single colour."""
        fill = next((one for layer in layers for one in layer if tag(one) in FILLS), None)
        if fill is None:
            return self._theme.color("tx1", self._roles) or "000000"
        if tag(fill) != "solidFill":
            return ""
        return self.color_of(fill)

    def color_of(self, fill: Element) -> str | None:
        return self._theme.drawing_color(fill[0], self._roles) if len(fill) else None

    def lineage(self, shape: Element) -> list[Element]:
        mark = placeholder(shape)
        if mark is None:
            return [shape]
        found = [shape]
        offered = _placeholders(self._layout)
        alike = [one for one in offered if master_kind(one[1]) == master_kind(mark)]
        same = [one for one in (*alike, *offered) if one[1].get("idx", "0") == mark.get("idx", "0")]
        if parents := (alike if mark.get("type") and "idx" not in mark.attrib else same or alike):
            found.append(parents[0][0])
            mark = parents[0][1]
        kind = master_kind(mark)
        roots = [one for one, its in _placeholders(self._master) if master_kind(its) == kind]
        return found + roots[:1]


def _placeholders(root: Element) -> list[tuple[Element, Element]]:
    shapes = root.iterfind(".//{*}sp")
    return [(shape, mark) for shape in shapes if (mark := placeholder(shape)) is not None]
