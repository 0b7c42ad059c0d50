"""The task formats, and which one a folder is in. Every project imports this, so it stays light."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class TaskFormat(NamedTuple):
    """One way to lay a task out in a folder."""

    recognises: Callable[[Path, bool], bool]
    """Takes the folder, and whether to be strict about files that other tools have too."""
    loader: str
    """The "module:function" that reads the folder into a Task. It is imported when needed."""


def _has_dumate_layout(path: Path, strict: bool) -> bool:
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


FORMATS = (TaskFormat(_has_dumate_layout, "pytest_agentbench.tasks.loader:load_dumate_task"),)


def format_of(path: Path, *, strict: bool = False) -> TaskFormat | None:
    return next((one for one in FORMATS if one.recognises(path, strict)), None)


def is_task(path: Path, *, strict: bool = False) -> bool:
    return format_of(path, strict=strict) is not None
