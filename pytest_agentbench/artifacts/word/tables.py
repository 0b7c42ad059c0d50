"""Which parts of a Word table's style reach each of its cells."""

from __future__ import annotations

from typing import NamedTuple
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import attribute, is_on, number, setting

_LOOK_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}


class CellStyle(NamedTuple):
    layers: tuple[Element, ...]
    """Styles and their conditional parts, the strongest first."""
    fill: str | None


OUTSIDE = CellStyle((), None)


class TableStyle:
    def __init__(self, table: Element, lineage: tuple[Element, ...]) -> None:
        self._table = table
        self._lineage = lineage
        look = table.find("{*}tblPr/{*}tblLook")
        try:
            bits = int(attribute(look) or ("04A0" if look is None else "0"), 16)
        except ValueError:
            bits = 0
        self._look = {
            name
            for name, bit in _LOOK_BITS.items()
            if is_on(attribute(look, name) or ("1" if bits & bit else "0"))
        }
        self._parts: dict[str | None, list[Element]] = {}
        for style in lineage:
            for part in style.findall("{*}tblStylePr"):
                self._parts.setdefault(attribute(part, "type"), []).append(part)
        self._band_sizes = {side: self._band_size(side) for side in ("Row", "Col")}

    def cell(self, cell: Element, row: int, rows: int, column: int, columns: int) -> CellStyle:
        top = row == 0 and "firstRow" in self._look
        bottom = row == rows - 1 and "lastRow" in self._look
        left = column == 0 and "firstColumn" in self._look
        right = column == columns - 1 and "lastColumn" in self._look
        row_band = (row - ("firstRow" in self._look)) // self._band_sizes["Row"] % 2 + 1
        column_band = (column - ("firstColumn" in self._look)) // self._band_sizes["Col"] % 2 + 1
        applies = {
            "nwCell": top and left,
            "neCell": top and right,
            "swCell": bottom and left,
            "seCell": bottom and right,
            "firstRow": top,
            "lastRow": bottom,
            "firstCol": left,
            "lastCol": right,
            f"band{row_band}Horz": not (top or bottom or "noHBand" in self._look),
            f"band{column_band}Vert": not (left or right or "noVBand" in self._look),
            "wholeTable": True,
        }
        parts = [part for name, on in applies.items() if on for part in self._parts.get(name, ())]
        layers = (*parts, *self._lineage)
        shades = [one.find("{*}tcPr/{*}shd") for one in (cell, *layers)]
        shades.insert(1, self._table.find("{*}tblPr/{*}shd"))
        fills = (attribute(shade, "fill") for shade in shades)
        return CellStyle(layers, next(filter(None, fills), None))

    def _band_size(self, side: str) -> int:
        path = f"tblPr/tblStyle{side}BandSize"
        sizes = (number(setting(one, path)) for one in (self._table, *self._lineage))
        return max(1, int(next(filter(None, sizes), 1)))
