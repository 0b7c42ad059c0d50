"""Finding the files of a finished trial by the paths that tasks use."""

from __future__ import annotations

import json
import os
import posixpath
import re
import unicodedata
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.results.names import StoredNames

ANSWER = "logs/answer.md"
CONVERSATION = "logs/conversation.md"
TURNS = "logs/turns.json"
RECORDING = "recording.jsonl.gz"
USER_RECORDING = "user_recording.jsonl.gz"
TRAJECTORY = "trajectory.json"
LEFT_OUT = "logs/left_out.json"
LINKS = "logs/links.json"
# A shorter value of pass_env is a setting, not a secret, and would match all over the deliverables.
SHORTEST_SECRET = 8
_MASK = "*" * SHORTEST_SECRET
RUN_ROOTS = {
    "run_outputs": "outputs",
    "run_workspace": "workspace",
    "run_logs": "logs",
    "run_services": "services",
}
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
        """If files were renamed for storage, the result is a mirror that has their real names."""
        file = trial_dir / LEFT_OUT
        left_out = json.loads(file.read_bytes()) if file.is_file() else {}
        names = StoredNames.of(trial_dir)
        if not names.real_names:
            return cls(task_dir, trial_dir, left_out, frozenset(added))
        # Checks and renderers open paths by themselves, so a table of names would not do.
        scratch = Scratch(large=True)
        files = cls(task_dir, scratch.path, left_out, frozenset(added))
        weakref.finalize(files, scratch.close)
        names.mirror(trial_dir, scratch.path)
        return files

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
        found = listing.get(name) or listing.get(unicodedata.normalize("NFC", name))
        return found or next((one for one in listing.values() if _is_masked(name, one)), None)


def _is_masked(name: str, entry: str) -> bool:
    """Whether ``entry`` is what ``name`` became when a secret in it was overwritten."""
    if len(name) != len(entry) or _MASK not in entry:
        return False
    return bool(re.fullmatch(re.escape(entry).replace(r"\*", "."), name))
