"""A file of any format as text, tables and parts that can be edited."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, MutableSequence, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

Edit = Callable[[], object]
OwnChanges = dict[tuple[str, str], Edit]


class Slot(NamedTuple):
    """Text that is stored in one place, such as a run of one style."""

    get: Callable[[], str]
    set: Callable[[str], object]


def item_slot(holder: Any, key: Any) -> Slot:
    return Slot(partial(holder.__getitem__, key), partial(holder.__setitem__, key))


@dataclass(eq=False)
class Text:
    """A paragraph or a cell."""

    slots: Sequence[Slot]

    @property
    def value(self) -> str:
        return "".join(slot.get() for slot in self.slots)

    def replace(self, text: str) -> None:
        for number, slot in enumerate(self.slots):
            slot.set("" if number else text)

    def sub(self, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]) -> None:
        for slot in self.slots:
            if (new := pattern.sub(change, old := slot.get())) != old:
                slot.set(new)


@dataclass
class Row:
    cells: Sequence[Text]
    drop: Edit
    repeat: Edit | None = None

    @property
    def value(self) -> str:
        return " | ".join(cell.value for cell in self.cells)


def listed_row(rows: MutableSequence[Any], at: int, cells: Sequence[Text]) -> Row:
    return Row(cells, partial(rows.pop, at), lambda: rows.insert(at, rows[at]))


@dataclass
class Table:
    """``reorder`` lets the first two rows change places."""

    name: str
    header: Sequence[Text]
    rows: Sequence[Row]
    reorder: Edit | None = None


def exchange(items: MutableSequence[Any], at: int) -> None:
    items[at : at + 2] = items[at : at + 2][::-1]


@dataclass
class Content:
    """``parts`` removes a slide, a page or the like, by its name.

    ``own`` has the changes that only this format has, by their kind and description. One that
    returns False had nothing to change.
    """

    save: Callable[[], bytes]
    prose: Sequence[Text] = ()
    tables: Sequence[Table] = ()
    parts: Mapping[str, Edit] = field(default_factory=dict)
    own: Mapping[tuple[str, str], Edit] = field(default_factory=dict)

    def texts(self) -> Iterator[Text]:
        yield from self.prose
        for table in self.tables:
            yield from table.header
            yield from (cell for row in table.rows for cell in row.cells)
