"""Runs of rows that stay packed until one is asked for. Most checks look at a few cells."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


def _joined(entries: Any) -> Any:
    """One long text is pickled many times faster than its pieces."""
    with contextlib.suppress(TypeError):
        if (text := "\0".join(entries)).count("\0") == len(entries) - 1:
            return text
    return entries


def _apart(entries: Any) -> Any:
    return entries.split("\0") if isinstance(entries, str) else entries


class PackedBlock:
    """``cells`` has columns with their values and texts, and ``styles`` with a style's places."""

    def __init__(
        self,
        rows: Sequence[int],
        cells: Sequence[tuple[int, Sequence[Any], Sequence[str | None] | None]],
        styles: Sequence[tuple[int, int, Sequence[int] | None]],
    ) -> None:
        self.rows, self._styles = rows, styles
        self._cells = pickle.dumps([(at, _joined(one), _joined(texts)) for at, one, texts in cells])

    @cached_property
    def cells(self) -> Mapping[int, tuple[tuple[int, ...], list[Any], list[str | None] | None]]:
        found: dict[int, Any] = {row: ([], [], []) for row in self.rows}
        for column, values, texts in pickle.loads(self._cells):
            shown = _apart(texts) or itertools.repeat(None)
            entries = zip(found.values(), _apart(values), shown, strict=False)
            for row, value, text in entries:
                if value is not None:
                    row[0].append(column)
                    is_whole = type(value) is float and value.is_integer()
                    row[1].append(int(value) if is_whole else value)
                    row[2].append(text)
        alike: dict[tuple[int, ...], tuple[int, ...]] = {}
        return {
            row: (
                alike.setdefault(key := tuple(columns), key),
                values,
                texts if texts.count(None) < len(texts) else None,
            )
            for row, (columns, values, texts) in found.items()
            if columns
        }

    @cached_property
    def layouts(self) -> Mapping[int, Mapping[int, int]]:
        """The style of each cell, by row and then column."""
        found: list[dict[int, int]] = [{} for _ in self.rows]
        for column, style, places in self._styles:
            for at in range(len(found)) if places is None else places:
                found[at][column] = style
        alike: dict[object, dict[int, int]] = {}
        shared = (alike.setdefault(tuple(one.items()), one) for one in found)
        return dict(zip(self.rows, shared, strict=True))


class BlockRows(Mapping[int, T]):
    """What ``part`` gives of each block, with the ``loose`` rows that lie between the blocks."""

    def __init__(
        self,
        loose: Mapping[int, T],
        blocks: Sequence[PackedBlock],
        part: Callable[[PackedBlock], Mapping[int, T]],
    ) -> None:
        self._loose, self._blocks, self._part = loose, blocks, part
        self._starts = [block.rows[0] for block in blocks]

    def __getitem__(self, row: int) -> T:
        if row in self._loose:
            return self._loose[row]
        return self._part(self._blocks[bisect.bisect(self._starts, row) - 1])[row]

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(itertools.chain(self._loose, *map(self._part, self._blocks))))

    def __len__(self) -> int:
        return len(self._loose) + sum(len(self._part(block)) for block in self._blocks)
