"""Telling a run directory from any other folder. Every project imports this, so it stays light."""

from __future__ import annotations

import os
from pathlib import Path

MANIFEST = "run.json"


def is_run(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST) and os.path.isdir(path / "trials")
