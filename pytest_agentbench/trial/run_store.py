"""A trial's last phase: storing it. Only this module writes a trial.json."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.files import cache_dir, remove_tree, write_json
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.results.live import add_lines
from pytest_agentbench.results.names import store_under_safe_names
from pytest_agentbench.results.past import read_record
from pytest_agentbench.results.record import FORMAT, TrialRecord
from pytest_agentbench.results.run import RECORD, RESERVE, RunDirectory
from pytest_agentbench.results.seeds import share_seed_files
from pytest_agentbench.results.spending import add_spending, spent
from pytest_agentbench.results.versions import version_of
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.edits import INCOMPARABLE, FirstVersions, TaskChanged
from pytest_agentbench.trial.grading import require_unchanged
from pytest_agentbench.trial.live_feed import LiveFeed
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.redaction import Redactor
from pytest_agentbench.trial.settings import Variant

_LEAST_FREE = 4 * RESERVE


class RunStore:
    """On the machine that has the run directory. A remote worker has a subclass."""

    def __init__(self, bench: Bench, run: RunDirectory) -> None:
        self.bench = bench
        self.run = run
        self.final_path = run.path

    def why_halt(self) -> str | None:
        """Why no further agent may start, if none may."""
        limit = self.bench.settings.run_cost
        if limit and spent(self.run.path) >= limit:
            return f"the run has reached --bench-run-cost={limit:g}"
        return why_full(self.run.path) or why_full(cache_dir())

    def add_spending(self, dollars: float) -> None:
        add_spending(self.run.path, dollars)

    def prepare(self, task: Task, variant: Variant) -> None:
        """Make ready what a trial of this task needs before its agent starts."""
        self._require_first_version(task)

    def recall(self, task: Task, run: Path, path: str) -> TrialRecord:
        """A saved trial's record. If it is to be graded, its files are then under ``run``."""
        record = self._read(task, run, path)
        awaits_judge = task.rubrics and record.judge is None and self.bench.settings.judge
        if run != self.run.path or record.status == "error" or awaits_judge:
            self._require_first_version(task)
            return record
        now = self.bench.as_loaded(task)
        if not record.task_digest or now.version.same_as(version_of(record)):
            return record
        files = now.changes_from(*self.first_version(task.path.name, version_of(record)))
        return record.with_note(f"graded before task {record.task!r} changed{named(files)}")

    def first_version(self, task: str, version: TaskVersion) -> tuple[TaskVersion, int]:
        return FirstVersions(self.run).settle(task, version)

    def _read(self, task: Task, run: Path, path: str) -> TrialRecord:
        return self.bench.history.whole_record(run, path)

    def _require_first_version(self, task: Task) -> None:
        now = self.bench.as_loaded(task)
        first, since = self.first_version(task.path.name, now.version)
        if not now.version.same_as(first):
            files = now.changes_from(first, since)
            raise TaskChanged(task.path, "since its first trial in the run", files, INCOMPARABLE)

    @contextmanager
    def trial_folder(self, plan: TrialPlan) -> Iterator[Path]:
        """An empty folder, which afterwards holds no secret and no name that CI would refuse."""
        self.prepare(plan.task, plan.name.variant)
        require_unchanged(self.bench, plan.task)
        folder = self.run.path / plan.name.path
        remove_tree(folder)  # What an interrupted or errored attempt left.
        try:
            yield folder
        finally:
            Redactor(plan.secrets).folder(folder)
            with suppress(OSError):  # A full disk must not cost the score.
                store_under_safe_names(folder)

    def live_feed(self, plan: TrialPlan, folder: Path) -> LiveFeed:
        send = partial(self.add_live_lines, plan.name.path)
        return LiveFeed(plan.name, folder, Redactor(plan.secrets), send)

    def add_live_lines(self, path: str, lines: str) -> None:
        add_lines(self.run, path, lines)

    def checkpoint(self, plan: TrialPlan, record: TrialRecord) -> None:
        """Keep what was paid for, so that after a kill a resume only has to grade it."""
        if cost := (record.cost or 0) + ((record.user and record.user.cost) or 0):
            self.add_spending(cost)
        if record.agent_is_done and not plan.secrets:  # They are taken out only after the checks.
            with suppress(OSError):
                write_record(self.run, record)

    def save(
        self, record: TrialRecord, task: Task | None, secrets: Sequence[str] = ()
    ) -> TrialRecord:
        """Store a trial, and return its record as it then stands."""
        return self._store(Redactor(secrets).record(record), task)

    def _store(self, record: TrialRecord, task: Task | None) -> TrialRecord:
        try:
            write_record(self.run, record)
        except OSError as error:
            return record.with_note(f"trial.json was not saved: {error}")
        self.share_seed(record.path, task.seed_dir if task else None)
        return record

    def share_seed(self, path: str, seed: Path | None) -> None:
        if seed:
            share_seed_files(seed, self.run.path / path / "workspace", self.run.work / "seeds")


def write_record(run: RunDirectory, record: TrialRecord) -> None:
    file, content = run.path / record.path / RECORD, {"format": FORMAT, **record.to_json()}
    if record.agent_status is None and _awaits_grading(file):
        return  # A rerun that could not start must not cost the work of the first attempt.
    try:
        write_json(file, content)
    except OSError:
        run.release_space()
        write_json(file, content)


def _awaits_grading(file: Path) -> bool:
    with suppress(BenchError):
        saved = read_record(file.parent)
        return saved.status == "error" and saved.agent_is_done
    return False


def why_full(folder: Path) -> str | None:
    with suppress(OSError):
        disk = shutil.disk_usage(folder)
        if disk.total and disk.free < _LEAST_FREE:  # Some file systems give no size.
            return f"the disk that holds {folder} is full"
    return None
