"""A chart in words, for a judge."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import drawing_lines, setting, tag

_PARTS = {
    "tx": "name",
    "cat": "categories",
    "val": "values",
    "xVal": "x",
    "yVal": "y",
    "bubbleSize": "sizes",
}


def describe_chart(root: Element) -> str:
    title = _title(root.find("{*}chart"))
    pieces = [f"title {title}" if title else "no title"]
    for element in root.iterfind("{*}chart/{*}plotArea/*"):
        if tag(element).endswith("Chart"):
            series = " ".join(f"({_series(one)})" for one in element.iterfind("{*}ser"))
            pieces.append(f"{_kind(element)} chart with series {series or '(none)'}")
        elif tag(element).endswith("Ax") and (title := _title(element)):
            pieces.append(f"{'value' if tag(element) == 'valAx' else 'category'} axis {title}")
    # Newer kinds, such as waterfall, keep their data apart from their series.
    if kinds := dict.fromkeys(one.get("layoutId", "") for one in root.iterfind(".//{*}series")):
        ranges = ", ".join(one.text or "" for one in root.iterfind(".//{*}f"))
        pieces.append(f"{' and '.join(kinds)} chart of {ranges}")
    pieces.append("no legend" if root.find("{*}chart/{*}legend") is None else "a legend")
    return "; ".join(pieces)


def _kind(plot: Element) -> str:
    kind = tag(plot).removesuffix("Chart")
    if setting(plot, "barDir") == "col":
        kind = kind.replace("bar", "column")
    grouping = setting(plot, "grouping")
    return kind if grouping in (None, "standard") else f"{grouping} {kind}"


def _title(owner: Element | None) -> str:
    title = None if owner is None else owner.find("{*}title")
    return "" if title is None else _content(title)


def _series(series: Element) -> str:
    parts = (one for one in series if tag(one) in _PARTS)
    return ", ".join(f"{_PARTS[tag(one)]} {_content(one)}" for one in parts)


def _content(element: Element) -> str:
    lines = drawing_lines(element)
    return element.findtext(".//{*}f") or (repr(" ".join(lines)) if lines else "")
