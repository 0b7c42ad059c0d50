"""The controller's dealings with xdist's workers."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pytest
from execnet import HostNotFound, RemoteError, XSpec
from xdist.workermanage import parse_tx_spec_config

from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.plugin.node_ids import task_folder, variant_of
from pytest_agentbench.plugin.options import selected_paths
from pytest_agentbench.plugin.workers.arguments import without_local_paths
from pytest_agentbench.plugin.workers.courier import Courier
from pytest_agentbench.plugin.workers.fingerprint import fingerprint
from pytest_agentbench.plugin.workers.orders import Orders
from pytest_agentbench.plugin.workers.pulse import Pulse, allow_threads, patience, sever
from pytest_agentbench.plugin.workers.scheduling import TrialScheduling
from pytest_agentbench.plugin.workers.worker import COURIER, PULSE
from pytest_agentbench.trial.durations import Durations
from pytest_agentbench.trial.keeper import Keeper


def _is_remote(spec: XSpec) -> bool:
    return not spec.popen or bool(spec.chdir or spec.via or spec.python)


def _start_node(start: Callable[..., Any], spec: XSpec, *more: object) -> Any:
    try:
        return start(spec, *more)
    except (OSError, EOFError, HostNotFound, RemoteError) as error:
        place = spec.ssh or spec.socket or spec.id
        cause = describe(error).strip().splitlines()[-1]
        raise pytest.UsageError(
            f"cannot start the worker {place} ({cause}). Check --tx, and that its machine answers."
        ) from None


class Fleet:
    def __init__(self, config: pytest.Config, keeper: Keeper, durations: Durations) -> None:
        if config.option.dist == "each":
            raise ConfigError(
                "--dist=each would run every trial on every worker. Use --bench-repeats instead."
            )
        if config.option.dist == "no":  # xdist would ignore --tx, and run everything here.
            config.option.dist = "load"
        self._config = config
        self._keeper = keeper
        self._bench = bench = keeper.bench
        self._durations = durations
        paths = selected_paths(config, bench.config)
        self._orders = Orders.of(bench, keeper.run.path, config.option.keyword, paths)
        self._patience = patience()
        self._pulses: list[Pulse] = []
        self._silent: set[Any] = set()
        self._nodes: list[Any] = []
        self._first_nodes = len(specs := parse_tx_spec_config(config))
        self.has_local_workers = not all(_is_remote(XSpec(spec)) for spec in specs)

    @cached_property
    def _session(self) -> Any:
        return self._config.pluginmanager.get_plugin("dsession")

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[XSpec]) -> None:
        if not any(map(_is_remote, specs)):
            return
        config, manager = self._config, self._session.nodemanager
        if not config.option.rsyncdir and not config.getini("rsyncdirs"):
            manager.roots = []  # xdist would copy pytest into the checkout.
        manager.setup_node = partial(_start_node, manager.setup_node)
        args = without_local_paths(config.invocation_params.args, config.option.file_or_dir)
        config.invocation_params = replace(config.invocation_params, args=tuple(args))
        config.add_cleanup(self._stop_workers)  # If one cannot start, no session is finished.
        self._session._clone_node = partial(self._replace, self._session._clone_node)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        gateway, orders = node.gateway, self._orders
        allow_threads(gateway)
        if _is_remote(gateway.spec):
            orders = replace(
                orders,
                fingerprint=self._fingerprint,
                patience=self._patience,
                is_replacement=len(self._nodes) >= self._first_nodes,
            )
            node.workerinput[COURIER] = gateway.newchannel()
            Courier(self._keeper, node.workerinput[COURIER])
        orders.give(node)
        channel = node.workerinput[PULSE] = gateway.newchannel()
        self._pulses.append(Pulse(channel, orders.patience, on_silence=partial(self._drop, node)))
        self._nodes.append(node)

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
            for pulse in self._pulses:
                pulse.close()

    def _stop_workers(self) -> None:
        for pulse in self._pulses:
            pulse.stop_the_other()

    @cached_property
    def _fingerprint(self) -> dict[str, str]:
        return fingerprint(self._bench, self._orders.paths)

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

    def _drop(self, node: Any) -> None:
        self._silent.add(node)
        gateway, via = node.gateway, node.gateway.spec.via
        behind = (one for one in self._nodes if one.gateway.spec.via == via and not one._down)
        if via and all(one in self._silent for one in behind):
            gateway = self._session.nodemanager.group[via]
        sever(gateway)

    def _replace(self, clone: Any, node: Any) -> None:
        """xdist would end in an internal error if a crashed worker's machine is gone too."""
        why = f"it was silent for {self._patience:g} s"
        if node not in self._silent:
            try:
                clone(node)
                return
            except pytest.UsageError as error:
                why = str(error)
        self._bench.progress(f"worker {node.gateway.id} is lost and not replaced: {why}")
        if self._session._active_nodes == {node}:
            self._session.shouldstop = "no worker is left"
        elif not self._session.sched.collection_is_completed:
            self._session.shouldstop = "a worker was lost before the run began"
