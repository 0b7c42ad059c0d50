"""The files that a task's checks create in its folder, which are no part of the task."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pytest_agentbench.tasks.leftovers import SHOWN_TO_AGENTS

_LIST = ".agentbench/check-outputs.txt"
_checked: ContextVar[Path | None] = ContextVar("checked", default=None)


def check_outputs(task: Path) -> frozenset[str]:
    """Their paths from the task."""
    try:
        return frozenset(os.fsdecode((task / _LIST).read_bytes()).split("\n"))
    except (FileNotFoundError, NotADirectoryError):
        return frozenset()


@contextmanager
def listing_check_outputs(task: Path) -> Iterator[None]:
    """List each file that this thread creates in the task, before another worker can see it."""
    _add_hook()
    token = _checked.set(task)
    try:
        yield
    finally:
        _checked.reset(token)


@functools.cache
def _add_hook() -> None:
    # Only an audit hook tells a check's file from one that a person saves at the same moment.
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and arguments[2] & os.O_CREAT:
        file = arguments[0]
    elif event == "os.rename":
        file = arguments[1]
    else:
        return
    if (task := _checked.get()) and not isinstance(file, int) and not os.path.lexists(file):
        _add(task, Path(os.fsdecode(file)).resolve())


def _add(task: Path, file: Path) -> None:
    for folder in ("evaluator", ""):  # The evaluator may be a link out of the task.
        if file.is_relative_to(home := (task / folder).resolve()):
            name = folder / file.relative_to(home)
            is_known = str(name) in (_LIST, *check_outputs(task))
            if not is_known and name.parts[0].lower() not in SHOWN_TO_AGENTS:
                with suppress(OSError):  # The check's own write then says what is wrong.
                    (task / _LIST).parent.mkdir(exist_ok=True)
                    with (task / _LIST).open("ab", buffering=0) as stream:
                        stream.write(os.fsencode(f"{name}\n"))
            return
