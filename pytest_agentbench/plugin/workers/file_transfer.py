"""A remote worker's store, and the controller's thread that answers it."""

from __future__ import annotations

import json
import os
import threading
import uuid
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.core.errors import BenchError, TaskError, describe
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.plugin.workers.folders import receive_folder, send_folder
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.model_connection import RECORDING
from pytest_agentbench.trial.run_store import RunStore, why_full, write_record
from pytest_agentbench.trial.settings import Variant


class RemoteRunStore(RunStore):
    """Works in ``mirror``, which holds one trial at a time."""

    def __init__(self, bench: Bench, mirror: Path, final_path: Path, channel: Any) -> None:
        # This run and the one that it resumes are the same folder.
        super().__init__(bench, RunDirectory(mirror / "resumed"))
        self.final_path = final_path
        self._mirror = mirror
        self._channel = channel

    def why_halt(self) -> str | None:
        why: str | None = why_full(self._mirror) or self._ask("why_halt")
        return why

    def add_spending(self, dollars: float) -> None:
        self._ask("add_spending", dollars)

    def prepare(self, task: Task, variant: Variant) -> None:
        self._require_same(task)
        super().prepare(task, variant)
        if variant.model and self.bench.history.replayed:
            self._fetch("replayed", self.bench.history.recorded(task.name, variant).path)

    def first_version(self, task: str, version: TaskVersion) -> tuple[TaskVersion, int]:
        first, since = self._ask("first_version", task, asdict(version))
        return TaskVersion(**first), since

    def _read(self, task: Task, run: Path, path: str) -> TrialRecord:
        record = msgspec.convert(self._ask("record", run.name, path), TrialRecord)
        if run != self.run.path or record.status == "error":
            self._require_same(task)
            self._fetch(run.name, path)
        return record

    def _store(self, record: TrialRecord, task: Task | None) -> TrialRecord:
        seed = task and task.seed_dir and self.bench.config.relative(task.seed_dir)
        try:
            write_record(self.run, record)
            self._request("deliver", record.path, seed)
            try:
                send_folder(self._channel, self.run.path / record.path)
            except OSError:
                self._channel.receive()
                raise
            self._answer()
        except (OSError, BenchError) as error:
            reason = f"its files did not reach the controller: {describe(error)}"
            return replace(record.ungraded(), status="error", reason=reason, agent_status="error")
        finally:
            for folder in self._mirror.iterdir():
                remove_tree(folder)
        return record

    def _require_same(self, task: Task) -> None:
        path = self.bench.config.relative(task.path)
        ours, theirs = self.bench.as_loaded(task).version, TaskVersion(**self._ask("version", path))
        if ours.digest != theirs.digest:
            raise TaskError(
                f"the worker's copy of {path} differs from the controller's"
                f"{named(ours.differences(theirs))}. Copy it again, with its hidden files, and "
                "resume the run."
            )

    def _fetch(self, run: str, path: str) -> None:
        self._request("fetch", run, path)
        try:
            receive_folder(self._channel, self._mirror / run / path)
        finally:
            self._answer()

    def _ask(self, *request: object) -> Any:
        self._request(*request)
        return self._answer()

    def _request(self, *request: object) -> None:
        self._channel.send(json.dumps(request))

    def _answer(self) -> Any:
        value, trouble = json.loads(self._channel.receive())
        if trouble:
            raise BenchError(f"on the controller: {trouble}")
        return value


class FileTransfer:
    def __init__(self, store: RunStore, channel: Any) -> None:
        self._store = store
        self._channel = channel
        self._root = store.bench.config.root
        threading.Thread(target=self._serve, name="agentbench-transfer", daemon=True).start()

    def _serve(self) -> None:
        with suppress(Exception):  # The worker is gone, which xdist reports.
            for request in self._channel:
                name, *arguments = json.loads(request)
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
            return run == "replayed" and os.path.basename(file) != RECORDING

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
