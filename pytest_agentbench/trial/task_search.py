"""Finding tasks without pytest's collection."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.tasks.discovery import is_task


def find_tasks(paths: Iterable[Path | str]) -> list[Path]:
    """The tasks at or below the paths, each once. A path that is not there is a ConfigError."""
    found: list[Path] = []
    seen: set[Path] = set()
    for given in paths:
        path = Path(os.path.abspath(given))
        if not path.exists():
            raise ConfigError(f"{given} is not there. Name a task, or a folder of tasks.")
        if path.name.lower() in ("task.yaml", "instruction.md"):
            path = path.parent
        found += _tasks_below(path, seen)
    return found


def _tasks_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if not folder.is_dir() or folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if is_task(folder):
        yield folder
    elif not is_run(folder) and not (folder / "pyvenv.cfg").exists():
        for child in sorted(folder.iterdir()):
            if not child.name.startswith(".") and child.name != "node_modules":
                yield from _tasks_below(child, seen)
