"""Verifying at collection what a check takes from its task."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.reader import Unreadable
from pytest_agentbench.artifacts.text.data import refuse_constant
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.checks.types import Args
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.results.files import TrialFiles


def require_any(args: Args, *names: str) -> None:
    if all(args.get(name) in (None, []) for name in names):
        raise TaskError(f"it checks nothing. Give it {' or '.join(names)}.")


def require_one(args: Args, first: str, second: str) -> None:
    if (first in args) == (second in args):
        raise TaskError(f"give either {first} or {second}.")


def task_file(task: Path, name: str) -> Path:
    """A file that decides what is right, and so may not be the agent's."""
    files = TrialFiles(task, task)
    if files.is_agents(name):
        raise TaskError(f"the agent could write {name}. Name a file under evaluator/ instead.")
    found = files.find(name)
    if not found or not found.is_file():
        raise TaskError(f"the task has no file {name}.")
    return found


def task_json(task: Path, name: str) -> Any:
    try:
        text = decode(task_file(task, name).read_bytes())
        return json.loads(text, parse_constant=refuse_constant)
    except (ValueError, Unreadable) as error:
        raise TaskError(f"{name} is not valid JSON ({error}).") from None
