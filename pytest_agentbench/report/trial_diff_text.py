"""Two trials side by side, in the terminal."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from pytest_agentbench.core.text import counted, printable, shortened
from pytest_agentbench.report.trial_diff import Event, TrialDiff, from_the_difference

_SAME_SHOWN = 2
_MOST_AFTER = 30


def diff_lines(diff: TrialDiff, width: int) -> Iterator[str]:
    """``>`` marks the first difference, and ``~`` each later one."""
    half = max((width - 5) // 2, 20)
    yield from (printable(diff.headline), *diff.notes)
    if diff.first is None:
        return
    yield ""
    yield f"  {'baseline':<{half}} | this run"
    if (start := max(diff.first - _SAME_SHOWN, 0)) > 0:
        yield f"  ({counted(start, 'earlier row')} the same)"
    rest = list(enumerate(diff.rows))[start:]
    shown = [one for n, one in enumerate(rest) if n < _MOST_AFTER or _is_file(one[1])]
    for at, (old, new) in shown:
        mark = ">" if at == diff.first else " " if old == new else "~"
        most = 1200 if at == diff.first else 80 if old == new else 300
        sides = _cell(old, new, half, most), _cell(new, old, half, most)
        for number, (left, right) in enumerate(zip_longest(*sides, fillvalue="")):
            gap = " " * (half - _width(left))
            yield f"{' ' if number else mark} {left}{gap} | {right}".rstrip()
    if left_out := len(rest) - len(shown):
        yield f"  ({counted(left_out, 'later step')} not shown)"


def _is_file(row: tuple[Event | None, Event | None]) -> bool:
    return any(one and one.kind == "file" for one in row)


def _cell(event: Event | None, other: Event | None, width: int, most: int) -> list[str]:
    if not event:
        return ["(nothing)"]
    text = from_the_difference(event.text, other.text if other else "")
    text = f"{text[:most]}…" if event == other and len(text) > most else shortened(text, most)
    lines = printable(f"[{event.kind}] {event.name}\n{text}").expandtabs(2).splitlines()
    fitting = (textwrap.wrap(one, width * len(one) // (_width(one) or 1) or width) for one in lines)
    return [part for parts in fitting for part in parts]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in text)
