"""Finding the seed file that a deliverable is an edit of, and the difference between the two."""

from __future__ import annotations

import difflib
import re
from contextlib import suppress
from pathlib import Path

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.core.errors import BenchError

WRITTEN_AS_TEXT = frozenset(
    {"text", "markdown", "code", "python", "toml", "csv", "json", "jsonl", "yaml", "xml"}
    | {"html", "svg", "ics", "eml"}
)
_MOST_CANDIDATES = 30
_LARGEST = 20 * MB
_LEAST_SHARED = 0.3
_MOST_LINES = 5000
_CONTEXT = 3
_HUNK = re.compile(r"(?m)^@@ -(\d+)(\S*) \+(\d+)")


def original_of(file: Path, place: str, seed: Path | None, library: DocumentCache) -> Path | None:
    """The one at the same ``place``, or else of the same name, or else with most of its lines."""
    if not seed:
        return None
    if (seed / place).is_file():
        return seed / place
    alike = [one for one in sorted(seed.rglob(f"*{file.suffix}")) if _is_candidate(one, file)]
    if len(named := [one for one in alike if one.name == file.name]) == 1:
        return named[0]
    own = _lines(file, library) if alike else set()
    shares = {}
    for one in (named or alike)[:_MOST_CANDIDATES]:
        theirs = _lines(one, library)
        shares[one] = len(own & theirs) / len(theirs) if len(theirs) > 2 else 0
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= _LEAST_SHARED else None


def _is_candidate(one: Path, file: Path) -> bool:
    return one.suffix == file.suffix and one.is_file() and one.stat().st_size <= _LARGEST


def _lines(file: Path, library: DocumentCache) -> set[str]:
    with suppress(BenchError):
        return set(filter(None, map(str.strip, library.read(file).text.splitlines())))
    return set()


def unified_diff(old: str, new: str, names: tuple[str, str]) -> str:
    """Of long texts, only the first few thousand lines from the first change on are compared."""
    before, after = old.splitlines(), new.splitlines()
    start = max(_shared(before, after) - _CONTEXT, 0)
    end = max(_shared(before[start:][::-1], after[start:][::-1]) - _CONTEXT, 0)
    middles = [side[start : len(side) - end] for side in (before, after)]
    is_cut = max(map(len, middles)) > _MOST_LINES
    cut = [one[:_MOST_LINES] for one in middles]
    text = "\n".join(difflib.unified_diff(cut[0], cut[1], *names, lineterm=""))
    text = _HUNK.sub(lambda at: f"@@ -{int(at[1]) + start}{at[2]} +{int(at[3]) + start}", text)
    return text + "\n[the lines after these were not compared]" * is_cut


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
