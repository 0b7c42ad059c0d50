"""Making sure that a score comes from the version of the task that its record names."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.tasks.digest import Snapshot, snapshot

T = TypeVar("T")

SAVED = (
    "The agent's work is saved: undo the change and use --bench-resume, or use --bench-regrade "
    "to grade it by the task as it is now."
)
INCOMPARABLE = (
    "Its trials would not be comparable. Undo the change and use --bench-resume, use "
    "--bench-regrade for its saved trials, or start a new run."
)
NOT_STARTED = "No agent was started: --bench-resume runs the trial."
_ATTEMPTS = 3


class TaskChanged(TaskError):
    """A task whose files are not those that a trial or a run began with."""

    def __init__(self, task: Path, when: str, files: list[str], advice: str = SAVED) -> None:
        super().__init__(f"task {task.name!r} has changed {when}{named(files)}. {advice}")


def undisturbed(task: Path, read: Callable[[Snapshot], T], advice: str = SAVED) -> T:
    """Call ``read`` until no file of the task is written to meanwhile.

    So an edit that is undone at once leaves no trace in the result. ``read`` is given the state
    that it starts from, and raises if that is not the one it needs.
    """
    after = snapshot(task)
    for attempt in range(_ATTEMPTS):
        before = after
        result = read(before)
        after = snapshot(task)
        touched = after.touched_since(before) or after.edited_since(before)
        # A folder's time shows a file that came and went, but each new swap file moves it too.
        if not touched and (attempt or after.folders == before.folders):
            return result
    raise TaskChanged(task, "each time that it was read", touched, advice)


class FirstVersions:
    """The version that each task had in its first trial of a run, shared by all workers."""

    def __init__(self, run: RunDirectory) -> None:
        self._folder = run.work / "versions"

    def clear(self) -> None:
        remove_tree(self._folder)

    def settle(self, task: str, version: TaskVersion, since: int = 0) -> tuple[TaskVersion, int]:
        """The first version, which is this one if there was none, and a time when it held."""
        file = self._folder / hashlib.sha256(os.fsencode(task)).hexdigest()
        with suppress(OSError, ValueError):  # On a full disk the run halts anyway.
            if not file.exists() or not file.stat().st_size:
                self._folder.mkdir(parents=True, exist_ok=True)
                line = json.dumps([asdict(version), since or time.time_ns()]) + "\n"
                with file.open("ab", buffering=0) as stream:  # Of two workers, the first wins.
                    stream.write(line.encode())
            first, since = json.loads(file.read_bytes().partition(b"\n")[0])
            return TaskVersion(**first), since
        return version, since


@contextmanager
def fresh_imports(task: Path) -> Iterator[None]:
    """Forget what checks import from the task, so that no later trial runs a stale copy."""
    homes = tuple(
        f"{home}{os.sep}" for one in (task, task / "evaluator") for home in (one, one.resolve())
    )

    def is_tasks(place: object) -> bool:
        path = f"{os.path.abspath(str(place))}{os.sep}"
        return bool(place) and path.startswith(homes) and "site-packages" not in path

    modules, search_path, setting = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # Bytecode outlives an edit within its second, of equal size.
    try:
        yield
    finally:
        sys.dont_write_bytecode = setting
        for name in sorted(set(sys.modules) - modules, reverse=True):
            known = getattr(sys.modules.get(name), "__dict__", {})
            if any(map(is_tasks, [known.get("__file__"), *(known.get("__path__") or ())])):
                del sys.modules[name]
        sys.path[:] = [one for one in sys.path if one in search_path or not is_tasks(one)]
