"""What the plugin keeps on pytest's objects."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pytest

from pytest_agentbench.agents import builtin as agents
from pytest_agentbench.artifacts import builtin as readers
from pytest_agentbench.checks import builtin as check_types
from pytest_agentbench.conditions.noise import LEVELS
from pytest_agentbench.core.config import load_config
from pytest_agentbench.core.errors import BenchError, ConfigError, TaskError, did_you_mean
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import InRounds, typed_path
from pytest_agentbench.plugin.project import project_of
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.rerun import rerun_command
from pytest_agentbench.results.sequential import DEFAULT_ROUNDS
from pytest_agentbench.sandbox import builtin as backends
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History, settle
from pytest_agentbench.trial.settings import Settings, Variant

TASK = pytest.StashKey[Task | TaskError]()
"""On the node of a task's file: the task, or why it did not load."""
VARIANT = pytest.StashKey[Variant]()
"""On a trial's item: which of its task's trials it is."""
_BENCH = pytest.StashKey[Bench]()


def is_trial(item: pytest.Item) -> bool:
    return item.parent is not None and TASK in item.parent.stash


@contextmanager
def usage_errors() -> Iterator[None]:
    """Have pytest show an error of ours as one line, and exit with its status for bad usage."""
    try:
        yield
    except BenchError as error:
        raise pytest.UsageError(str(error)) from None


def bench_of(config: pytest.Config) -> Bench:
    if _BENCH not in config.stash:
        project = load_config(project_of(config))
        resume = config.option.bench_resume
        resume = None if resume is None else typed_path(config, resume)
        create_bench(config, *settle(given_settings(config), resume, project.root))
    return config.stash[_BENCH]


def create_bench(
    config: pytest.Config, settings: Settings, history: History, kind: type[Bench] = Bench
) -> Bench:
    for module in (agents, readers, check_types, backends):
        if not config.pluginmanager.is_registered(module):
            config.pluginmanager.register(module)
    config.stash[_BENCH] = kind(
        settings,
        load_config(project_of(config)),
        Registry.gather(config.hook),
        lambda line: _show_progress(config, line),
        history,
        compat.rewrite_asserts,
    )
    return config.stash[_BENCH]


def rerun_from(config: pytest.Config, bench: Bench, record: TrialRecord, task: Path) -> str:
    """The command that runs a trial again, from the folder where this one was typed."""
    here, settings = config.invocation_params.dir, asdict(bench.settings)
    if replay := bench.settings.replay:
        settings["replay"] = os.path.relpath(bench.config.root / replay, here)
    return rerun_command(record, settings, os.path.relpath(task, here))


def given_settings(config: pytest.Config) -> dict[str, Any]:
    """The settings that are on the command line, by their names in Settings."""
    project = load_config(project_of(config))
    given: dict[str, Any] = {}
    for name in (field.name for field in fields(Settings)):
        option = {"agents": "agent", "models": "model"}.get(name, name)
        if (value := getattr(config.option, f"bench_{option}", None)) is None:
            continue
        if name in ("agents", "models", "noise"):
            value = _comma_list(option, value, LEVELS if name == "noise" else ())
        elif name in ("faults", "internet"):
            value = value == "on"
        elif name in ("regrade", "replay"):
            value = project.relative(typed_path(config, value))
        elif isinstance(value, InRounds):
            value, given["in_rounds"] = value.most or DEFAULT_ROUNDS, True
        given[name] = value
    return given | ({"asks_for_faults": given["faults"]} if "faults" in given else {})


def _comma_list(name: str, text: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    words = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
    if not words:
        raise ConfigError(f"--bench-{name} is empty. Give it a name, or leave it out.")
    for word in words:
        if choices and word not in choices:
            hint = f"{did_you_mean(word, choices)} Choose from {', '.join(choices)}."
            raise ConfigError(f"unknown {name} {word!r}.{hint}")
    return words


def _show_progress(config: pytest.Config, line: str) -> None:
    line = f"agentbench: {printable(line)}"
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    with compat.uncaptured(config):
        if terminal and not compat.worker_input(config):
            terminal.write_line(line)
            terminal.flush()
        else:
            print(line, file=sys.stderr, flush=True)
