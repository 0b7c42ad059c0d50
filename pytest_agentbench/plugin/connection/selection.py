"""Having workers select what the controller would, from another folder on another machine."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from pytest_agentbench.core.config import Config
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import WORKER_PATH, selected_paths, typed_path

_IGNORING = ("ignore", "ignore_glob")


def selection_of(config: pytest.Config, project: Config) -> dict[str, Any]:
    """What the user selected, with paths that are relative to the project."""

    def typed(option: str) -> list[str]:
        return [project.relative(typed_path(config, one)) for one in config.getoption(option) or ()]

    return {
        "keyword": config.option.keyword,
        "paths": selected_paths(config, project),
        "failed": compat.last_failed(config),
        **{option: typed(option) for option in _IGNORING},
    }


def select(config: pytest.Config, selection: Mapping[str, Any], root: Path) -> None:
    def placed(key: str) -> list[str]:
        return [os.path.abspath(root / one) for one in selection[key]]

    config.option.keyword = selection["keyword"]
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = placed("paths")
    for option in _IGNORING:
        setattr(config.option, option, placed(option))
    if selection["failed"] is not None:
        compat.set_last_failed(config, selection["failed"])


def remote_arguments(config: pytest.Config, paths: Sequence[str]) -> list[str]:
    args = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *config.invocation_params.args]
    typed = config.option.file_or_dir
    return [*(f"{WORKER_PATH}={one}" for one in paths if typed), *without_local_paths(args, typed)]


def without_local_paths(args: Sequence[str], paths: Sequence[str]) -> list[str]:
    """xdist refuses any argument that is a path here."""
    args = list(args)
    for path in paths:
        places = [at for at, arg in enumerate(args) if arg == path]
        if places:
            del args[max(places, key=lambda at: not (at and _may_take_value(args[at - 1])))]
    joined: list[str] = []
    for arg in args:
        if joined and _may_take_value(joined[-1]) and os.path.exists(arg.partition("::")[0] or "."):
            joined[-1] += f"={arg}" if joined[-1].startswith("--") or not arg else arg
        else:
            joined.append(arg)
    return joined


def _may_take_value(arg: str) -> bool:
    return arg.startswith("-") and "=" not in arg
