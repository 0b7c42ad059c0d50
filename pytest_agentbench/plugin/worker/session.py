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
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.connection.fingerprint import fingerprint, require_same
from pytest_agentbench.plugin.connection.heartbeat import Heartbeat
from pytest_agentbench.plugin.connection.selection import select
from pytest_agentbench.plugin.connection.setup import (
    HEARTBEAT_CHANNEL,
    START_ERROR,
    STORE_CHANNEL,
    WorkerSetup,
)
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import create_bench
from pytest_agentbench.plugin.trials import TrialHooks
from pytest_agentbench.plugin.worker.placeholder import PlaceholderHooks
from pytest_agentbench.plugin.worker.remote_store import RemoteRunStore
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.run_store import RunStore


class Worker:
    def __init__(self, config: pytest.Config, setup: WorkerSetup) -> None:
        self._config = config
        self._given = compat.worker_input(config)
        self._signals = Signals(config)
        self._was_stopped = False
        self._gateway = self._given[HEARTBEAT_CHANNEL].gateway
        compat.allow_threads(self._gateway)
        self._heartbeat = Heartbeat(
            self._given[HEARTBEAT_CHANNEL],
            setup.silence_limit,
            on_stop=self._stop,
            on_silence=self._give_up,
            other_is_starting=False,
        )
        self._is_replacement = setup.is_replacement
        self._mirror: Scratch | None = None
        self._start_error: str | None = None
        try:
            store = self._store(setup)
        except (BenchError, OSError) as error:
            self._start_error = f"worker {self._given['workerid']} cannot run: {error}"
            return
        select(config, setup.selection, store.bench.config.root)
        config.pluginmanager.register(TrialHooks(store), "agentbench-trials")
        config.pluginmanager.register(PlaceholderHooks())

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        """Any earlier, xdist would take the error for a crash and start the worker again."""
        if not self._start_error:
            return None
        if not self._is_replacement:
            raise pytest.UsageError(self._start_error)
        # An error would end the other workers' trials. With no tests, this one is shut down.
        self._config.hook.pytest_collection_finish(session=session)
        compat.worker_output(self._config)[START_ERROR] = self._start_error
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        self._heartbeat.close()
        # If the controller is gone, xdist's last message raises, and pytest skips its clean-up.
        with suppress(OSError):
            yield

    @pytest.hookimpl(trylast=True, specname="pytest_sessionfinish")
    def pytest_die_if_terminated(self) -> None:
        """xdist replaces a worker that dies, but stops the run for one that ends in order."""
        if not self._was_stopped and {*self._signals.received} - {signal.SIGINT}:
            if self._mirror:
                self._mirror.close()
            os._exit(128 + self._signals.received[0])

    def _store(self, setup: WorkerSetup) -> RunStore:
        run_dir = Path(setup.run_dir)
        if setup.fingerprint is None:
            return RunStore(create_bench(self._config, *setup.unpack(None)), RunDirectory(run_dir))
        mirror = self._mirror = Scratch(large=True)
        self._config.add_cleanup(mirror.close)
        bench = create_bench(self._config, *setup.unpack(mirror.path))
        require_same(fingerprint(bench, setup.selection["paths"]), setup.fingerprint)
        bench.prepare(str(bench.config.root / one) for one in setup.selection["paths"])
        return RemoteRunStore(bench, mirror.path, run_dir, self._given[STORE_CHANNEL])

    def _stop(self) -> None:
        self._was_stopped = True
        self._signals.interrupt()

    def _give_up(self) -> None:
        self._stop()
        compat.disconnect(self._gateway)
