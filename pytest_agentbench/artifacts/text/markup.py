"""Parsing untrusted XML, and the text of a tree of elements."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.text.encoding import decode

Element = Any
TextAround = tuple[str, str] | None
"""What goes before and after an element's content, or None to leave the element out."""


def parse_xml(data: bytes, what: str) -> tuple[Element | None, str | None]:
    """The root, or what can be saved of it, and why the document is not well-formed."""
    try:
        return etree.fromstring(data, _parser(resolve_entities="internal")), None
    except etree.XMLSyntaxError as error:
        defect = f"it is not valid {what} ({error.msg})"
    lenient = _parser(resolve_entities=False, recover=True, encoding="utf-8")
    try:
        return etree.fromstring(decode(data).strip().encode(), lenient), defect
    except etree.XMLSyntaxError:
        return None, defect


def _parser(**options: object) -> Any:
    # huge_tree admits embedded pictures. The bound on entity expansion stays in force.
    return etree.XMLParser(load_dtd=False, no_network=True, huge_tree=True, **options)


def name_of(element: Element) -> str:
    """The tag without its namespace. Comments and their like have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def flatten(
    root: Element,
    render: Callable[[Element], TextAround],
    holds_text: Callable[[Element], bool] = lambda element: True,
) -> str:
    """The text below ``root``, with white space collapsed as a browser does."""
    pieces = []
    pending: list[Element | str] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
        elif (around := render(item)) is not None:
            shown = bool(name_of(item)) and holds_text(item)
            pending.append(around[1])
            for child in reversed(item):
                pending += [_collapsed(child.tail if shown else "", item), child]
            pending += [_collapsed(item.text if shown else "", item), around[0]]
    lines = (
        re.sub(" +", " ", line).strip() for line in raised.settled("".join(pieces)).split("\n")
    )
    return "\n".join(filter(None, lines))


def _collapsed(text: str | None, parent: Element) -> str:
    if not text or parent.tag in ("pre", "code", "textarea"):
        return text or ""
    # A line break in the source puts no space between two Chinese characters.
    text = re.sub(r"(?<=[\u2e80-\u9fff])[ \t]*\n\s*(?=[\u2e80-\u9fff])", "", text)
    return re.sub(r"[ \t\r\n]+", " ", text)


def with_source(text: str, source: str) -> str:
    """An outline: what shows, and then the markup without its embedded files."""
    source = re.sub(r"(?<=;base64,)[A-Za-z0-9+/=\s]{200,}", "...", source)
    return f"## Text\n{text or '(none)'}\n\n## Source\n{source}"


def read_xml(path: Path) -> Document:
    data = path.read_bytes()
    text = decode(data)
    root, defect = parse_xml(data, "XML")
    values = [text] if defect else []
    for element in () if root is None else root.iter():
        values += [element.text, element.tail, *(element.values() if name_of(element) else ())]
    fields = "\n".join(value for value in values if value and value.strip())
    flowing = "" if root is None else flatten(root, _in_prose)
    return Document("xml", text, spellings=(fields, flowing), fields=fields, defect=defect)


def _in_prose(element: Element) -> TextAround:
    """An element with text beside it is part of a sentence. Any other is a value of its own."""
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else getattr(parent, "text", "")
    return ("", "") if f"{before or ''}{element.tail or ''}".strip() else ("\n", "\n")
