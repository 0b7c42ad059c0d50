"""A trial's fourth phase: checking its files, fresh or saved."""

from __future__ import annotations

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.results.names import store_under_safe_names
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.rewards import VERIFICATION, StepResult, grade_of
from pytest_agentbench.results.run import RECORD
from pytest_agentbench.results.scores import Grade, graded_fields
from pytest_agentbench.results.versions import version_fields, version_of
from pytest_agentbench.tasks.check_outputs import listing_check_outputs
from pytest_agentbench.tasks.digest import Snapshot, snapshot
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.answers import add_missing_answer
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.edits import NOT_STARTED, TaskChanged, fresh_imports, undisturbed
from pytest_agentbench.trial.opening import SavedWork, open_trial

_REWORDED = "the task's instruction has changed since the agent ran"
_GONE = "its verifier runs in the agent's container, which is gone"
_NOT_REGRADED = f"it was not graded again and keeps its reward, since {_GONE}"
_RUN_AGAIN = "Run it again, or use --bench-replay, which calls no model."


def instruction_digest(task: Task) -> str:
    return hashlib.sha256(task.instruction.encode(errors="replace")).hexdigest()[:16]


def require_unchanged(bench: Bench, task: Task) -> None:
    """Once the seed is in the sandbox, raise if the task is no longer as it was loaded."""
    loaded, now = bench.as_loaded(task), snapshot(task.path)
    if files := now.edited_since(loaded) or _touched(task.seed_dir, loaded, now):
        raise TaskChanged(task.path, "while its trial was set up", files, NOT_STARTED)


def task_fields(bench: Bench, task: Task) -> dict[str, Any]:
    """What a record says of its task, and of the version that graded it."""
    return {
        **version_fields(bench.as_loaded(task).version),
        "task_path": bench.config.relative(task.path),
        "capabilities": list(task.capabilities),
        "domain": task.domain,
        "pass_at": task.pass_at,
    }


def grade(bench: Bench, task: Task, work: SavedWork) -> Grade:
    loaded = bench.as_loaded(task)

    def check(now: Snapshot) -> Grade:
        # The agent read the task's web pages all along, so there an undone edit counts too.
        if files := now.edited_since(loaded) or _touched(task.web_dir, loaded, now):
            raise TaskChanged(task.path, "during its trial", files)
        if task.steps:
            return _verifiers_grade(task, work.folder)
        # Opened anew, since it remembers the files that it has read.
        trial = open_trial(bench, task, work)
        with fresh_imports(task.path), listing_check_outputs(task.path):
            types = bench.registry.check_types
            return Grade.of(run_checks(task, trial, types, bench.rewrite_asserts))

    try:
        return Grade() if work.status == "error" else undisturbed(task.path, check)
    except TaskError as error:
        return Grade(error=str(error))


def _verifiers_grade(task: Task, folder: Path) -> Grade:
    try:
        stored = json.loads((folder / VERIFICATION).read_bytes())
        results = msgspec.convert(stored, list[StepResult])
    except (OSError, ValueError, msgspec.ValidationError):
        return Grade(error=f"its verifier's result is not stored. {_RUN_AGAIN}", rewards={})
    return grade_of(results, len(task.steps), last_only=task.scores_last_step)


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
    add_missing_answer(folder, task.instruction)
    record = old.ungraded()
    notes = [note for note in record.notes if note != _REWORDED]
    if record.instruction_digest not in (None, instruction_digest(task)):
        notes.append(_REWORDED)
    had_faults = any(record.faults.get(layer) for layer in ("network", "tools"))
    checks = grade(bench, task, SavedWork(folder, record.status, record.distractors, had_faults))
    if task.steps and old.task_digest and not version_of(old).same_as(bench.version(task.path)):
        checks = Grade(error=f"the task has changed, and {_GONE}. {_RUN_AGAIN}", rewards={})
    elif task.steps and source != run_dir:
        notes = list(dict.fromkeys([*notes, _NOT_REGRADED]))
    graded = graded_fields(record.status, record.reason, checks, has_rubrics=bool(task.rubrics))
    return replace(record, notes=notes, **task_fields(bench, task), **graded)
