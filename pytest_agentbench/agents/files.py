"""Which files of a folder are the agent's own, and so are copied in and make its version."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.sandbox.bundles import files_digest, is_private

# How each file begins that a run, or a command of ours, may leave in the project.
_OUR_OUTPUT = {
    ".csv": rb"run,task,agent,model,noise,",
    ".html": rb"(?s)<!doctype html>.*<title>agentbench report</title>",
    ".json": rb'\{\s*"format": \d+,\s*"(not_run|regressed|rankings)":',
    ".md": rb"### agentbench\n|(?s:.*\n\| (agent \| model \| noise|configuration) \|)",
    ".xml": rb'<\?xml [^>]*>\s*<testsuites[^>]*>\s*<testsuite [^>]*errors="\d+" failures=',
    **dict.fromkeys((".log", ".out"), rb"\Z|agentbench: |=+ test session starts"),
    ".txt": rb"agentbench: |=+ test session starts",
}
_DEPENDENCY_FILES = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|Pipfile|.*\.(lock|whl|tar\.gz|sh)|Makefile"
    r"|.*(requirements|constraints).*"
)


class AgentFiles:
    """``key`` names the setting in messages. What is left out is settled on first use."""

    def __init__(self, key: str, given: str, project: Path, *, gitignore: bool = False) -> None:
        self.folder = project / Path(given).expanduser()
        if not self.folder.is_dir():
            raise ConfigError(f"{key} must be a folder, and {self.folder} is not.")
        self._key = key
        self._real = self.folder.resolve()
        self._project = project.resolve()
        self._gitignore = gitignore

    @cached_property
    def digest(self) -> str:
        try:
            return files_digest(self.folder, self.skips)
        except OSError as error:
            raise ConfigError(
                f"{self._key} cannot be read ({error}). Remove that file, or have git ignore it "
                "and set gitignore = true."
            ) from None

    @cached_property
    def dependencies_digest(self) -> str:
        """Of the files that may say what to install."""

        def is_beside_the_point(path: str) -> bool:
            name = os.path.relpath(path, self._real)
            is_listed = _DEPENDENCY_FILES.fullmatch(name) or name.endswith("/pyproject.toml")
            return self.skips(path) or not (is_listed or os.path.isdir(path))

        return files_digest(self.folder, is_beside_the_point)

    def skips(self, path: str) -> bool:
        if path in self._ignored or is_private(path):
            return True
        if not os.path.isdir(path):
            return self._project.is_relative_to(self._real) and _is_our_output(path)
        if os.path.islink(path) or not (names := os.listdir(path)):
            return False
        # Such as the folder that holds the tasks, which a build would take for a package.
        return all(self.skips(os.path.join(path, name)) for name in names)

    @cached_property
    def _ignored(self) -> set[str]:
        ignored = {os.path.realpath(cache_dir())}
        if self._gitignore:
            top = self._project if self._real.is_relative_to(self._project) else self._real
            ignored |= set(self._ignored_by_git(top))
            if any(str(folder) in ignored for folder in (self._real, *self._real.parents)):
                raise ConfigError(
                    f"git ignores {self._key}, so nothing would be copied. Remove gitignore = true."
                )
        return ignored

    def _ignored_by_git(self, folder: Path) -> Iterator[str]:
        listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
        if (done := self._git(folder, *listing)).returncode:
            # It is in no repository that git will open, but its .gitignore files still hold.
            with Scratch() as empty:
                self._git(empty, "init", "--quiet")
                done = self._git(folder, f"--git-dir={empty}/.git", "--work-tree=.", *listing)
        if done.returncode:
            raise ConfigError(f"git cannot list {self._key}: {os.fsdecode(done.stderr).strip()}")
        names = filter(None, os.fsdecode(done.stdout).split("\0"))
        yield from (str(folder / name) for name in names)

    def _git(self, folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
        except FileNotFoundError:
            raise ConfigError(
                f"leaving out what git ignores of {self._key} needs git. Install it, or remove "
                "gitignore = true."
            ) from None


def _is_our_output(path: str) -> bool:
    if not (start := _OUR_OUTPUT.get(os.path.splitext(path)[1])) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return re.match(start, file.read(2000)) is not None
