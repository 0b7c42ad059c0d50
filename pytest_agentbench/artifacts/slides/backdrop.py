"""The colours that may lie behind the text of a slide's shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import number, tag
from pytest_agentbench.artifacts.slides.styles import FILLS, SlideStyles

Box = tuple[float, float, float, float]
_CLEAR = "clear"
_MOST_SHAPES = 500


class Backdrop:
    """``layers`` are the slide, its layout and its master, and ``shapes`` are theirs."""

    def __init__(
        self, layers: Sequence[Element], shapes: Sequence[Element], styles: SlideStyles
    ) -> None:
        self._layers, self._shapes, self._styles = layers, shapes, styles

    def behind(self, shape: Element) -> tuple[str, ...]:
        """Empty if a picture, a gradient or a table's style may be there."""
        colors = [self._fill(shape)]
        if colors == [_CLEAR] and len(self._shapes) <= _MOST_SHAPES:
            box = self._box(shape)
            colors = [self._background, *(one for at, one in self._filled if _overlap(at, box))]
        return () if None in colors or _CLEAR in colors else tuple(filter(None, colors))

    @cached_property
    def _background(self) -> str | None:
        found = (top.find("{*}cSld/{*}bg/*") for top in self._layers)
        if (background := next((one for one in found if one is not None), None)) is None:
            return "FFFFFF"
        if tag(background) == "bgRef":  # The theme's first background is a plain one.
            return self._styles.color_of(background) if background.get("idx") == "1001" else None
        if background.find("{*}noFill") is not None:
            return "FFFFFF"
        fill = background.find("{*}solidFill")
        return None if fill is None else self._styles.color_of(fill)

    @cached_property
    def _filled(self) -> list[tuple[Box | None, str | None]]:
        fills = ((one, self._fill(one)) for one in self._shapes)
        return [(self._box(one), fill) for one, fill in fills if fill != _CLEAR]

    def _fill(self, shape: Element) -> str | None:
        if tag(shape) not in ("sp", "tc"):
            return _CLEAR if tag(shape) == "graphicFrame" else None
        for one in self._styles.lineage(shape):
            for fill in (*one.iterfind("{*}spPr/*"), *one.iterfind("{*}tcPr/*")):
                if tag(fill) == "solidFill" and fill.find(".//{*}alpha") is None:
                    return self._styles.color_of(fill)
                if tag(fill) in (*FILLS, "grpFill"):
                    return _CLEAR if tag(fill) == "noFill" else None
            if (styled := one.find("{*}style/{*}fillRef")) is not None and styled.get("idx") != "0":
                return self._styles.color_of(styled)
        return None if tag(shape) == "tc" else _CLEAR

    @cached_property
    def _grouped(self) -> set[Element]:
        groups = (one for top in self._layers for one in top.iterfind(".//{*}grpSp"))
        return {shape for group in groups for shape in group}

    def _box(self, shape: Element) -> Box | None:
        """None if it may be anywhere, as in a group, which has its own coordinates."""
        for one in () if shape in self._grouped else self._styles.lineage(shape):
            corner, size = (one.find(f"{{*}}spPr/{{*}}xfrm/{{*}}{name}") for name in ("off", "ext"))
            if corner is not None and size is not None:
                x, y = (number(corner.get(name)) or 0 for name in "xy")
                return x, y, x + (number(size.get("cx")) or 0), y + (number(size.get("cy")) or 0)
        return None


def _overlap(one: Box | None, other: Box | None) -> bool:
    return not (one and other) or all(
        one[axis] < other[axis + 2] and other[axis] < one[axis + 2] for axis in (0, 1)
    )
