"""Paths as a log spells them, and as the task does."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError


class WorkspaceRoots:
    """The names of the workspace: the conversation's cwd, and where it is now."""

    def __init__(self, cwd: str | None, workspace: Path) -> None:
        self._cwd = (cwd or str(workspace)).rstrip("/\\")
        self._windows = bool(re.match(r"[A-Za-z]:", self._cwd))
        self._names = (self._slashed(self._cwd), str(workspace))

    def inside(self, logged: str) -> str | None:
        """The path from the workspace, or None for one that is outside it."""
        path = posixpath.normpath(self._slashed(logged))
        for root in self._names:
            if f"{path}/".startswith(f"{root}/"):
                return path[len(root) + 1 :] or "."
        return None if re.match(r"/|~/|[A-Za-z]:/|\.\.(/|$)", path) else path

    def given(self, options: Sequence[str]) -> list[str]:
        for one in options:
            if not one or self.inside(one) is None:
                raise ConfigError(f"--drop and --keep take paths inside the workspace: {one!r}.")
        return [path for one in options if (path := self.inside(one))]

    def relocate(self, text: str) -> str:
        for root in filter(None, {self._cwd, self._names[0]}):
            pattern = rf"(?<![\w.~-]){re.escape(root)}(?![\w-]|\.\w)((?:\\[\w.-]+)*)"
            text = re.sub(
                pattern, lambda found: "/workspace" + self._slashed(found[1]), text, flags=re.ASCII
            )
        return text

    def _slashed(self, path: str) -> str:
        return path.replace("\\", "/") if self._windows else path


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether one of them is the path, a folder above it, or a glob for either."""
    return any(
        one in (".", path)
        or path.startswith(f"{one}/")
        or fnmatchcase(path, one)
        or fnmatchcase(path, f"{one}/*")
        for one in patterns
    )


def is_named(path: str, text: str) -> bool:
    """Whether the text has the file's name, or the path of a folder that holds it."""
    folder, name = posixpath.split(path)
    return any(
        word in text and re.search(rf"(?<![\w.-]){re.escape(word)}{end}", text, re.ASCII)
        for word, end in ((name, r"(?![\w-]|\.\w)"), (f"{folder}/", r"(?![\w-]|\.\w)"))
        if word != "/"
    )
