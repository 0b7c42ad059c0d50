"""What --bench-repeats=auto saves against five repeats, on simulated scores."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from .context import Context
from .figures import Figure


def measure(context: Context) -> Iterator[Figure]:
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from simulate_gate import IN_ROUNDS

    count = context.size(500, quick=5)
    rows = [list(map(fmean, zip(*one.in_rounds(count), strict=True))) for one in IN_ROUNDS]
    unchanged, clearly_worse = rows[::3], rows[2::3]
    rounds = fmean(row[2] for row in (*unchanged, *clearly_worse))
    lost = max(fixed - auto for fixed, auto, _ in rows)
    yield Figure("trials, of those of five repeats", 100 * rounds / 5, "%", ("<=", 50))
    yield Figure("false alarms, at worst", 100 * max(row[1] for row in unchanged), "%", ("<", 5))
    yield Figure("false alarms of five repeats", 100 * max(row[0] for row in unchanged), "%")
    yield Figure("power lost to five repeats, at worst", 100 * lost, "points", ("<=", 5))
