"""What an agent can read of a task."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.guest.tree import walk_trusted
from pytest_agentbench.tasks.model import Task


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def files_under(folder: Path | None) -> list[Path]:
    """The files that a sandbox would be given from this folder."""
    entries = walk_trusted(str(folder), lambda _: False) if folder else ()
    return [folder / path for kind, path, _ in entries if folder and kind == "file"]


class VisibleContent:
    def __init__(self, task: Task, documents: DocumentCache) -> None:
        self.task = task
        self._documents = documents

    @cached_property
    def all_files(self) -> list[Path]:
        return files_under(self.task.seed_dir)

    @cached_property
    def files(self) -> list[Path]:
        """The workspace, without git's own files."""
        return [one for one in self.all_files if ".git" not in Path(self.name(one)).parts]

    @cached_property
    def history(self) -> str:
        if not (file := self.task.chat_history):
            return ""
        try:
            return "\n".join(_strings(json.loads(file.read_bytes())))
        except (ValueError, RecursionError):
            return self.text(file)

    @cached_property
    def request(self) -> str:
        """The instruction, the history, the context files and what the user may say later."""
        context = (one for one in self.files if one.name in ("user.md", "soul.md"))
        user = self.task.user
        later = [user.goal or "", *user.knows, *(one.text for one in user.turns)] if user else []
        return "\n".join([self.task.instruction, self.history, *map(self.text, context), *later])

    def name(self, file: Path) -> str:
        return file.relative_to(self.task.path).as_posix()

    def text(self, file: Path) -> str:
        """Nothing for a file that no reader opens: a workspace may hold such files on purpose."""
        try:
            return self._documents.read(file).text
        except BenchError:
            return ""


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
