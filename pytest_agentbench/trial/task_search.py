"""Finding tasks without pytest's collection."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.tasks.discovery import is_task, is_task_file

_OWN_PACKAGE = "pytest_agentbench"
_PARTS_OF_A_TASK = (
    "environment",
    "evaluator",
    "solution",
    "steps",
    "tests",
    "web",
    "workspace_seed",
)


class TaskSearch:
    """The tasks at or below some paths, each once. A path that is not there is a ConfigError."""

    def __init__(self, paths: Iterable[Path | str], *, skip_unreadable: bool = False) -> None:
        self._skip_unreadable = skip_unreadable
        self._seen: set[Path] = set()
        self._passed_over: dict[Path, str] = {}
        self.tasks = [task for path in paths for task in self._below(_folder(path))]

    def left_out(self) -> dict[Path, str]:
        """The tasks in the folders that the search passed over, with why."""
        inner = (
            task / name
            for task in self.tasks
            for name in _folders_in(task)
            if name.lower() not in _PARTS_OF_A_TASK
        )
        passed_over = self._passed_over | dict.fromkeys(inner, "it lies inside another task")
        return {
            task: why
            for folder, why in passed_over.items()
            for task in _strictly_below(folder)
            if task.resolve() not in self._seen
        }

    def _below(self, folder: Path) -> Iterator[Path]:
        if not os.path.isdir(folder) or (real := folder.resolve()) in self._seen:
            return
        self._seen.add(real)
        if is_task(folder):
            yield folder
        elif not is_run(folder) and (os.access(folder, os.R_OK) or not self._skip_unreadable):
            for child in sorted(filter(os.path.isdir, folder.iterdir())):
                if child.name == ".git":
                    continue
                if why := _why_passed_over(child):
                    self._passed_over[child] = why
                else:
                    yield from self._below(child)


def find_tasks(paths: Iterable[Path | str], say: Callable[[str], None] | None = None) -> list[Path]:
    """``say`` hears of the tasks that are left out."""
    search = TaskSearch(paths)
    if say:
        left_out = {os.path.relpath(task): why for task, why in search.left_out().items()}
        for line in left_out_lines(left_out):
            say(line)
    return search.tasks


def left_out_lines(left_out: Mapping[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for task, why in left_out.items():
        by_reason.setdefault(why, []).append(task)
    return [
        f"{counted(len(tasks), 'task')} left out ({why}): {', '.join(tasks)}"
        for why, tasks in by_reason.items()
    ]


def _folder(given: Path | str) -> Path:
    path = Path(os.path.abspath(given))
    if not path.exists():
        raise ConfigError(f"{given} is not there. Name a task, or a folder of tasks.")
    return path.parent if is_task_file(path.name) and path.is_file() else path


def _why_passed_over(folder: Path) -> str | None:
    if any(os.path.isfile(folder / name) for name in ("pyvenv.cfg", "conda-meta/history")):
        place = "a virtual environment"
    elif folder.name.startswith("."):
        place = "a hidden folder"
    elif folder.name in ("node_modules", "__pycache__"):
        place = folder.name
    else:
        return None
    return f"{place} is searched only when its path is given"


def _strictly_below(top: Path) -> Iterator[Path]:
    """Such folders hold other tools' task.yaml files, our bundled tasks, and links to anywhere."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if is_task(folder, strict=True):
            yield folder
        elif not is_run(folder) and (folder == top or not os.path.islink(folder)):
            waiting += [folder / name for name in reversed(_folders_in(folder))]


def _folders_in(folder: Path) -> list[str]:
    _, names, _ = next(os.walk(folder), (None, [], None))
    return sorted({*names} - {".git", _OWN_PACKAGE})
