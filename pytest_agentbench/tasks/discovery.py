"""Telling a task from any other folder. Every project imports this, so it stays light."""

from __future__ import annotations

import os
from pathlib import Path


def is_task(path: Path, *, strict: bool = False) -> bool:
    """Whether the folder has a task.yaml, or an instruction.md beside evaluator/.

    Other tools have a task.yaml too, so with ``strict`` that file is not enough by itself.
    """
    try:
        names = {name.lower(): name for name in os.listdir(path)}
    except (OSError, ValueError):
        return False
    instruction = "instruction.md" in names
    evaluator = "evaluator" in names and os.path.isdir(path / names["evaluator"])
    if "task.yaml" in names:
        return instruction or evaluator or not strict
    return instruction and evaluator
