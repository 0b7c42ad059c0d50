"""Copies of the solution or of a gold file in what the agent can read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.authoring.validation.git_objects import git_objects
from pytest_agentbench.authoring.validation.visible import VisibleContent, files_under
from pytest_agentbench.checks.arguments import prepare
from pytest_agentbench.checks.types import CheckType
from pytest_agentbench.core.errors import TaskError

_SHORTEST = 20  # Anything shorter turns up by chance.
_LARGEST = 64 * 2**20
_NO_ANSWERS = ("wrong", "requirements.txt", "programs.txt")
_HANDING_OVER = re.compile(
    r"(?i)\b(cop(y|ies)|mov(e|ing)|renam|restor|recover|organi[sz])|复制|拷贝|移动|重命名|恢复|整理"
)


@dataclass(frozen=True)
class _Answer:
    name: str
    forms: tuple[bytes, ...]


def leaks(
    visible: VisibleContent, types: Mapping[str, CheckType], needed: Iterable[str]
) -> Iterator[str]:
    files = [*_solution(visible, needed), *_gold(visible, types)]
    answers = [
        _Answer(visible.name(file), forms)
        for file in dict.fromkeys(files)
        if (forms := tuple(one for one in _forms(visible, file) if len(one) >= _SHORTEST))
    ]
    if not answers:
        return

    def found(place: str, contents: Iterable[bytes], fix: str) -> list[str]:
        return [
            f"{place} holds the content of {answer.name}, where the agent can read it. {fix}"
            for answer in answers
            if any(form in content for content in contents for form in answer.forms)
        ]

    task = visible.task
    for place, text in (("the instruction", task.instruction), ("the history", visible.history)):
        yield from found(place, [_squeezed(text)], "Take it out.")
    for file in visible.files:
        if file != task.chat_history:
            yield from found(visible.name(file), _forms(visible, file), "Take it out.")
    for git_dir in (one.parent for one in visible.all_files if one.name == "HEAD"):
        if not (git_dir / "objects").is_dir():
            continue
        name = visible.name(git_dir)
        try:
            for id, content in git_objects(git_dir, _LARGEST):
                fix = "Make the repository afresh, without it."
                yield from found(f"{name} (object {id[:12]})", [_squeezed(content)], fix)
        except TaskError as error:
            yield f"{name} could not be searched for answers: {error}."


def _squeezed(content: str | bytes) -> bytes:
    """Without white space, so that other indents and line ends hide nothing."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return data.translate(None, b" \t\r\n")


def _forms(visible: VisibleContent, file: Path) -> set[bytes]:
    if file.stat().st_size > _LARGEST:
        return set()
    return {_squeezed(file.read_bytes()), _squeezed(visible.text(file))}


def _solution(visible: VisibleContent, needed: Iterable[str]) -> Iterator[Path]:
    """A solution may carry copies of its inputs, under their own names."""
    seed = visible.task.seed_dir
    there = {f"run_workspace/{file.relative_to(seed)}" for file in visible.files if seed}
    inputs = set(map(posixpath.basename, there)) - set(map(posixpath.basename, {*needed} - there))
    for file in files_under(folder := visible.task.solution_dir):
        assert folder
        parts = file.relative_to(folder).parts
        if parts[0] in _NO_ANSWERS or {"__pycache__", ".git"} & set(parts):
            continue
        if file.stem == "solve" or file.name not in inputs:
            yield file


def _gold(visible: VisibleContent, types: Mapping[str, CheckType]) -> Iterator[Path]:
    task = visible.task
    yield from (file for file in sorted(task.path.glob("evaluator/gold*")) if file.is_file())
    # Where the job is to copy or restore a file, the workspace must hold what is expected.
    handed_over = _HANDING_OVER.search(task.instruction)
    for check in task.checks:
        args = prepare(check, types).args
        name = args.get("gold_file") or (None if handed_over else args.get("expected_file"))
        if not isinstance(name, str) or not (file := task.path / name).is_file():
            continue
        if file not in visible.files and not _stays_as_it_is(visible, args, file):
            yield file


def _stays_as_it_is(visible: VisibleContent, args: Mapping[str, object], expected: Path) -> bool:
    root, _, rest = str(args.get("result_file") or args.get("file")).partition("/")
    seed = visible.task.seed_dir
    if root != "run_workspace" or not seed or not (seed / rest).is_file():
        return False
    return bool(_forms(visible, seed / rest) & _forms(visible, expected) - {b""})
