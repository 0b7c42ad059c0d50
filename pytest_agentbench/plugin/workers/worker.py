"""Setting up an xdist worker."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import settle_bench
from pytest_agentbench.plugin.trials import Trials
from pytest_agentbench.plugin.workers.courier import RemoteKeeper
from pytest_agentbench.plugin.workers.fingerprint import fingerprint, require_same
from pytest_agentbench.plugin.workers.orders import Orders
from pytest_agentbench.plugin.workers.pulse import Pulse, allow_threads, sever
from pytest_agentbench.plugin.workers.scheduling import Spacing
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.keeper import Keeper

PULSE, COURIER = "agentbench_pulse", "agentbench_courier"


class Worker:
    def __init__(self, config: pytest.Config, orders: Orders) -> None:
        self._config = config
        self._given = vars(config)["workerinput"]
        self._signals = Signals(config)
        self._gateway = self._given[PULSE].gateway
        allow_threads(self._gateway)
        self._pulse = Pulse(
            self._given[PULSE],
            orders.patience,
            on_stop=self._signals.interrupt,
            on_silence=self._give_up,
        )
        self._trouble: str | None = None
        try:
            keeper = self._keeper(orders)
        except (BenchError, OSError) as error:
            self._trouble = str(error)
            return
        config.option.keyword = orders.keyword
        if config.args_source is not pytest.Config.ArgsSource.ARGS:
            config.args = [os.path.abspath(keeper.bench.config.root / one) for one in orders.paths]
        config.pluginmanager.register(Trials(keeper), "agentbench-trials")
        config.pluginmanager.register(Spacing())

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        """Any earlier, xdist would take the error for a crash and start the worker again."""
        if self._trouble:
            raise pytest.UsageError(f"worker {self._given['workerid']} cannot run: {self._trouble}")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._pulse.close()
        # If the controller is gone, xdist's farewell raises, and pytest would skip its clean-up.
        with suppress(OSError):
            yield

    def _keeper(self, orders: Orders) -> Keeper:
        run_dir = Path(orders.run_dir)
        if orders.fingerprint is None:
            return Keeper(settle_bench(self._config, *orders.settled(None)), RunDirectory(run_dir))
        mirror = Scratch(large=True)
        self._config.add_cleanup(mirror.close)
        bench = settle_bench(self._config, *orders.settled(mirror.path))
        require_same(fingerprint(bench, orders.paths), orders.fingerprint)
        if not orders.is_replacement:  # Its trouble must not end the other workers' trials.
            bench.prepare()
        return RemoteKeeper(bench, mirror.path, run_dir, self._given[COURIER])

    def _give_up(self) -> None:
        self._signals.interrupt()
        sever(self._gateway)
