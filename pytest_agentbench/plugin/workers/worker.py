"""Setting up an xdist worker."""

from __future__ import annotations

import os
import signal
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import settle_bench
from pytest_agentbench.plugin.trials import Trials
from pytest_agentbench.plugin.workers.file_transfer import RemoteRunStore
from pytest_agentbench.plugin.workers.fingerprint import fingerprint, require_same
from pytest_agentbench.plugin.workers.heartbeat import Heartbeat, allow_threads, sever
from pytest_agentbench.plugin.workers.scheduling import Spacing
from pytest_agentbench.plugin.workers.selection import select
from pytest_agentbench.plugin.workers.setup import WorkerSetup
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.run_store import RunStore

PULSE, COURIER, TROUBLE = "agentbench_pulse", "agentbench_courier", "agentbench_trouble"


class Worker:
    def __init__(self, config: pytest.Config, setup: WorkerSetup) -> None:
        self._config = config
        self._given = vars(config)["workerinput"]
        self._signals = Signals(config)
        self._was_told = False
        self._gateway = self._given[PULSE].gateway
        allow_threads(self._gateway)
        self._heartbeat = Heartbeat(
            self._given[PULSE],
            setup.patience,
            on_stop=self._stop,
            on_silence=self._give_up,
        )
        self._is_replacement = setup.is_replacement
        self._mirror: Scratch | None = None
        self._trouble: str | None = None
        try:
            store = self._store(setup)
        except (BenchError, OSError) as error:
            self._trouble = f"worker {self._given['workerid']} cannot run: {error}"
            return
        select(config, setup.selection, store.bench.config.root)
        config.pluginmanager.register(Trials(store), "agentbench-trials")
        config.pluginmanager.register(Spacing())

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        """Any earlier, xdist would take the error for a crash and start the worker again."""
        if not self._trouble:
            return None
        if not self._is_replacement:
            raise pytest.UsageError(self._trouble)
        # An error would end the other workers' trials. With no tests, this one is sent home.
        self._config.hook.pytest_collection_finish(session=session)
        vars(self._config)["workeroutput"][TROUBLE] = self._trouble
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._heartbeat.close()
        # If the controller is gone, xdist's farewell raises, and pytest would skip its clean-up.
        with suppress(OSError):
            yield

    @pytest.hookimpl(trylast=True, specname="pytest_sessionfinish")
    def pytest_die_if_terminated(self) -> None:
        """xdist replaces a worker that dies, but stops the run for one that says goodbye."""
        if not self._was_told and {*self._signals.received} - {signal.SIGINT}:
            if self._mirror:
                self._mirror.close()
            os._exit(128 + self._signals.received[0])

    def _store(self, setup: WorkerSetup) -> RunStore:
        run_dir = Path(setup.run_dir)
        if setup.fingerprint is None:
            return RunStore(settle_bench(self._config, *setup.settled(None)), RunDirectory(run_dir))
        mirror = self._mirror = Scratch(large=True)
        self._config.add_cleanup(mirror.close)
        bench = settle_bench(self._config, *setup.settled(mirror.path))
        require_same(fingerprint(bench, setup.selection["paths"]), setup.fingerprint)
        bench.prepare()
        return RemoteRunStore(bench, mirror.path, run_dir, self._given[COURIER])

    def _stop(self) -> None:
        self._was_told = True
        self._signals.interrupt()

    def _give_up(self) -> None:
        self._stop()
        sever(self._gateway)
