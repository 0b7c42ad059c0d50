"""Looking through a folder for secrets and personal data."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.authoring.file_text import FileText, file_text
from pytest_agentbench.authoring.sensitive import find
from pytest_agentbench.tasks.digest import REVIEW_FILE
from pytest_agentbench.tasks.leftovers import is_system_file


@dataclass(frozen=True)
class Hit:
    path: str
    kind: str
    masked: str


@dataclass(frozen=True)
class Screening:
    """``unscreened`` says, by path, why all or part of a file could not be looked at."""

    hits: tuple[Hit, ...]
    unscreened: Mapping[str, str]


def screen_folder(folder: Path) -> Screening:
    """A value counts once in each file, or file name, that holds it."""
    hits: list[Hit] = []
    unscreened: dict[str, str] = {}
    pending, seen = [folder], set()
    while pending:
        path = pending.pop()
        name = path.relative_to(folder).as_posix()
        # A review names its reviewer on purpose.
        if name == REVIEW_FILE:
            continue
        if os.path.isfile(path):
            file = file_text(path)
        elif not os.path.isdir(path):
            file = FileText(gap="it is a broken link, or not a regular file")
        elif path.is_symlink() and path != folder and path.resolve() in seen:
            continue
        else:
            seen.add(path.resolve())
            try:
                children = (child for child in path.iterdir() if not is_system_file(child.name))
                pending += sorted(children, reverse=True)
                continue
            except OSError as error:
                file = FileText(gap=f"it cannot be read ({error.strerror})")
        values = {
            text[start:end]: kind
            for text in (name, *file.readings)
            for start, end, kind in find(text)
        }
        hits += [Hit(name, kind, _masked(value)) for value, kind in values.items()]
        if file.gap:
            unscreened[name] = file.gap
    return Screening(tuple(hits), unscreened)


def _masked(value: str) -> str:
    return value[: min(len(value) // 4, 4)] + "****"
