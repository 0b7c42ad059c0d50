"""Which of a Harbor task's files go into its containers."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.reading import read_text

_IGNORE_FILE = ".harborignore"


def ignored_in(folder: Path) -> Callable[[str], bool]:
    """Says what the .harborignore files of a tests/ or solution/ folder leave out."""
    from pathspec import GitIgnoreSpec

    top = folder.resolve()

    @cache
    def rules(place: Path) -> GitIgnoreSpec:
        file = place / _IGNORE_FILE
        return GitIgnoreSpec.from_lines(read_text(file).splitlines() if file.is_file() else ())

    def is_ignored(source: str) -> bool:
        path, slash = Path(source), "/" * os.path.isdir(source)
        places = (one for one in path.parents if one.is_relative_to(top))
        verdicts = (rules(one).check_file(f"{path.relative_to(one)}{slash}") for one in places)
        nearest = next((one.include for one in verdicts if one.include is not None), False)
        return nearest or path.name == _IGNORE_FILE

    return is_ignored


def inside(task: Path, path: Path, *, whole: bool = True) -> Path:
    """Refuse a path, or with ``whole`` a link below it, that would hand over a file of the host."""
    home, places = task.resolve(), [path]
    for folder, folders, files in os.walk(path) if whole else ():
        places += filter(Path.is_symlink, (Path(folder, name) for name in (*folders, *files)))
    for place in places:
        if not Path(os.path.realpath(place)).is_relative_to(home):
            raise TaskError(f"{place} leads out of the task. Put a copy of its target there.")
    return path
