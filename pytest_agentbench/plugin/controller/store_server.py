"""The thread that answers one remote worker's RemoteRunStore from the real run store."""

from __future__ import annotations

import json
import os
import threading
import uuid
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import describe
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.plugin.connection.folders import receive_folder, send_folder
from pytest_agentbench.results.files import RECORDING, USER_RECORDING
from pytest_agentbench.trial.run_store import RunStore


class StoreServer:
    def __init__(self, store: RunStore, channel: Any) -> None:
        self._store = store
        self._channel = channel
        self._root = store.bench.config.root
        threading.Thread(target=self._serve, name="agentbench-store", daemon=True).start()

    def _serve(self) -> None:
        with suppress(Exception):  # The worker is gone, which xdist reports.
            for request in self._channel:
                name, *arguments = json.loads(request)
                if name == "live":
                    self._store.add_live_lines(*arguments)
                    continue
                try:
                    answer = [getattr(self, f"_on_{name}")(*arguments), None]
                except Exception as error:
                    answer = [None, describe(error)]
                self._channel.send(json.dumps(answer))

    def _on_why_halt(self) -> str | None:
        return self._store.why_halt()

    def _on_add_spending(self, dollars: float) -> None:
        self._store.add_spending(dollars)

    def _on_version(self, task: str) -> dict[str, Any]:
        return asdict(self._store.bench.version(self._root / task))

    def _on_first_version(self, task: str, version: dict[str, Any]) -> tuple[dict[str, Any], int]:
        first, since = self._store.first_version(task, TaskVersion(**version))
        return asdict(first), since

    def _on_record(self, run: str, path: str) -> dict[str, Any]:
        return self._store.bench.history.whole_record(self._past(run), path).to_json()

    def _on_fetch(self, run: str, path: str) -> None:
        def is_needless(file: str) -> bool:
            return run == "replayed" and os.path.basename(file) not in (RECORDING, USER_RECORDING)

        send_folder(self._channel, self._past(run) / path, is_needless)

    def _on_deliver(self, path: str, seed: str | None) -> None:
        """The trial appears whole, record and all, or not at all."""
        run = self._store.run
        arriving, replaced = (run.work / uuid.uuid4().hex for _ in range(2))
        try:
            receive_folder(self._channel, arriving)
            with suppress(FileNotFoundError):
                (run.path / path).rename(replaced)
            arriving.rename(run.path / path)
        finally:
            remove_tree(arriving)
            remove_tree(replaced)
        self._store.share_seed(path, self._root / seed if seed else None)

    def _past(self, run: str) -> Path:
        path: Path = getattr(self._store.bench.history, run).path
        return path
