"""Reading a task's folder, in whichever format it is."""

from __future__ import annotations

import os
import pkgutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.discovery import DUMATE, format_of
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import listing_once


def load_task(path: Path) -> Task:
    """Read and validate a task, or raise TaskError. No workspace file is opened."""
    # Not resolved: a task that is linked into a suite goes by the link's name.
    path = Path(os.path.abspath(path))
    # For a folder in no format, our own format's loader says what is missing.
    load: Callable[[Path], Task] = _resolved((format_of(path) or DUMATE).load)
    try:
        with listing_once():
            return load(path)
    except OSError as error:
        raise TaskError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def task_keywords(path: Path) -> tuple[str, ...]:
    """Whatever can be read of a task's ``-k`` keywords, however broken the task is."""
    if keywords := (format_of(path) or DUMATE).keywords:
        return tuple(_resolved(keywords)(path))
    with suppress(Exception):
        return load_task(path).keywords
    return ()


def _resolved(function: object) -> Any:
    return pkgutil.resolve_name(function) if isinstance(function, str) else function
