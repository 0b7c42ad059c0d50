"""Taking the values of ``pass_env`` out of what is stored."""

from __future__ import annotations

import itertools
import json
import mmap
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.core.files import write_json
from pytest_agentbench.results.files import LEFT_OUT, LINKS, SHORTEST_SECRET
from pytest_agentbench.results.names import AGENTS_FOLDERS, unused_name
from pytest_agentbench.results.record import TrialRecord

# Messages cut long text, so in them this much of a secret is masked even without the rest.
_SHORTEST_PIECE = 12


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        secrets = list(secrets)
        self._secrets = _longest_first(one for secret in secrets for one in _spellings(secret))
        # A secret with slashes in it becomes several folders.
        self._in_paths = _longest_first(re.sub("/+", "/", one).strip("/") for one in secrets)
        self._pieces = {
            secret[start : start + _SHORTEST_PIECE]
            for secret in self._secrets
            for start in range(len(secret) - _SHORTEST_PIECE + 1)
        }

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "*" * len(secret))
        return text

    def record(self, record: TrialRecord) -> TrialRecord:
        """With its free text and the agent's paths masked."""
        return replace(
            record,
            reason=record.reason and self._message(record.reason),
            agent_reason=record.agent_reason and self._message(record.agent_reason),
            checks=[replace(one, detail=self._message(one.detail)) for one in record.checks],
            log_tail=record.log_tail and self._message(record.log_tail),
            notes=list(map(self._message, record.notes)),
            left_out=self._left_out(record.left_out),
            distractors=list(map(self._rooted_path, record.distractors)),
        )

    def folder(self, folder: Path) -> None:
        if not self._secrets:
            return
        for name, redacted in ((LEFT_OUT, self._left_out), (LINKS, self._links)):
            if (file := folder / name).is_file():
                write_json(file, redacted(json.loads(file.read_bytes())))
        for top in AGENTS_FOLDERS:
            self._rename_below(folder / top)
        for path in folder.rglob("*"):
            if path.is_file() and path.stat().st_size:
                self._file(path)

    def _message(self, text: str) -> str:
        masked = list(self.text(text))
        for start in range(len(text) if self._pieces else 0):
            if text[start : start + _SHORTEST_PIECE] in self._pieces:
                masked[start : start + _SHORTEST_PIECE] = "*" * _SHORTEST_PIECE
        return "".join(masked)

    def _path(self, path: str) -> str:
        for secret in self._in_paths:
            if secret in path:
                path = path.replace(secret, re.sub("[^/]", "*", secret))
        return path

    def _rooted_path(self, path: str) -> str:
        """The first folder's name is ours, and so it stays."""
        start = path.find("/", 1) + 1 or len(path)
        return path[:start] + self._path(path[start:])

    def _left_out(self, causes: Mapping[str, str]) -> dict[str, str]:
        return {self._rooted_path(path): self._message(why) for path, why in causes.items()}

    def _links(self, links: Mapping[str, str]) -> dict[str, str]:
        return {self._rooted_path(path): self._path(target) for path, target in links.items()}

    def _rename_below(self, top: Path) -> None:
        masked: dict[Path, str] = {}
        for path in top.rglob("*"):
            if (clean := self._path(inner := str(path.relative_to(top)))) != inner:
                for step, name in zip((path, *path.parents), clean.split("/")[::-1], strict=False):
                    if name != step.name and name.count("*") > masked.get(step, "").count("*"):
                        masked[step] = name
        listings: dict[Path, set[str]] = {}
        numbers = itertools.count(2)
        for path in sorted(masked, reverse=True):  # What is in a folder goes before the folder.
            if path.parent not in listings:
                listings[path.parent] = set(os.listdir(path.parent))
            taken = listings[path.parent]
            taken.add(name := unused_name(masked[path], taken, numbers))
            path.rename(path.with_name(name))

    def _file(self, path: Path) -> None:
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            for secret in map(os.fsencode, self._secrets):
                end = 0
                while (start := content.find(secret, end)) >= 0:
                    end = start + len(secret)
                    content[start:end] = b"*" * len(secret)


def _spellings(secret: str) -> set[str]:
    """As it is, and as JSON and our messages quote it."""
    if len(secret) < SHORTEST_SECRET:
        return set()
    return {secret, json.dumps(secret, ensure_ascii=False)[1:-1], repr(secret)[1:-1]}


def _longest_first(secrets: Iterable[str]) -> list[str]:
    return sorted((one for one in secrets if len(one) >= SHORTEST_SECRET), key=len, reverse=True)
