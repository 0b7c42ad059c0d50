"""Keeping pytest out of a task's files, while the project's conftest.py still applies to it."""

from __future__ import annotations

import os
from pathlib import Path

import pytest

from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import runs_tasks
from pytest_agentbench.tasks.discovery import is_task, is_task_file


def given_paths(config: pytest.Config, args: list[str]) -> list[Path]:
    paths = (config.invocation_params.dir / str(arg).partition("::")[0] for arg in args)
    return [Path(os.path.abspath(path)) for path in paths if os.path.exists(path)]


def keep_out_of_tasks(early_config: pytest.Config, *, running: bool) -> None:
    """Stop pytest's first look for conftests, which takes in each path and its test* folders."""
    namespace = compat.early_options(early_config)
    args = namespace.file_or_dir or early_config.getini("testpaths")
    table = compat.conftests_by_folder(early_config)
    for path in given_paths(early_config, args):
        folder = path.parent if is_task_file(path.name) else path
        if is_task(folder, strict=not running):
            table.update({one: [] for one in (folder, *folder.glob("test*"))})
            if namespace.file_or_dir:
                namespace.file_or_dir = [*namespace.file_or_dir, str(folder.parent)]
        for child in (*folder.glob("test*"), *folder.parent.glob("test*")):
            if is_task(child, strict=not running):
                table[child] = []


def is_collected_as_task(path: Path, config: pytest.Config) -> bool:
    if runs_tasks(config.option):
        return is_task(path)
    if not is_task(path, strict=True) or config.invocation_params.dir.is_relative_to(path):
        return False
    # Whoever names a file inside a task wants that file.
    inside = (one for one in given_paths(config, config.args) if path in one.parents)
    return all(one.parent == path and is_task_file(one.name) for one in inside)


def inherit_conftests(task: Path, config: pytest.Config) -> None:
    """Give a task the conftests of the rootdir and of the folders above it, and not its own."""
    table = compat.conftests_by_folder(config)
    above = [*table.get(config.rootpath, ()), *table.get(task.parent, ())]
    table[task] = list(dict.fromkeys(above))
