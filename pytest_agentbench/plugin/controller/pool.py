"""Setting up xdist's workers, and stopping them."""

from __future__ import annotations

import math
import sys
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pytest
from execnet import XSpec

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.connection.fingerprint import fingerprint
from pytest_agentbench.plugin.connection.heartbeat import Heartbeat, silence_limit
from pytest_agentbench.plugin.connection.selection import remote_arguments, selection_of
from pytest_agentbench.plugin.connection.setup import HEARTBEAT_CHANNEL, STORE_CHANNEL, WorkerSetup
from pytest_agentbench.plugin.controller.lost_workers import LostWorkers
from pytest_agentbench.plugin.controller.rounds import Rounds
from pytest_agentbench.plugin.controller.scheduling import TrialScheduling
from pytest_agentbench.plugin.controller.store_server import StoreServer
from pytest_agentbench.plugin.node_ids import task_folder, variant_of
from pytest_agentbench.plugin.options import ON_ANOTHER_MACHINE
from pytest_agentbench.trial.durations import Durations
from pytest_agentbench.trial.run_store import RunStore

_RESTARTS_EACH = 4  # As xdist allows for -n. For --tx it has no limit.


def _is_remote(spec: XSpec) -> bool:
    return not spec.popen or bool(spec.chdir or spec.via or spec.python)


class WorkerPool:
    def __init__(
        self, config: pytest.Config, store: RunStore, durations: Durations, rounds: Rounds | None
    ) -> None:
        if rounds and config.option.dist not in ("no", "load"):
            raise ConfigError(
                f"--bench-repeats=auto cannot keep to its rounds under --dist={config.option.dist}."
                " Leave --dist out."
            )
        if config.option.dist == "each":
            raise ConfigError(
                "--dist=each would run every trial on every worker. Use --bench-repeats instead."
            )
        if config.option.dist == "no":  # xdist would ignore --tx, and run everything here.
            config.option.dist = "load"
        self._config = config
        self._store = store
        self._bench = bench = store.bench
        self._durations = durations
        self._rounds = rounds
        self._setup = WorkerSetup.of(bench, store.run.path, selection_of(config, bench.config))
        self._silence_limit = silence_limit()
        self._heartbeats: list[Heartbeat] = []
        specs = [XSpec(spec) for spec in compat.worker_specs(config)]
        self._losses = LostWorkers(config, len(specs), bench.progress)
        config.pluginmanager.register(self._losses)
        if config.option.maxworkerrestart is None and any(map(_is_remote, specs)):
            config.option.maxworkerrestart = _RESTARTS_EACH * len(specs)
        self.has_local_workers = not all(map(_is_remote, specs))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, config: pytest.Config, specs: Sequence[XSpec]) -> None:
        config.add_cleanup(self._stop_workers)  # If one cannot start, no session is finished.
        if not any(map(_is_remote, specs)):
            return
        self._losses.take_over()
        if not config.option.rsyncdir and not config.getini("rsyncdirs"):
            compat.copy_nothing_to_workers(config)  # xdist would copy pytest into the checkout.
        args = remote_arguments(config, self._setup.selection["paths"])
        compat.set_worker_arguments(config, args)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        gateway, given = node.gateway, compat.worker_input(node)
        setup = replace(self._setup, is_replacement=self._losses.enrol(node))
        compat.allow_threads(gateway)
        if _is_remote(gateway.spec):
            setup = replace(setup, fingerprint=self._fingerprint, silence_limit=self._silence_limit)
            given[ON_ANOTHER_MACHINE] = not gateway.spec.popen or bool(gateway.spec.via)
            given[STORE_CHANNEL] = gateway.newchannel()
            StoreServer(self._store, given[STORE_CHANNEL])
        setup.give(node)
        channel = given[HEARTBEAT_CHANNEL] = gateway.newchannel()
        self._heartbeats.append(
            Heartbeat(channel, setup.silence_limit, on_silence=partial(self._losses.drop, node))
        )

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_xdist_make_scheduler(self, log: object) -> TrialScheduling | None:
        if self._config.option.dist != "load":
            return None
        return TrialScheduling(self._config, log, self._priority, self._rounds)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        """Left to xdist, workers would go on for five seconds after an interruption."""
        self._stop_workers()
        try:
            yield
        finally:
            for heartbeat in self._heartbeats:
                heartbeat.close()

    def _stop_workers(self) -> None:
        for heartbeat in self._heartbeats:
            heartbeat.stop_the_other()

    @cached_property
    def _fingerprint(self) -> dict[str, str]:
        return fingerprint(self._bench, self._setup.selection["paths"])

    def _priority(self, nodeid: str) -> float | None:
        """Saved trials take no time and feed the judge. One never timed may be the longest."""
        if not (folder := task_folder(nodeid, self._config.rootpath)):
            return None
        trial = folder.name, variant_of(nodeid, self._bench.variants)
        keeps_order = any(self._config.getoption(one, False) for one in ("failedfirst", "newfirst"))
        if trial in self._bench.history.kept:
            return math.inf
        estimate = None if keeps_order else self._durations.estimate(*trial)
        return sys.float_info.max if estimate is None else estimate
