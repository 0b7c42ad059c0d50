"""Checking the files of a trial, fresh or saved."""

from __future__ import annotations

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RECORD
from pytest_agentbench.results.scores import with_checks, with_verdicts
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.opening import open_trial


def instruction_digest(task: Task) -> str:
    return hashlib.sha256(task.instruction.encode(errors="replace")).hexdigest()[:16]


def identified(bench: Bench, task: Task, record: TrialRecord) -> TrialRecord:
    return replace(
        record,
        task_path=bench.config.relative(task.path),
        task_digest=bench.digest(task.path),
        capabilities=list(task.capabilities),
        domain=task.domain,
    )


def grade(bench: Bench, record: TrialRecord, trial: Trial) -> TrialRecord:
    """Add the checks, and the scores that need no judge."""
    if record.status == "error":
        return record
    record = with_checks(record, run_checks(trial.task, trial, bench.registry.check_types))
    if record.status == "error":
        return record
    if trial.task.rubrics:
        return replace(record, judge_note="not judged")
    return with_verdicts(record, [])


def regrade(bench: Bench, task: Task, old: TrialRecord, source: Path, run_dir: Path) -> TrialRecord:
    folder = run_dir / old.path
    if source != run_dir:
        # Without the old record, which a resume would take for this run's.
        original = source / old.path
        remove_tree(folder)
        shutil.copytree(
            original, folder, symlinks=True, ignore=lambda at, _: [RECORD] * (Path(at) == original)
        )
    record = old.ungraded()
    notes = [note for note in record.notes if note != _REWORDED]
    if record.instruction_digest not in (None, instruction_digest(task)):
        notes.append(_REWORDED)
    record = identified(bench, task, replace(record, notes=notes))
    return grade(bench, record, open_trial(bench, task, record, folder))


_REWORDED = "the task's instruction has changed since the agent ran"
