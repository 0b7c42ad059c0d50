"""The finished trial, as check types and check_* functions see it."""

from __future__ import annotations

import csv
import json
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.limits import ReadLimits
from pytest_agentbench.artifacts.reader import Document, ReaderError, Unreadable, Unsupported
from pytest_agentbench.artifacts.reader_call import call_reader_in_child
from pytest_agentbench.artifacts.text.data import csv_rows, json_value
from pytest_agentbench.artifacts.workbook import Value, Workbook, column_number
from pytest_agentbench.checks.arguments import prepare
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.keywords import Keyword, SearchableText
from pytest_agentbench.checks.reads import ReadSites
from pytest_agentbench.checks.types import CheckSkipped, CheckType
from pytest_agentbench.core.errors import BenchError, SandboxError, TaskError
from pytest_agentbench.core.protocols import Completed, Sandbox
from pytest_agentbench.results.files import RUN_ROOTS, TRAJECTORY, TrialFiles, task_path
from pytest_agentbench.results.steps import ToolCall, tool_calls
from pytest_agentbench.results.turns import read_turns
from pytest_agentbench.tasks.model import Check, Task

AnyPath = str | os.PathLike[str]

_LISTED = 10


class UnknownName(TaskError):
    """A path or cell address that means nothing, which a check may have taken from the agent."""

    def __init__(self, message: str, name: AnyPath = "") -> None:
        super().__init__(message)
        self.name = name


class _CsvRow(list[str]):
    """Asking for a column by name is the check's mistake, and must not pass for the agent's."""

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, str):
            raise TaskError(
                f"a row of trial.csv is a list, and so has no {place!r}. Index it by number, or "
                "use dict(zip(header, row))."
            )
        return super().__getitem__(place)


@dataclass(frozen=True)
class Turn:
    message: str
    answer: str
    _calls: Callable[[], list[ToolCall]] = field(repr=False, compare=False)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self._calls()


class Trial:
    """Paths are spelled as in checks.yaml, or are built on ``outputs``, ``workspace`` or ``logs``.

    A file of the agent's that is missing or corrupt raises AssertionError, and so fails the check.
    The same trouble with a file of the task is the task's, and makes the check an error.
    """

    def __init__(
        self,
        task: Task,
        files: TrialFiles,
        library: DocumentCache,
        *,
        status: str = "finished",
        faults_on: bool = True,
        fresh_sandbox: Callable[[Sequence[str]], AbstractContextManager[Sandbox]] | None = None,
        check_types: Mapping[str, CheckType] | None = None,
    ) -> None:
        self._check_types = check_types
        self.task = task
        self.files = files
        self.status = status
        self.faults_on = faults_on
        self.outputs = files.trial_dir.absolute() / RUN_ROOTS["run_outputs"]
        self.workspace = files.trial_dir.absolute() / RUN_ROOTS["run_workspace"]
        self.logs = files.trial_dir.absolute() / RUN_ROOTS["run_logs"]
        self.services = files.trial_dir.absolute() / RUN_ROOTS["run_services"]
        self.reads = ReadSites()
        self._documents = library
        self._fresh_sandbox = fresh_sandbox
        self._searchable: dict[tuple[str, str], SearchableText] = {}

    @property
    def answer(self) -> str:
        """What the agent answered, which is the text of run_logs/answer.md."""
        return self.text("run_logs/answer.md")

    @property
    def tool_calls(self) -> list[ToolCall]:
        """The calls that the agent's model made, in order, as the gateway saw them."""
        self.reads.note()
        return self._calls_in(None)

    @property
    def turns(self) -> list[Turn]:
        """Each message of the user's, the instruction first, with what the agent made of it."""
        self.reads.note()
        try:
            stored = read_turns(self.files.trial_dir)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise BenchError(f"the trial's turns cannot be read: {error}") from None
        return [
            Turn(one.message, one.answer, partial(self._calls_in, number))
            for number, one in enumerate(stored, 1)
        ]

    def _calls_in(self, turn: int | None) -> list[ToolCall]:
        if self.trajectory.get("extra", {}).get("tool_calls") == "unknown":
            raise CheckSkipped("the solution lists no calls in /logs/tool_calls.jsonl")
        return deepcopy(tool_calls(self.trajectory["steps"], turn))

    @cached_property
    def trajectory(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.files.trial_dir / TRAJECTORY).read_bytes()))
        except (OSError, ValueError) as error:
            raise BenchError(f"the trial's {TRAJECTORY} cannot be read: {error}") from None

    def name_of(self, path: AnyPath) -> str:
        """The path as checks.yaml would spell it."""
        roots = (
            ("run_outputs", self.outputs),
            ("run_workspace", self.workspace),
            ("run_logs", self.logs),
            ("run_services", self.services),
            (".", self.files.task_dir.absolute()),
        )
        spellings = (
            f"{name}/{Path(path).relative_to(root)}"
            for name, root in roots
            if Path(path).is_relative_to(root)
        )
        spelled = task_path(next(spellings, os.fspath(path)))
        if self.files.is_agents(spelled):
            self.reads.note()
        return spelled

    def exists(self, path: AnyPath) -> bool:
        return self.files.find(self.name_of(path)) is not None

    def path(self, path: AnyPath) -> Path:
        """Where a file or folder that must exist is on this machine."""
        name = self.name_of(path)
        if found := self.files.find(name):
            return found
        if not self.files.is_agents(name):
            raise UnknownName(
                f"the task has no file {name}. The agent's files start with run_outputs/ or "
                "run_workspace/.",
                path,
            )
        raise AssertionError(f"expected {name} to exist, but {self._in_its_place(name)}")

    def glob(self, pattern: str) -> list[str]:
        """The paths that match, sorted. ``**`` stands for any number of folders.

        Wildcards never match the distractors that we added.
        """
        parts = unicodedata.normalize("NFC", self.name_of(pattern)).split("/")
        root = parts.pop(0) if parts[0] in RUN_ROOTS else "."
        place = self.files.trial_dir / RUN_ROOTS[root] if root in RUN_ROOTS else self.files.task_dir
        return sorted(set(self._matches(root, place, parts)))

    def walk(self, folder: AnyPath) -> list[str]:
        """Every file and folder below ``folder``, sorted, without the distractors we added."""
        root = self.name_of(folder)
        found, pending = [], [(root, self._entries(root))]
        while pending:
            parent, entries = pending.pop()
            for entry in entries:
                found.append(path := task_path(f"{parent}/{entry.name}"))
                if entry.is_dir(follow_symlinks=False):
                    pending.append((path, self._listing(entry.path)))
        return sorted(found)

    def document(self, path: AnyPath, doc_type: str | None = None) -> Document:
        try:
            return self._documents.read(self.path(path), doc_type)
        except Unreadable as error:
            raise self.unreadable(path, str(error)) from None
        except (Unsupported, ReaderError) as error:
            raise type(error)(f"{self.name_of(path)}: {error}") from None

    def read_with(self, path: AnyPath, reader: str) -> Document:
        """Read a file a second way, under the usual limits. ``reader`` is "module:function"."""
        found = call_reader_in_child(reader, self.path(path), ReadLimits())
        if isinstance(found, Unreadable):
            raise self.unreadable(path, str(found))
        if isinstance(found, BenchError):
            raise ReaderError(f"{self.name_of(path)}: {found}")
        return found

    def text(self, path: AnyPath, doc_type: str | None = None) -> str:
        """All the text in a file of any format that has a reader."""
        self.require_complete(path, doc_type)
        return self.document(path, doc_type).text

    def contains(self, path: AnyPath, keyword: Keyword, doc_type: str | None = None) -> bool:
        """Whether the ``contain`` check would find the keyword."""
        if self.find(path, keyword, doc_type):
            return True
        self.require_complete(path, doc_type)
        return False

    def find(self, path: AnyPath, keyword: Keyword, doc_type: str | None = None) -> str | None:
        """The keyword's first occurrence, with some context, in the part that could be read."""
        document = self.document(path, doc_type)
        key = (self.name_of(path), document.format)
        return self._searchable.setdefault(key, SearchableText(document)).find(keyword)

    def json(self, path: AnyPath) -> Any:
        """The value of a JSON file, or the list of values of a JSON Lines file."""
        document = self.document(path, "json")
        try:
            if document.format == "jsonl":
                lines = filter(str.strip, document.text.split("\n"))
                return [json_value(line) for line in lines]
            return json_value(document.text)
        except (ValueError, RecursionError) as error:
            raise self.unreadable(path, f"it is not valid JSON ({error})") from None

    def csv(self, path: AnyPath) -> list[list[str]]:
        """The rows of a CSV file, whatever its delimiter, without the empty ones."""
        try:
            rows = csv_rows(self.text(path, "csv"), Path(path).suffix)
        except csv.Error as error:
            raise self.unreadable(path, f"it is not valid CSV ({error})") from None
        return [_CsvRow(row) for row in rows if any(row)]

    def workbook(self, path: AnyPath) -> Workbook:
        document = self.document(path)
        if not isinstance(document, Workbook):
            raise self.unreadable(path, f"it is {document.format}, not a workbook")
        return document

    def cell(self, path: AnyPath, address: str, sheet: str | None = None) -> Value:
        """The computed value at an address such as "B2", by default on the active sheet."""
        parts = re.fullmatch(r"\$?([A-Za-z]{1,3})\$?([1-9][0-9]*)", address)
        if parts is None:
            raise UnknownName(
                f"{address!r} is not a cell address. Write one such as 'B2'.", address
            )
        book, name = self.workbook(path), self.name_of(path)
        found = book.sheets[book.active] if sheet is None else book.sheet(sheet)
        if found is None:
            names = ", ".join(repr(one.name) for one in book.sheets)
            raise self.unreadable(path, f"it has no sheet {sheet!r}, only {names}")
        cell = found.cell(int(parts[2]), column_number(parts[1]))
        if cell.unknown:
            raise ReaderError(f"{name}: {address} has no known value, as {cell.unknown}")
        return cell.value

    def run(
        self,
        command: str | Sequence[str],
        *,
        cwd: str = "/workspace",
        stdin: str | bytes = "",
        files: AnyPath | None = None,
        packages: Sequence[str] = (),
        timeout: float = 120,
    ) -> Completed:
        """Run a command in a new, offline sandbox that has copies of /workspace and /outputs.

        ``files`` is a folder of the task to put at /evaluator, and ``packages`` are pip
        requirements. Running past ``timeout`` seconds fails the check.
        """
        if self._fresh_sandbox is None:
            raise SandboxError("this trial has no sandbox to run a command in")
        self.reads.note()
        with self._fresh_sandbox(packages) as sandbox:
            if files is not None:
                sandbox.upload(self.path(files), "/evaluator")
            done = sandbox.run(command, cwd=cwd, stdin=stdin, timeout=timeout)
            sandbox.stop()
            if trouble := sandbox.audit().host_trouble:
                raise SandboxError(trouble)
        if done.timed_out:
            raise AssertionError(
                f"expected {command!r} to end within {timeout:g} s, but it did not"
            )
        return done

    def check(self, type: str, /, **args: object) -> None:
        """Apply a check type, with arguments as in checks.yaml. It raises if it does not hold."""
        types = self._check_types or pytest_agentbench_check_types()
        given = {
            key: self.name_of(one) if isinstance(one, Path) else one for key, one in args.items()
        }
        prepared = prepare(Check(type, type, given), types)
        if problems := [*prepared.errors, *prepared.warnings]:
            raise TaskError(f"trial.check({type!r}): {' '.join(problems)}")
        types[type].function(self, prepared.args)

    def require_complete(self, path: AnyPath, doc_type: str | None = None) -> None:
        """Make the check an error if part of the file could not be worked out."""
        if gaps := self.document(path, doc_type).gaps:
            more = f" and {len(gaps) - 1} more" if len(gaps) > 1 else ""
            raise ReaderError(f"{self.name_of(path)}: we could not work out {gaps[0]}{more}")

    def unreadable(self, path: AnyPath, cause: str) -> Exception:
        """The exception that blames a bad file on whoever made it."""
        name = self.name_of(path)
        blame = AssertionError if self.files.is_agents(name) else TaskError
        return blame(f"expected {name} to be readable, but {cause}")

    def _entries(self, folder: str, named: str | None = None) -> list[os.DirEntry[str]]:
        found = self.files.find(folder)
        return self._listing(found, named) if found else []

    def _listing(self, folder: AnyPath, named: str | None = None) -> list[os.DirEntry[str]]:
        """What a folder holds. Of our distractors, only the one that is ``named`` shows."""
        if not os.path.isdir(folder):
            return []
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        if not self.files.added:
            return entries
        spelled = self.name_of(Path(folder).absolute())
        return [
            entry
            for entry in entries
            if f"{spelled}/{entry.name}" not in self.files.added
            or unicodedata.normalize("NFC", entry.name) == named
        ]

    def _matches(self, name: str, place: AnyPath, parts: list[str]) -> list[str]:
        if not parts:
            return [task_path(name)]
        found = self._matches(name, place, parts[1:]) if parts[0] == "**" else []
        for entry in self._listing(place, parts[0]):
            inner = f"{name}/{entry.name}"
            if parts[0] == "**":
                if not entry.is_symlink():
                    found += self._matches(inner, entry.path, parts)
            elif fnmatchcase(unicodedata.normalize("NFC", entry.name), parts[0]):
                found += self._matches(inner, entry.path, parts[1:])
        return found

    def _in_its_place(self, name: str) -> str:
        if cause := self.files.why_left_out(name):
            return f"it was not collected: {cause}"
        folder = posixpath.dirname(name)
        while "/" in folder and not self.exists(folder):
            folder = posixpath.dirname(folder)
        entries = [entry.name for entry in self._entries(folder)] if folder else []
        if not entries:
            return f"found nothing in {folder or name}"
        more = f" and {len(entries) - _LISTED} more" if len(entries) > _LISTED else ""
        return f"{folder} holds only {', '.join(map(repr, entries[:_LISTED]))}{more}"
