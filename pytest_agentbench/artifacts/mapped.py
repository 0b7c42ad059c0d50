"""A list whose items are made each time that they are asked for, to save memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Mapped(Sequence[T]):
    def __init__(self, make: Callable[[Any], T], sources: Sequence[Any]) -> None:
        self._make, self._sources = make, sources

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return Mapped(self._make, self._sources[place])
        return self._make(self._sources[place])

    def __iter__(self) -> Iterator[T]:
        return map(self._make, self._sources)

    def __len__(self) -> int:
        return len(self._sources)
