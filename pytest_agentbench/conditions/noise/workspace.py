"""Which of a task's files may get distractors, and which paths a distractor may take."""

from __future__ import annotations

import json
import os
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pytest_agentbench.tasks.model import Task

_CONTEXT = ("user.md", "soul.md", "session_chat_history.json")
_LITTER = (
    *(".git", ".hg", ".svn", ".gitkeep", "node_modules", "__pycache__", ".venv", ".*_cache"),
    *("__macosx", ".ds_store", "._*", "thumbs.db", "desktop.ini", "~$*", ".~lock.*", "*.swp"),
)


class Workspace:
    def __init__(self, task: Task) -> None:
        self.root = task.seed_dir or task.path
        self.files: list[str] = []
        self._exclude = [_pattern(one) for one in task.noise_exclude]
        self._taken: set[str] = set()
        self._mentioned = _folded("\n".join(_wording(task)))
        for folder, folders, files in os.walk(self.root) if task.seed_dir else ():
            here = Path(folder).relative_to(self.root)
            self._taken.update(_folded((here / one).as_posix()) for one in (*folders, *files))
            folders[:] = [one for one in folders if not _is_litter(one)]
            for name in files:
                file = Path(folder, name)
                if file.is_file() and not file.is_symlink():
                    self.files.append((here / name).as_posix())

    def sources(self) -> list[str]:
        return [
            path
            for path in self.files
            if (name := PurePosixPath(path).name).lower() not in _CONTEXT
            and not _is_litter(name)
            and not self._is_excluded(path)
        ]

    def has_copy_of(self, content: bytes) -> bool:
        files = (self.root / path for path in self.files)
        return any(f.stat().st_size == len(content) and f.read_bytes() == content for f in files)

    def is_free(self, path: str) -> bool:
        # The stem is enough, as an instruction may ask for "a copy called score_backup".
        stem = _folded(PurePosixPath(path).stem)
        if _folded(path) in self._taken or self._is_excluded(path):
            return False
        is_suffixed = PurePosixPath(stem).suffix != ""
        return (_folded(PurePosixPath(path).name) if is_suffixed else stem) not in self._mentioned

    def take(self, path: str) -> None:
        self._taken.add(_folded(path))

    def _is_excluded(self, path: str) -> bool:
        file = PurePosixPath(_folded(path))
        spellings = [*file.parts, str(file), *map(str, file.parents[:-1])]
        return any(fnmatchcase(one, glob) for glob in self._exclude for one in spellings)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _is_litter(name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in _LITTER)


def _pattern(glob: str) -> str:
    for prefix in ("./", "/workspace/", "workspace_seed/", "run_workspace/"):
        glob = glob.removeprefix(prefix)
    # fnmatch's * already crosses folders, and **/ must also match no folder at all.
    return _folded(glob).strip("/").replace("**/", "*")


def _wording(task: Task) -> Iterator[str]:
    """Everything in which the task could name a file."""
    yield task.instruction
    yield from _strings([check.args for check in task.checks])
    for rubric in task.rubrics:
        yield rubric.output_file
        yield from (one.description for one in rubric.criteria)
    for file in filter(None, (task.checks_module, task.chat_history)):
        yield (text := file.read_text("utf-8-sig", "replace"))
        # JSON often spells a Chinese name in escapes.
        with suppress(ValueError, RecursionError):
            yield from _strings(json.loads(text))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
    else:
        yield str(value)
