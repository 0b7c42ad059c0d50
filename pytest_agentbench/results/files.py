"""Finding the files of a finished trial by the paths that tasks use."""

from __future__ import annotations

import json
import os
import posixpath
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

LEFT_OUT = "logs/left_out.json"
RUN_ROOTS = {"run_outputs": "outputs", "run_workspace": "workspace", "run_logs": "logs"}
_SANDBOX_ROOTS = {"outputs": "run_outputs", "workspace": "run_workspace", "logs": "run_logs/agent"}


def task_path(path: str) -> str:
    """Normalise a path as tasks spell it; /outputs/a is the same as run_outputs/a."""
    path = posixpath.normpath(path)
    if path.startswith("/"):
        root, _, rest = path.lstrip("/").partition("/")
        if root in _SANDBOX_ROOTS:
            return posixpath.normpath(f"{_SANDBOX_ROOTS[root]}/{rest}")
    return path


@dataclass(frozen=True)
class TrialFiles:
    """A trial's folder, and its task's.

    ``left_out`` maps paths that the agent made but that were not collected (a link to the
    outside, a FIFO, a file past the limits) to the cause. ``added`` holds the distractors that
    we put in the workspace. Both spell paths as tasks do.
    """

    task_dir: Path
    trial_dir: Path
    left_out: Mapping[str, str] = field(default_factory=dict)
    added: frozenset[str] = frozenset()
    _listings: dict[Path, dict[str, str]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def saved(cls, task_dir: Path, trial_dir: Path, added: Iterable[str]) -> TrialFiles:
        file = trial_dir / LEFT_OUT
        left_out = json.loads(file.read_bytes()) if file.is_file() else {}
        return cls(task_dir, trial_dir, left_out, frozenset(added))

    def is_agents(self, path: str) -> bool:
        return task_path(path).partition("/")[0] in RUN_ROOTS

    def find(self, path: str) -> Path | None:
        """The file or folder at ``path``, in exact case and any Unicode form, if there is one."""
        parts = task_path(path).split("/")
        if parts[0] in ("", ".."):
            return None
        if parts[0] in RUN_ROOTS:
            found, parts = self.trial_dir, [RUN_ROOTS[parts[0]], *parts[1:]]
        else:
            found = self.task_dir
        for part in parts:
            name = part if part == "." else self._entry_named(found, part)
            if name is None:
                return None
            found /= name
        return found

    def why_left_out(self, path: str) -> str | None:
        """Why ``path``, or a folder above it, was not collected."""
        path = task_path(path)
        while path.strip("/"):
            if path in self.left_out:
                return self.left_out[path]
            path = posixpath.dirname(path)
        return None

    def _entry_named(self, folder: Path, name: str) -> str | None:
        # A name that is not in the remembered listing may be new, so a miss looks again.
        if name not in self._listings.get(folder, ()):
            try:
                entries = os.listdir(folder)
            except (FileNotFoundError, NotADirectoryError):
                return None
            composed = {unicodedata.normalize("NFC", one): one for one in entries}
            self._listings[folder] = composed | {one: one for one in entries}
        listing = self._listings[folder]
        return listing.get(name) or listing.get(unicodedata.normalize("NFC", name))
