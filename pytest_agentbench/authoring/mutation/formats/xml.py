"""Editing XML in place, so that all else in a file stays as it was."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree

from pytest_agentbench.artifacts.text.markup import Element, name_of
from pytest_agentbench.authoring.mutation.content import Row, Slot, Table, Text
from pytest_agentbench.conditions.noise.office import pack, unpack


class Parts:
    """The members of an Office file. Those that were asked for are written anew."""

    def __init__(self, source: Path | bytes) -> None:
        self.members = unpack(source.read_bytes() if isinstance(source, Path) else source)
        self._roots: dict[str, Element] = {}

    def __getitem__(self, name: str) -> Element:
        if name not in self._roots:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            self._roots[name] = etree.fromstring(self.members[name], parser)
        return self._roots[name]

    def under(self, folder: str) -> list[str]:
        names = (one for one in self.members if one.rpartition("/")[0] == folder)
        return sorted(
            (one for one in names if one.endswith(".xml")), key=lambda one: (len(one), one)
        )

    def save(self) -> bytes:
        write = partial(etree.tostring, encoding="UTF-8", standalone=True)
        return pack(self.members | {name: write(root) for name, root in self._roots.items()})


def slot(element: Element, place: str = "text") -> Slot:
    return Slot(lambda: getattr(element, place) or "", partial(setattr, element, place))


def child(parent: Element, name: str, at: int = 0, **attributes: str) -> Element:
    """The child of that name in the parent's namespace, made at ``at`` if there is none."""
    if (found := parent.find(f"{{*}}{name}")) is None:
        found = parent.makeelement(parent.tag.replace(f"}}{name_of(parent)}", f"}}{name}"))
        parent.insert(at, found)
    found.attrib.update(attributes)
    return found


def remove(element: Element) -> None:
    element.getparent().remove(element)


def tables_of(
    roots: Iterable[Element], tags: Sequence[str], text_of: Callable[[Element], Text]
) -> list[Table]:
    """``tags`` name a table, a row and a cell."""
    found: list[Table] = []
    for table in (one for root in roots for one in root.iter(tags[0])):
        elements: list[Any] = [one for one in table.iter(tags[1]) if text_of(one).value.strip()]
        rows = [
            Row(
                list(map(text_of, one.iterchildren(*tags[2:]))),
                partial(remove, one),
                partial(one.addnext, deepcopy(one)),
            )
            for one in elements
        ]
        reorder = partial(elements[2].addnext, elements[1]) if elements[2:] else None
        found += [
            Table(f"table {len(found) + 1}", one.cells, rows[1:], reorder) for one in rows[:1]
        ]
    return found
