"""What the plugin keeps on pytest's objects."""

from __future__ import annotations

import sys
from contextlib import nullcontext
from dataclasses import fields
from typing import Any

import pytest

from pytest_agentbench.agents import builtin as agents
from pytest_agentbench.artifacts import builtin as readers
from pytest_agentbench.checks import builtin as check_types
from pytest_agentbench.conditions.noise import LEVELS
from pytest_agentbench.core.config import Config, load_config
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin.options import typed_path
from pytest_agentbench.plugin.project import project_of
from pytest_agentbench.sandbox import builtin as backends
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History, settle
from pytest_agentbench.trial.settings import Settings

_BENCH = pytest.StashKey[Bench]()


def bench_of(config: pytest.Config) -> Bench:
    if _BENCH not in config.stash:
        project = load_config(project_of(config))
        resume = config.option.bench_resume
        resume = None if resume is None else typed_path(config, resume)
        settle_bench(config, *settle(_given(config, project), resume, project.root))
    return config.stash[_BENCH]


def settle_bench(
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
    )
    return config.stash[_BENCH]


def _given(config: pytest.Config, project: Config) -> dict[str, Any]:
    """The settings that are on the command line, by their names in Settings."""
    given: dict[str, Any] = {}
    for name in (field.name for field in fields(Settings)):
        option = {"agents": "agent", "models": "model"}.get(name, name)
        if (value := getattr(config.option, f"bench_{option}")) is None:
            continue
        if name in ("agents", "models", "noise"):
            value = _comma_list(option, value, LEVELS if name == "noise" else ())
        elif name in ("faults", "internet"):
            value = value == "on"
        elif name in ("regrade", "replay"):
            value = project.relative(typed_path(config, value))
        given[name] = value
    return given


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
    capture = config.pluginmanager.get_plugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        if terminal and not hasattr(config, "workerinput"):
            terminal.write_line(line)
            terminal.flush()
        else:
            print(line, file=sys.stderr, flush=True)
