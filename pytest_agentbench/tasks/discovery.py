"""The task formats, and which one a folder is in. Every project imports this, so it stays light."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pytest_agentbench.core.hookspecs import hookimpl

if TYPE_CHECKING:
    from pytest_agentbench.tasks.model import Task


class TaskFormat(NamedTuple):
    """One way to lay a task out in a folder.

    A folder with one of the ``files`` is such a task, and its items are named after the first that
    it has. A function given as "module:function" is imported when needed. ``recognises`` narrows
    the choice: it gets the folder, and whether to be strict about files that other tools have too.
    ``keywords`` gives what it can of those for ``-k``, however broken the task is.
    """

    files: Sequence[str]
    load: Callable[[Path], Task] | str
    recognises: Callable[[Path, bool], bool] | None = None
    keywords: Callable[[Path], Sequence[str]] | str | None = None


def _names(path: Path) -> dict[str, str]:
    try:
        return {name.lower(): name for name in os.listdir(path)}
    except (OSError, ValueError):
        return {}


def _has_dumate_layout(path: Path, strict: bool) -> bool:
    """Whether the folder has a task.yaml, or an instruction.md beside evaluator/."""
    names = _names(path)
    instruction = "instruction.md" in names
    evaluator = "evaluator" in names and os.path.isdir(path / names["evaluator"])
    if "task.toml" in names and not evaluator and names.keys() & {"tests", "steps"}:
        return False  # A task that was converted, and kept its old task.yaml.
    if "task.yaml" in names:
        return instruction or evaluator or not strict
    return instruction and evaluator


def _has_harbor_layout(path: Path, strict: bool) -> bool:
    return not strict or bool(_names(path).keys() & {"instruction.md", "steps"})


DUMATE = TaskFormat(
    ("task.yaml", "instruction.md"),
    "pytest_agentbench.tasks.dumate:load_dumate_task",
    _has_dumate_layout,
    "pytest_agentbench.tasks.dumate:dumate_keywords",
)
HARBOR = TaskFormat(
    ("task.toml",),
    "pytest_agentbench.tasks.harbor.loader:load_harbor_task",
    _has_harbor_layout,
    "pytest_agentbench.tasks.harbor.settings:harbor_keywords",
)
_in_use = [DUMATE, HARBOR]


@hookimpl(trylast=True)
def pytest_agentbench_task_formats() -> Mapping[str, TaskFormat]:
    return {"dumate": DUMATE, "harbor": HARBOR}


def use_formats(answers: Sequence[Mapping[str, TaskFormat]]) -> None:
    """Take what the hook returned. The first to recognise a folder has it."""
    by_name: dict[str, TaskFormat] = {}
    for answer in answers:
        by_name |= {name: one for name, one in answer.items() if name not in by_name}
    _in_use[:] = by_name.values()


def is_task_file(name: str) -> bool:
    return any(name.lower() == file.lower() for one in _in_use for file in one.files)


def format_of(path: Path, *, strict: bool = False) -> TaskFormat | None:
    names = _names(path)
    present = (one for one in _in_use if any(file.lower() in names for file in one.files))
    return next(
        (one for one in present if not one.recognises or one.recognises(path, strict)), None
    )


def is_task(path: Path, *, strict: bool = False) -> bool:
    return format_of(path, strict=strict) is not None


def file_of(task: Path) -> Path:
    names, files = _names(task), (format_of(task) or DUMATE).files
    return task / next(names[file.lower()] for file in files if file.lower() in names)
