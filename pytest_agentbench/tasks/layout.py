"""Where a task keeps its parts."""

from __future__ import annotations

import posixpath
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.reading import find


def inner_path(text: str, where: str) -> str:
    """A path that a task's file gives, tidied. It must stay inside the task."""
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    if path.split("/")[0] in ("", ".", ".."):
        raise TaskError(f"{where} must be a path inside the task, from its folder, not {text!r}.")
    return path


def named_part(task: Path, text: str, where: str) -> Path:
    """The file or folder that one of the task's files names."""
    if not (found := find(task, name := inner_path(text, where))):
        raise TaskError(f"{where} names {name}, which is not there. Add it, or correct the path.")
    return found


def find_folder(task: Path, *names: str) -> Path | None:
    found = find(task, *names)
    if found and not found.is_dir():
        raise TaskError(f"{found} is a file or a broken link. Make it a folder, or remove it.")
    return found


def find_file(task: Path, *names: str) -> Path | None:
    found = find(task, *names)
    if found and not found.is_file():
        raise TaskError(f"{found} is a folder or a broken link. Make it a file, or remove it.")
    return found


def find_seed(task: Path) -> Path | None:
    return find_folder(task, "workspace_seed", "environment/workspace_seed")
