"""The controller's dealings with xdist's workers."""

from __future__ import annotations

import math
import sys
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pytest
from execnet import XSpec
from xdist.workermanage import parse_tx_spec_config

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.plugin.node_ids import task_folder, variant_of
from pytest_agentbench.plugin.workers.file_transfer import FileTransfer
from pytest_agentbench.plugin.workers.fingerprint import fingerprint
from pytest_agentbench.plugin.workers.heartbeat import Heartbeat, allow_threads, patience
from pytest_agentbench.plugin.workers.lost_workers import LostWorkers
from pytest_agentbench.plugin.workers.scheduling import TrialScheduling
from pytest_agentbench.plugin.workers.selection import remote_arguments, selection_of
from pytest_agentbench.plugin.workers.setup import WorkerSetup
from pytest_agentbench.plugin.workers.worker import COURIER, PULSE
from pytest_agentbench.trial.durations import Durations
from pytest_agentbench.trial.run_store import RunStore


def _is_remote(spec: XSpec) -> bool:
    return not spec.popen or bool(spec.chdir or spec.via or spec.python)


class WorkerPool:
    def __init__(self, config: pytest.Config, store: RunStore, durations: Durations) -> None:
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
        self._setup = WorkerSetup.of(bench, store.run.path, selection_of(config, bench.config))
        self._patience = patience()
        self._heartbeats: list[Heartbeat] = []
        specs = parse_tx_spec_config(config)
        self._losses = LostWorkers(config, len(specs), bench.progress)
        config.pluginmanager.register(self._losses)
        self.has_local_workers = not all(_is_remote(XSpec(spec)) for spec in specs)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, config: pytest.Config, specs: Sequence[XSpec]) -> None:
        config.add_cleanup(self._stop_workers)  # If one cannot start, no session is finished.
        if not any(map(_is_remote, specs)):
            return
        session: Any = config.pluginmanager.get_plugin("dsession")
        self._losses.take_over(session)
        if not config.option.rsyncdir and not config.getini("rsyncdirs"):
            session.nodemanager.roots = []  # xdist would copy pytest into the checkout.
        args = remote_arguments(config, self._setup.selection["paths"])
        config.invocation_params = replace(config.invocation_params, args=tuple(args))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        gateway = node.gateway
        setup = replace(self._setup, is_replacement=self._losses.enrol(node))
        allow_threads(gateway)
        if _is_remote(gateway.spec):
            setup = replace(setup, fingerprint=self._fingerprint, patience=self._patience)
            node.workerinput[COURIER] = gateway.newchannel()
            FileTransfer(self._store, node.workerinput[COURIER])
        setup.give(node)
        channel = node.workerinput[PULSE] = gateway.newchannel()
        self._heartbeats.append(
            Heartbeat(channel, setup.patience, on_silence=partial(self._losses.drop, node))
        )

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_xdist_make_scheduler(self, log: object) -> TrialScheduling | None:
        if self._config.option.dist != "load" or not TrialScheduling.fits_xdist():
            return None
        return TrialScheduling(self._config, log, self._urgency)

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

    def _urgency(self, nodeid: str) -> float | None:
        """Saved trials take no time and feed the judge. One never timed may be the longest."""
        if not (folder := task_folder(nodeid, self._config.rootpath)):
            return None
        trial = folder.name, variant_of(nodeid, self._bench.variants)
        keeps_order = any(self._config.getoption(one, False) for one in ("failedfirst", "newfirst"))
        if trial in self._bench.history.kept:
            return math.inf
        estimate = None if keeps_order else self._durations.estimate(*trial)
        return sys.float_info.max if estimate is None else estimate
