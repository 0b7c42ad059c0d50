"""What a run has cost so far, in a file that all its workers add to."""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path

_FILE = "spent.txt"


def add_spending(run_dir: Path, dollars: float) -> None:
    # On a full disk the run halts anyway. The first newline ends a line that was cut short then.
    with suppress(OSError), (run_dir / _FILE).open("a") as file:
        file.write(f"\n{dollars:.8f}\n")


def spent(run_dir: Path) -> float:
    with suppress(FileNotFoundError):
        return math.fsum(map(float, (run_dir / _FILE).read_text().split()))
    return 0.0
