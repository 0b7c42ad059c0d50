"""The pytest plugin. Every project that has it installed imports this, so the rest loads late.

To follow a trial, read collection.py, fixtures.py and trials.py, and then trial/runner.py and
trial/run_store.py.
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from pathlib import Path

import pytest

from pytest_agentbench.core import hookspecs, host
from pytest_agentbench.plugin import compat, conftests, fixtures, options
from pytest_agentbench.plugin.fixtures import (  # noqa: F401
    agent,
    bench_run,
    bench_task,
    bench_variant,
    faults,
    noise,
    sandbox,
)
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.tasks import discovery


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)
    pluginmanager.register(discovery)


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_options(parser)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    if options.may_run_tasks(args):
        from pytest_agentbench.plugin.project import load_project_conftests

        yield from load_project_conftests(early_config, parser, args)
    else:
        conftests.keep_out_of_tasks(early_config, running=False)
        yield
        if compat.early_options(early_config).help:
            options.add_short_names(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    if compat.worker_input(config).get(options.ON_ANOTHER_MACHINE):
        compat.keep_reruns_local(config)
    if options.runs_tasks(config.option) and host.can_restart_in_utf8() and _is_the_command():
        compat.stop_capturing(config)
        host.restart_in_utf8()


def _is_the_command() -> bool:
    """A program that calls pytest.main must not be started again."""
    return sys.argv[0].endswith(("/pytest", "/py.test", "/pytest/__main__.py"))


def pytest_configure(config: pytest.Config) -> None:
    discovery.use_formats(config.hook.pytest_agentbench_task_formats())
    if options.runs_tasks(config.option) and not config.option.help:
        if host.is_windows():
            raise pytest.UsageError(host.NEEDS_WSL)
        from pytest_agentbench.plugin.startup import start

        start(config)
    elif options.has_gate(config.option) and not config.option.help:
        raise pytest.UsageError("a gate needs trials to judge by. Add --agent or --bench-replay.")
    elif config.option.bench_replay_mode and not config.option.help:
        raise pytest.UsageError("--bench-replay-mode needs a recording. Add --bench-replay=RUN.")
    elif config.option.bench_shard and not config.option.help:
        raise pytest.UsageError("--bench-shard splits trials. Add --agent or --bench-replay.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    compat.rank_last(session, fixtures.OVERRIDABLE, fixtures)


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not conftests.is_collected_as_task(path, parent.config):
        return None
    from pytest_agentbench.plugin.collection import TaskFolder

    return TaskFolder.at(path, parent)


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    return True if not collection_path.name.endswith(".py") and is_run(collection_path) else None
