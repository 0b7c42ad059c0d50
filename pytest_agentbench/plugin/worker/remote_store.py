"""The run store of a worker that has its own disk. The controller's StoreServer answers it."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.core.errors import BenchError, TaskError, describe
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.plugin.connection.folders import receive_folder, send_folder
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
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

    def add_live_lines(self, path: str, lines: str) -> None:
        with suppress(OSError):  # With no answer, so that a slow link cannot hold the trial up.
            self._request("live", path, lines)

    def prepare(self, task: Task, variant: Variant) -> None:
        self._require_same(task)
        super().prepare(task, variant)
        if (variant.model or task.user) and self.bench.history.has_recorded(task.name, variant):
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
        value, error = json.loads(self._channel.receive())
        if error:
            raise BenchError(f"on the controller: {error}")
        return value
