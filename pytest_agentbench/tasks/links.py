"""The links through which a task hands its agent files that are not meant for it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import find

_GRADING_FOLDERS = ("evaluator", "solution")
_MOST_HOPS = 40  # As many as Linux follows.


def link_warnings(task: Task) -> list[str]:
    """One for each link that leaves the task or leads into its evaluator/ or solution/.

    This walks the whole seed, so it is not for collection.
    """
    search = _LinkSearch(task.path)
    given = find(task.path, "instruction.md"), task.seed_dir, task.chat_history, task.web_dir
    later = [file for turn in (task.user.turns if task.user else ()) for _, file in turn.files]
    found = (text for path in (*given, *later) if path for text in search.at(path))
    seed = task.seed_dir
    early = (
        f"{path} is in the workspace, so the agent can read it from the start. Move it out."
        for path in (*later, *(service.files for service in task.services))
        if path and seed and path.is_relative_to(seed)
    )
    return list(dict.fromkeys([*found, *early]))


class _LinkSearch:
    def __init__(self, task: Path) -> None:
        self._task = task
        self._home = _real(task)
        self._grading = {
            place: name
            for name in _GRADING_FOLDERS
            if (found := find(task, name))
            for place in (self._home / found.name, _real(found))
        }
        self._walked: set[Path] = set()

    def at(self, path: Path) -> Iterator[str]:
        """``path`` may be a link itself, or lie in a linked folder of the task."""
        if not path.is_relative_to(self._task):
            return
        known = self._home
        for step in reversed((path, *path.parents)[: len(path.relative_to(self._task).parts)]):
            if step.is_symlink() and (text := self._warning(step, known)):
                known = _real(step)
                yield text
        yield from self._below(path, known)

    def _below(self, top: Path, known: Path) -> Iterator[str]:
        pending = [(top, _real(top), known)]
        while pending:
            folder, real, known = pending.pop()
            if real in self._walked:
                continue
            self._walked.add(real)
            for entry in _entries(real):
                if entry.is_symlink():
                    link, target = folder / entry.name, _real(entry.path)
                    if text := self._warning(link, known):
                        yield text
                    if not (text and self._home.is_relative_to(target)):
                        pending.append((link, target, target if text else known))
                elif entry.is_dir():
                    pending.append((folder / entry.name, real / entry.name, known))

    def _warning(self, link: Path, known: Path) -> str | None:
        """``known`` is a folder outside the task that a link above was already reported for."""
        target = _real(link)
        if not os.path.exists(target):  # Copying it in fails, and that failure names it.
            return None
        if name := self._grading_folder(link, target):
            harm = f"so the agent can read what is in the task's {name}/"
        elif target.is_relative_to(self._home) or target.is_relative_to(known):
            return None
        else:
            harm = "so the agent can read what is outside the task"
        written = os.readlink(link)
        end = target.relative_to(self._home) if target.is_relative_to(self._home) else target
        leads = "" if str(end) in (written, ".") else f" (that is, {end})"
        return (
            f"{link} is a link to {written}{leads}, {harm}. Remove the link, or replace it with "
            "a copy of what the agent should have."
        )

    def _grading_folder(self, link: Path, target: Path) -> str | None:
        hops = [*_hops(link), target]
        for place, name in self._grading.items():
            if place.is_relative_to(target) or any(hop.is_relative_to(place) for hop in hops):
                return name
        return None


def _hops(link: Path) -> Iterator[Path]:
    """Each place that a chain of links names. A gold file may itself be a link to elsewhere."""
    for _ in range(_MOST_HOPS):
        if not os.path.islink(link):
            return
        link = _real(link.parent) / os.readlink(link)
        yield Path(os.path.normpath(link))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    # What cannot be listed cannot be copied in either, and that failure names it.
    with suppress(OSError), os.scandir(folder) as listing:
        return sorted(listing, key=lambda entry: entry.name)
    return []


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
