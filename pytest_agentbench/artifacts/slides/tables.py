"""What a PowerPoint table's style does to the text of each cell."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from pytest_agentbench.artifacts.office.package import is_on, tag

# PowerPoint knows its built-in styles by id, so that programs leave their definitions out.
_MEDIUM_STYLE_2 = {
    "{073A0DAA-6AF3-43AB-8588-CEC1D06C72B9}",
    "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}",
    "{21E4AEA4-8DFA-4A89-87EB-49C32662AFE0}",
    "{F5AB1C69-6EDB-4FF4-983F-18BD219EF322}",
    "{00A15C55-8517-42AA-B614-E9B94910E393}",
    "{7DF18680-E054-41AD-8BC1-D1AEF772440D}",
    "{93296810-A885-4BE3-A3E7-6D5BEEA58F35}",
}
_NO_STYLE = {"", "{2D5ABB26-0587-4C30-8999-92F81FD0307C}", "{5940675A-B579-460E-94D1-54222C63F5DA}"}
_EDGES = ("firstRow", "lastRow", "firstCol", "lastCol")
UNKNOWN = "?"


def cell_layers(
    table: Element, styles: Element | None, row: int, rows: int, column: int, columns: int
) -> list[Element]:
    """Run properties for one cell, the strongest first."""
    options = table.find("{*}tblPr")
    on = {name for name, value in ({} if options is None else options).items() if is_on(value)}
    at = (row == 0, row == rows - 1, column == 0, column == columns - 1)
    top, bottom, left, right = (here and edge in on for edge, here in zip(_EDGES, at, strict=True))
    style_id = (table.findtext("{*}tblPr/{*}tableStyleId") or "").strip().upper()
    defined = (one for one in (() if styles is None else styles))
    style = next((one for one in defined if one.get("styleId", "").upper() == style_id), None)
    if style is None:
        style = table.find("{*}tblPr/{*}tableStyle")
    if style is None:
        return _built_in(style_id, top or bottom or left or right)
    applies = {
        "nwCell": top and left,
        "neCell": top and right,
        "swCell": bottom and left,
        "seCell": bottom and right,
        **dict(zip(_EDGES, (top, bottom, left, right), strict=True)),
        f"band{(column - ('firstCol' in on)) % 2 + 1}V": "bandCol" in on and not (left or right),
        f"band{(row - ('firstRow' in on)) % 2 + 1}H": "bandRow" in on and not (top or bottom),
        "wholeTbl": True,
    }
    parts = (style.find(f"{{*}}{name}/{{*}}tcTxStyle") for name, used in applies.items() if used)
    return [as_run_properties(part) for part in parts if part is not None]


def as_run_properties(source: Element) -> Element:
    """A table's text style or a shape's font reference, spelled as an rPr."""
    layer = Element("rPr", {key: value for key, value in source.items() if value != "def"})
    reference = source if tag(source) == "fontRef" else source.find("{*}fontRef")
    if reference is not None and reference.get("idx") in ("major", "minor"):
        prefix = "+mj" if reference.get("idx") == "major" else "+mn"
        SubElement(layer, "latin", typeface=f"{prefix}-lt")
        SubElement(layer, "ea", typeface=f"{prefix}-ea")
    layer.extend(source.findall("{*}font/*"))
    if colors := [child for child in source if tag(child).endswith("Clr")]:
        SubElement(layer, "solidFill").extend(colors)
    return layer


def unknown_layer(*attributes: str) -> Element:
    """Stands for a source that sets the colour and these attributes, we do not know to what."""
    layer = Element("rPr", dict.fromkeys(attributes, UNKNOWN))
    SubElement(layer, "solidFill")
    return layer


def _built_in(style_id: str, on_edge: bool) -> list[Element]:
    if style_id in _NO_STYLE:
        return []
    if style_id not in _MEDIUM_STYLE_2:
        return [unknown_layer("b") if on_edge else unknown_layer()]
    layer = Element("rPr", {"b": "1"} if on_edge else {})
    SubElement(SubElement(layer, "solidFill"), "schemeClr", val="lt1" if on_edge else "dk1")
    return [layer]
