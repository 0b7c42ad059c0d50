"""A saved trial's files, as reports read them."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.results.files import RUN_ROOTS, task_path
from pytest_agentbench.results.names import StoredNames
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import SUMMARY
from pytest_agentbench.results.versions import version_of
from pytest_agentbench.tasks.digest import snapshot
from pytest_agentbench.tasks.layout import find_seed
from pytest_agentbench.tasks.leftovers import is_leftover

DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_MOST_LISTED = 1_000
_NOT_THE_AGENTS = ("workspace/session_chat_history.json",)


class Seeds:
    """The seeds of a project's tasks, where they are still what a trial was given."""

    def __init__(self, project: Path | None) -> None:
        self._project = project
        self._version = cache(self._read_version)

    def of(self, record: TrialRecord) -> Path | None:
        with suppress(BenchError, *DAMAGE):
            if self._project and record.task_path and record.task_digest:
                task = self._project / record.task_path
                seed = find_seed(task)
                return seed if seed and self._version(task).same_as(version_of(record)) else None
        return None

    def _read_version(self, task: Path) -> TaskVersion:
        return snapshot(task).version


@dataclass(frozen=True)
class TrialFolder:
    """``folder`` is None if it was not found."""

    record: TrialRecord
    folder: Path | None
    seeds: Seeds

    @cached_property
    def seed(self) -> Path | None:
        return self.seeds.of(self.record)

    @cached_property
    def names(self) -> StoredNames:
        with suppress(OSError, ValueError):
            if self.folder:
                return StoredNames.of(self.folder)
        return StoredNames({})

    def file(self, name: str) -> Path | None:
        """A regular file in the trial's folder. Reports get shared, so no link is followed."""
        return plain_file(self.folder, self.names.stored(name)) if self.folder else None

    @cached_property
    def deliverables(self) -> list[str]:
        """The files that rubrics name, the outputs, and what is new or edited in the workspace."""
        judged = (in_trial(one.file) for one in self.record.artifacts)
        changed = filter(self._is_changed, self._below("workspace")) if self.seed else ()
        names = [*filter(self.file, judged), *self._below("outputs"), *changed]
        ours = {*map(in_trial, self.record.distractors), *_NOT_THE_AGENTS}
        return [one for one in dict.fromkeys(names) if one not in ours]

    def _is_changed(self, name: str) -> bool:
        assert self.seed
        if any(part.startswith(".") or is_leftover(part) for part in name.split("/")):
            return False
        with suppress(OSError):
            if path := self.file(name):
                return not filecmp.cmp(self.seed / name.partition("/")[2], path)
        return True

    def _below(self, top: str) -> Iterator[str]:
        def walk() -> Iterator[str]:
            for folder in (folders := [top] * bool(self.folder)):
                with suppress(OSError), os.scandir(f"{self.folder}/{folder}") as listing:
                    for entry in sorted(listing, key=lambda one: one.name):
                        is_folder = entry.is_dir(follow_symlinks=False)
                        folders += [f"{folder}/{entry.name}"] * is_folder
                        yield "" if is_folder else self.names.real(f"{folder}/{entry.name}")

        return filter(None, islice(walk(), _MOST_LISTED))


def plain_file(root: Path, name: str) -> Path | None:
    path = str(root)
    for part in name.split("/"):
        path = f"{path}/{part}"
        if part == ".." or os.path.islink(path):
            return None
    return Path(path) if os.path.isfile(path) else None


def in_trial(path: str) -> str:
    """As the trial's folder has it: outputs/a for run_outputs/a."""
    root, _, rest = task_path(path).partition("/")
    return f"{RUN_ROOTS.get(root, root)}/{rest}"


def folder_of(run: Path, path: str) -> Path | None:
    """``run`` is resolved."""
    try:
        folder = (run / path).resolve()
        return folder if folder != run and folder.is_relative_to(run) and folder.is_dir() else None
    except (OSError, ValueError, RuntimeError):
        return None


def home_of(path: Path) -> Path:
    """The run of a summary.json that is in one."""
    return path.parent if path.name == SUMMARY and is_run(path.parent) else path
