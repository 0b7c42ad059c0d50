"""Checking the files of a trial, fresh or saved."""

from __future__ import annotations

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.results.names import store_under_safe_names
from pytest_agentbench.results.record import CheckResult, TrialRecord
from pytest_agentbench.results.run import RECORD
from pytest_agentbench.results.scores import with_checks, with_verdicts
from pytest_agentbench.results.versions import with_version
from pytest_agentbench.tasks.digest import Snapshot, snapshot
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.edits import NOT_STARTED, TaskChanged, fresh_imports, undisturbed
from pytest_agentbench.trial.opening import open_trial


def instruction_digest(task: Task) -> str:
    return hashlib.sha256(task.instruction.encode(errors="replace")).hexdigest()[:16]


def identified(bench: Bench, task: Task, record: TrialRecord) -> TrialRecord:
    """Name the task and its version, once the seed is in the sandbox. Raises if it has changed."""
    loaded, now = bench.as_loaded(task), snapshot(task.path)
    if files := now.edited_since(loaded) or _touched(task.seed_dir, loaded, now):
        raise TaskChanged(task.path, "while its trial was set up", files, NOT_STARTED)
    return _named(bench, task, record)


def _named(bench: Bench, task: Task, record: TrialRecord) -> TrialRecord:
    return replace(
        with_version(record, bench.as_loaded(task).version),
        task_path=bench.config.relative(task.path),
        capabilities=list(task.capabilities),
        domain=task.domain,
    )


def grade(bench: Bench, record: TrialRecord, trial: Trial) -> TrialRecord:
    """Add the checks, and the scores that need no judge."""
    if record.status == "error":
        return record
    try:
        record = with_checks(record, _checked(bench, record, trial))
    except TaskError as error:
        return replace(record, status="error", reason=str(error))
    if record.status == "error":
        return record
    if trial.task.rubrics:
        return replace(record, judge_note="not judged")
    return with_verdicts(record, [])


def _checked(bench: Bench, record: TrialRecord, trial: Trial) -> list[CheckResult]:
    task, unused = trial.task, [trial]
    loaded = bench.as_loaded(task)

    def check(now: Snapshot) -> list[CheckResult]:
        # The agent read the task's web pages all along, so there an undone edit counts too.
        if files := now.edited_since(loaded) or _touched(task.web_dir, loaded, now):
            raise TaskChanged(task.path, "during its trial", files)
        # A Trial remembers the files that it has read.
        fresh = unused.pop() if unused else open_trial(bench, task, record, trial.files.trial_dir)
        with fresh_imports(task.path):
            return run_checks(task, fresh, bench.registry.check_types)

    return undisturbed(task.path, check)


def _touched(folder: Path | None, earlier: Snapshot, now: Snapshot) -> list[str]:
    return [name for name in now.touched_since(earlier) if folder in (now.path / name).parents]


def regrade(bench: Bench, task: Task, old: TrialRecord, source: Path, run_dir: Path) -> TrialRecord:
    folder = run_dir / old.path
    if source != run_dir:
        # Without the old record, which a resume would take for this run's.
        original = source / old.path
        remove_tree(folder)
        shutil.copytree(
            original, folder, symlinks=True, ignore=lambda at, _: [RECORD] * (Path(at) == original)
        )
    store_under_safe_names(folder)
    record = old.ungraded()
    notes = [note for note in record.notes if note != _REWORDED]
    if record.instruction_digest not in (None, instruction_digest(task)):
        notes.append(_REWORDED)
    record = _named(bench, task, replace(record, notes=notes))
    return grade(bench, record, open_trial(bench, task, record, folder))


_REWORDED = "the task's instruction has changed since the agent ran"
