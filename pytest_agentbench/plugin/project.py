"""Finding the user's project, so that it applies to tasks wherever they are."""

from __future__ import annotations

import copy
from collections.abc import Generator
from itertools import pairwise
from pathlib import Path

import pytest

from pytest_agentbench.core.config import find_project, load_config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.plugin import compat, conftests, options
from pytest_agentbench.tasks.discovery import is_task

PROJECT = pytest.StashKey[Path]()


def project_of(config: pytest.Config) -> Path:
    if PROJECT not in config.stash:
        here = config.invocation_params.dir
        within_root = config.inipath and here.is_relative_to(config.rootpath)
        config.stash[PROJECT] = (
            find_project(here)
            or find_project(config.rootpath)
            or (config.rootpath if within_root else here.parent if is_task(here) else here)
        )
    return config.stash[PROJECT]


def load_project_conftests(
    config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    """Wraps pytest's first look for conftests, in a run that names an agent."""
    namespace = compat.early_options(config)
    project = project_of(config)
    typed = [*namespace.file_or_dir, *(str(project / one) for one in namespace.bench_worker_path)]
    paths = conftests.given_paths(config, _without_option_values(typed, args))
    folders = [] if paths else _task_folders(project)
    if paths or folders or options.runs_tasks(namespace):
        # The option may yet prove to be the project's own, so its usual conftests load too.
        usual = [] if paths else [str(config.rootpath / one) for one in config.getini("testpaths")]
        namespace.file_or_dir = [*typed, *usual, *map(str, folders)]
        if not paths or any(path.suffix != ".py" for path in paths):
            namespace.file_or_dir.append(str(project))
        conftests.keep_out_of_tasks(config, running=True)
    yield
    options.add_short_names(parser)
    if not options.runs_tasks(parser.parse_known_args(args, copy.copy(config.option))):
        return
    # Left alone, pytest would root such a run in the data set, keep its cache there, and hide the
    # project's fixtures from the tasks.
    outside = any(not path.is_relative_to(project) for path in (*paths, *folders))
    if not namespace.rootdir and (outside or config.inipath is None):
        compat.move_rootdir(config, project)


def _without_option_values(typed: list[str], args: list[str]) -> list[str]:
    """pytest does not know --agent yet, so it took the NAME in ``--agent NAME`` for a path."""
    typed = list(typed)
    for option, value in pairwise(args):
        if option in ("--agent", "--model") and value in typed:
            typed.remove(value)
    return typed


def _task_folders(project: Path) -> list[Path]:
    try:
        folders = [project / name for name in load_config(project).tasks]
    except ConfigError:
        return []  # Reported once the options are known to be ours.
    return [folder for folder in folders if folder.is_dir()]
