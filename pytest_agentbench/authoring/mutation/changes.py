"""The changes that every format shares. Each edits a copy, and says what it changed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, islice
from random import Random
from typing import TypeVar

from pytest_agentbench.authoring.mutation.content import Content, Row, Table, Text
from pytest_agentbench.authoring.mutation.figures import FIGURE, figures_in, key, other, shape
from pytest_agentbench.authoring.mutation.sources import Sources

T = TypeVar("T")

_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_GROUPED = re.compile(r"(?<![\d,.])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_LABEL = re.compile(r"[^\W\d_][^\d:：.]{2,30}(?=[:：]\s*\S{0,2}\d)")
_LEAST_WORDS = 40
_MOST_ROWS_COMPARED = 50


@dataclass
class Copy:
    """``before`` has the texts and rows of the file that the deliverable is an edit of."""

    content: Content
    sources: Sources
    before: frozenset[str]
    seed: int

    def sample(self, items: list[T]) -> list[T]:
        return Random(self.seed).sample(items, len(items))

    @cached_property
    def new(self) -> list[Text]:
        return [one for one in self.content.texts() if one.value not in self.before]

    @cached_property
    def figures(self) -> dict[str, re.Match[str]]:
        found = (one for text in self.new for s in text.slots for one in FIGURE.finditer(s.get()))
        return {key(one[0]): one for one in found}

    @cached_property
    def worked_out(self) -> list[str]:
        """The figures that are in no source."""
        return self.sample([one for one in self.figures if one not in self.sources.figures])

    def put(self, new: Mapping[str, str]) -> str:
        for text in self.new:
            text.sub(FIGURE, lambda found: new.get(key(found[0]), found[0]))
        shown = [f"{self.figures[old][0]} became {new[old]}" for old in islice(new, 3)]
        return ", ".join(shown) + (f", and {len(new) - 3} more" if len(new) > 3 else "")

    def new_rows(self, table: Table) -> list[Row]:
        return self.sample([row for row in table.rows if row.value not in self.before])


Change = Callable[[Copy], Iterator[Callable[[], str]]]
"""Yields each way to make it, in a seeded order."""


def _emptied(copy: Copy) -> Iterator[Callable[[], str]]:
    if any(one.value.strip() for one in copy.new):
        yield described(partial(_empty, copy.new), "all the text that the solution wrote is gone")


def _empty(texts: list[Text]) -> None:
    for text in texts:
        text.replace("")


def _wrong(copy: Copy, figures: list[str], form: str = "{new}") -> Callable[[], str]:
    found = (copy.figures[one] for one in figures)
    new = {key(one[0]): form.format(old=one[0], new=other(one, copy.seed)) for one in found}
    return lambda: copy.put(new)


def _figures_changed(copy: Copy) -> Iterator[Callable[[], str]]:
    if copy.figures:
        yield _wrong(copy, list(copy.figures))


def _one_figure_changed(copy: Copy) -> Iterator[Callable[[], str]]:
    return (_wrong(copy, [one]) for one in copy.worked_out if len(copy.figures) > 1)


def _candidates_listed(copy: Copy) -> Iterator[Callable[[], str]]:
    if figures := copy.worked_out or list(copy.figures):
        yield _wrong(copy, figures, "{old} or {new}")


def _figures_swapped(copy: Copy) -> Iterator[Callable[[], str]]:
    groups = defaultdict(list)
    for name, found in copy.figures.items():
        groups[shape(found)].append(name)
    new = {
        name: copy.figures[names[at - 1]][0]
        for names in groups.values()
        for at, name in enumerate(names if names[1:] else ())
    }
    if new:
        yield lambda: copy.put(new)


def _stale_source(copy: Copy) -> Iterator[Callable[[], str]]:
    present = figures_in("\n".join(one.value for one in copy.content.texts()))
    by_file: dict[str, dict[str, str]] = defaultdict(dict)
    for name in (one for one in copy.figures if one in copy.sources.rivals):
        rival, file = copy.sources.rivals[name]
        by_file[file] |= {} if key(rival) in present else {name: rival}

    def edit(file: str) -> str:
        return f"{copy.put(by_file[file])}, as in {file}"

    return (partial(edit, file) for file in copy.sample(list(filter(by_file.get, by_file))))


def _cells_swapped(copy: Copy) -> Iterator[Callable[[], str]]:
    def edit(table: Table, column: int, one: Text, rival: Text) -> Callable[[], str]:
        def swap() -> str:
            first, second = one.value, rival.value
            one.replace(second)
            rival.replace(first)
            heading = table.header[column].value if column < len(table.header) else column + 1
            return f"in column {heading!r} of {table.name}, {first[:40]!r} and {second[:40]!r}"

        return lambda: f"{swap()} changed places"

    columns = [(one, at) for one in copy.content.tables if one.rows for at in range(_width(one))]
    for table, at in copy.sample(columns):
        rows = [row.cells for row in copy.new_rows(table)[:_MOST_ROWS_COMPARED]]
        for one, rival in combinations(rows, 2):
            differing = [a for a, b in zip(one, rival, strict=False) if a.value != b.value]
            # With one difference only, the swap would be the same rows in another order.
            if differing[1:] and one[at] in differing and one[at].slots and rival[at].slots:
                yield edit(table, at, one[at], rival[at])
                break


def _width(table: Table) -> int:
    return min(len(row.cells) for row in table.rows)


def _on_rows(how: str, pick: Callable[[Row], Callable[[], object] | None]) -> Change:
    def ways(copy: Copy) -> Iterator[Callable[[], str]]:
        for table in copy.sample(list(copy.content.tables)):
            for row in copy.new_rows(table)[:1]:
                if edit := pick(row):
                    yield described(edit, f"the row {row.value[:60]!r} of {table.name} {how}")

    return ways


def described(edit: Callable[[], object], description: str) -> Callable[[], str]:
    return lambda: "" if edit() is False else description


def _section_lost(copy: Copy) -> Iterator[Callable[[], str]]:
    for name, drop in copy.sample(list(copy.content.parts.items())):
        yield described(drop, f"{name} is gone")
    written = [one for one in copy.content.prose if one.value.strip() and one in copy.new]
    if not copy.content.parts and len(written) >= 4:
        lost = written[len(written) // 2 :]
        said = f"the prose from {lost[0].value[:40]!r} on is gone"
        yield described(partial(_empty, lost), said)


def _words_shuffled(copy: Copy) -> Iterator[Callable[[], str]]:
    written = [one for one in copy.content.prose if one in copy.new]
    words = copy.sample([w for one in written for s in one.slots for w in _WORD.findall(s.get())])

    def edit() -> str:
        for text in written:
            text.sub(_WORD, lambda _: words.pop())
        return "the words of its prose are in random order"

    yield from [edit] * (len(words) >= _LEAST_WORDS)


def _number_format(copy: Copy) -> Iterator[Callable[[], str]]:
    # An edit must keep to the style of what is already there.
    found = next(filter(None, (_GROUPED.search(one.value) for one in copy.new)), None)

    def edit() -> None:
        for text in copy.new:
            text.sub(_GROUPED, lambda at: at[0].replace(",", ""))

    if found and not copy.sources.fix_the_format and not copy.before:
        yield described(edit, f"{found[0]} and its like have no commas")


def _rows_reordered(copy: Copy) -> Iterator[Callable[[], str]]:
    for table in () if copy.sources.fix_the_order or copy.before else copy.content.tables:
        if table.reorder and len(table.rows) > 2 and not table.rows[0].value[:1].isdigit():
            yield described(table.reorder, f"the first two rows of {table.name} changed places")


def _label_reworded(copy: Copy) -> Iterator[Callable[[], str]]:
    """Only labels in the solution's own words, since the task may prescribe any other."""
    headings = [one for table in copy.content.tables for one in table.header if one.slots]
    labels = [(one, one.value) for one in headings if not re.search(r"[\d_]", one.value)]
    labels += [(one, at[0]) for one in copy.content.prose if (at := _LABEL.match(one.value))]
    own = [one for one in labels if one[0] in copy.new and not copy.sources.mention(one[1])]

    def edit() -> str:
        for text, label in own:
            added = " (checked)" if label.isascii() else "（已核）"
            text.sub(re.compile(f"^{re.escape(label)}"), lambda at: at[0] + added)  # noqa: B023
        return f"the label {own[0][1]!r} and its like say that they were checked"

    yield from [edit] * bool(own)


# With the most copies of one file that each makes.
SHARED: dict[str, tuple[Change, int]] = {
    "emptied": (_emptied, 1),
    "figures-changed": (_figures_changed, 1),
    "one-figure-changed": (_one_figure_changed, 3),
    "figures-swapped": (_figures_swapped, 1),
    "stale-source": (_stale_source, 2),
    "candidates-listed": (_candidates_listed, 1),
    "cells-swapped": (_cells_swapped, 6),
    "row-lost": (_on_rows("is gone", lambda row: row.drop), 2),
    "row-repeated": (_on_rows("is there twice", lambda row: row.repeat), 1),
    "section-lost": (_section_lost, 2),
    "words-shuffled": (_words_shuffled, 1),
    "number-format": (_number_format, 1),
    "rows-reordered": (_rows_reordered, 1),
    "label-reworded": (_label_reworded, 1),
}
HARMLESS = ("number-format", "rows-reordered", "label-reworded", "resaved")
KINDS = (
    *("missing", "unedited", *SHARED, "from-wrong-solution", "invisible", "hidden"),
    *("formulas-frozen", "blank", "silent", "cut-short", "reversed", "resaved"),
)
