"""One state of a task's files, in the small form that every record carries."""

from __future__ import annotations

import hashlib
import heapq
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeGuard

_MOST_ENTRIES = 100
_MOST_NAMED = 5
_MODULUS = 1 << 32


@dataclass(frozen=True)
class TaskVersion:
    """``aliases`` are the digests that the first release gives the same files.

    ``files`` is what ``short_listing`` returns. The first release stored none.
    """

    digest: str | None
    aliases: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)

    def same_as(self, other: TaskVersion) -> bool:
        return not {self.digest, *self.aliases}.isdisjoint((other.digest, *other.aliases))

    def differences(self, other: TaskVersion) -> list[str]:
        """The files that differ, and the large folders in which some do. Empty if unknown."""
        if not self.files or not other.files:
            return []
        folders = sorted(name for name in (*self.files, *other.files) if _is_folder(name))
        totals: dict[str, int] = defaultdict(int)
        for sign, side in ((1, self.files), (-1, other.files)):
            for name, value in side.items():
                holder = next((one for one in folders if name.startswith(one)), name)
                totals[holder] += sign * int(value, 16)
        return sorted(name for name, total in totals.items() if total % _MODULUS)


def short_listing(hashes: Mapping[str, bytes]) -> dict[str, str]:
    """A short hash for each file, or for a whole ``folder/`` where the list would grow long.

    A folder's hash is the sum of its files', so listings that stop at other depths still compare.
    """
    values = {
        name: int.from_bytes(hashlib.sha256(os.fsencode(name) + content).digest()[:4])
        for name, content in hashes.items()
    }
    entries = {"": list(values)}
    smallest = [(len(values), "")]
    while smallest:
        folder = heapq.heappop(smallest)[1]
        children = defaultdict(list)
        for name in entries[folder]:
            children[name[: name.find("/", len(folder)) + 1 or None]].append(name)
        if len(entries) - 1 + len(children) <= _MOST_ENTRIES:
            del entries[folder]
            entries |= children
            for child in filter(_is_folder, children):
                heapq.heappush(smallest, (len(children[child]), child))
    return {
        entry: f"{sum(values[name] for name in names) % _MODULUS:08x}"
        for entry, names in sorted(entries.items())
    }


def is_listing(stored: object) -> TypeGuard[dict[str, str]]:
    return isinstance(stored, dict) and all(
        isinstance(one, str) and re.fullmatch("[0-9a-f]{8}", one) for one in stored.values()
    )


def named(files: Sequence[str]) -> str:
    """The first few, in brackets after a space, to follow words such as "has changed"."""
    shown = [f"a file in {one or './'}" if _is_folder(one) else one for one in files[:_MOST_NAMED]]
    more = f" and {len(files) - _MOST_NAMED:,} more" if files[_MOST_NAMED:] else ""
    return f" ({', '.join(shown)}{more})" if files else ""


def _is_folder(entry: str) -> bool:
    return not entry or entry.endswith("/")
