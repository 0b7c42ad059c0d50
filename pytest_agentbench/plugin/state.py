"""What the plugin keeps on pytest's objects."""

from __future__ import annotations

import sys
from contextlib import nullcontext

import pytest

from pytest_agentbench.agents import builtin as agents
from pytest_agentbench.artifacts import builtin as readers
from pytest_agentbench.checks import builtin as check_types
from pytest_agentbench.conditions.noise import LEVELS
from pytest_agentbench.core.config import load_config
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin.options import typed_path
from pytest_agentbench.plugin.project import project_of
from pytest_agentbench.results.past import PastRun
from pytest_agentbench.sandbox import builtin as backends
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.settings import Settings

_BENCH = pytest.StashKey[Bench]()


def bench_of(config: pytest.Config) -> Bench:
    if _BENCH not in config.stash:
        for module in (agents, readers, check_types, backends):
            if not config.pluginmanager.is_registered(module):
                config.pluginmanager.register(module)
        regraded = _regraded(config)
        config.stash[_BENCH] = Bench(
            _settings(config, regraded),
            load_config(project_of(config)),
            Registry.gather(config.hook),
            lambda line: _show_progress(config, line),
            regraded,
        )
    return config.stash[_BENCH]


def _regraded(config: pytest.Config) -> PastRun | None:
    if config.option.bench_regrade is None:
        return None
    if config.option.bench_agent or config.option.bench_model:
        raise ConfigError(
            "--bench-regrade runs no agent. Leave out --agent and --model; -k selects."
        )
    past = PastRun.open(typed_path(config, config.option.bench_regrade))
    if not past.records:
        raise ConfigError(f"{past.path} has no finished trial to grade.")
    return past


def _settings(config: pytest.Config, regraded: PastRun | None) -> Settings:
    option = config.option
    from_controller = getattr(config, "workerinput", {}).get("agentbench", {})
    # Commands in checks should run where the agent did.
    before = regraded.manifest["settings"] if regraded else {}
    sandbox = (
        before.get("sandbox", "auto") if option.bench_sandbox == "auto" else option.bench_sandbox
    )
    return Settings(
        agents=_comma_list("agent", option.bench_agent),
        models=_comma_list("model", option.bench_model),
        noise=_comma_list("noise", option.bench_noise, LEVELS),
        faults=option.bench_faults == "on",
        seed=option.bench_seed,
        repeats=option.bench_repeats,
        judge=option.bench_judge,
        judge_repeats=option.bench_judge_repeats,
        sandbox=from_controller.get("sandbox", sandbox),
        image=option.bench_image or before.get("image"),
        internet=option.bench_internet == "on",
        timeout=option.bench_timeout,
    )


def _comma_list(name: str, text: str | None, choices: tuple[str, ...] = ()) -> tuple[str, ...]:
    words = tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))
    if text is not None and not words:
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
