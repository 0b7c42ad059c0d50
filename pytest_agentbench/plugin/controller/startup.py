"""Setting up a run, in the process that the user started."""

from __future__ import annotations

import os
from pathlib import Path

import pytest

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.host import encoding_warning
from pytest_agentbench.plugin.controller.rounds import Rounds
from pytest_agentbench.plugin.controller.run import Controller
from pytest_agentbench.plugin.left_out import LeftOut
from pytest_agentbench.plugin.options import has_gate, typed_path
from pytest_agentbench.plugin.sharding import ShardRecorder
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import bench_of, usage_errors
from pytest_agentbench.plugin.trials import TrialHooks
from pytest_agentbench.report.gate import Gate
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.shards import Shard
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.durations import Durations
from pytest_agentbench.trial.preflight import require_ready
from pytest_agentbench.trial.recognition import read_for_comparing
from pytest_agentbench.trial.run_store import RunStore


def start_controller(config: pytest.Config, left_out: LeftOut) -> None:
    if (resumed := config.option.bench_resume) and _executes(config):
        _lock(config, typed_path(config, resumed))
    bench = bench_of(config)
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = _task_folders(bench)
        if bench.history.origin and not config.option.keyword:
            config.option.keyword = bench.history.origin.manifest["keyword"]
    store = RunStore(bench, _run_directory(config, bench))
    if _executes(config):
        _take_control(config, store, left_out)
    config.pluginmanager.register(TrialHooks(store), "agentbench-trials")


def _lock(config: pytest.Config, run: Path) -> None:
    """Before its records are read, or a run that is just ending would seem to lack some."""
    if is_run(run):
        config.add_cleanup(RunDirectory(run).hold().close)


def _take_control(config: pytest.Config, store: RunStore, left_out: LeftOut) -> None:
    bench, plugins = store.bench, config.pluginmanager
    require_ready(bench)
    gate = _gate(config, bench, store.run)
    origin = bench.history.origin
    earlier = (gate and gate.baseline) or (origin.records if origin else ())
    durations = Durations(bench.config.root, earlier)
    gate = None if bench.settings.shard else gate  # The merge decides.
    controller = Controller(config, bench, store.run, gate, durations, Signals(config), left_out)
    rounds = None
    if bench.settings.in_rounds and not bench.settings.last_round:
        if not gate:
            raise ConfigError(
                "--bench-repeats=auto stops when a gate's verdict is settled. Add "
                "--bench-baseline=RUN or --bench-fail-under=X, or give a number of repeats."
            )
        plugins.register(rounds := Rounds(config, bench, controller.stops_after))
    runs_trials_here = True
    if config.getoption("tx", None):
        from pytest_agentbench.plugin.controller.pool import WorkerPool

        plugins.register(pool := WorkerPool(config, store, durations, rounds))
        runs_trials_here = pool.has_local_workers
    if runs_trials_here:
        plugins.register(_Preparation(bench))
    plugins.register(controller, "agentbench-run")
    if bench.settings.shard:
        plugins.register(ShardRecorder(config, Shard.parse(bench.settings.shard), store.run))


def _run_directory(config: pytest.Config, bench: Bench) -> RunDirectory:
    out = typed_path(config, config.option.bench_out) if config.option.bench_out else None
    if not (resumed := bench.history.resumed):
        return RunDirectory.choose(out, bench.config.root)
    if out and out != resumed.path:
        raise ConfigError("--bench-resume finishes a run in place. Leave out --bench-out.")
    return RunDirectory(resumed.path)


def _gate(config: pytest.Config, bench: Bench, run: RunDirectory) -> Gate | None:
    if not has_gate(config.option):
        return None
    named = config.option.bench_baseline
    if named is None and config.option.bench_gate:
        raise ConfigError("--bench-gate says how to compare with a baseline. Add --bench-baseline.")
    root = bench.config.root
    baseline = None if named is None else read_for_comparing(typed_path(config, named), root)
    place = None if named is None else os.path.relpath(typed_path(config, named), run.path)
    is_strict = config.option.bench_gate == "strict"
    gate = Gate(bench, baseline, config.option.bench_fail_under, is_strict, place)
    gate.require_comparable()
    return gate


def _executes(config: pytest.Config) -> bool:
    only_looks = ("collectonly", "setupplan", "showfixtures", "show_fixtures_per_test", "markers")
    return not any(config.getoption(name, False) for name in only_looks)


def _task_folders(bench: Bench) -> list[str]:
    names = origin.manifest["paths"] if (origin := bench.history.origin) else bench.config.tasks
    folders = [os.path.abspath(bench.config.root / name) for name in names]
    there = [one for one in folders if os.path.exists(one.partition("::")[0])]
    if bench.history.resumed and there:
        return there  # The trials that a deleted task still lacks count as not run.
    for folder in folders:
        if folder not in there:
            raise ConfigError(
                f"there is no task folder {folder}. Name one on the command line or as `tasks` in "
                f"{FILE_NAME}, or run `agentbench init` for the bundled tasks."
            )
    return folders


class _Preparation:
    """Builds and installs before xdist starts its workers, where progress can be seen."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if warning := encoding_warning():
            self._bench.progress(warning)
        with usage_errors():
            self._bench.prepare(session.config.args)
