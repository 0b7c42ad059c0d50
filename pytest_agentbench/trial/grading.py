"""Checking the files of a trial, fresh or saved."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.agents.runtimes import python_packages
from pytest_agentbench.artifacts.library import Library
from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RECORD
from pytest_agentbench.results.scores import with_checks, with_verdicts
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench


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


def open_trial(bench: Bench, task: Task, record: TrialRecord, folder: Path) -> Trial:
    files = TrialFiles.saved(task.path, folder, record.distractors)

    @contextmanager
    def fresh_sandbox(packages: Sequence[str]) -> Iterator[Sandbox]:
        bundles = [python_packages("check packages", "\n".join(packages))] if packages else []
        with bench.offline_sandbox(task, bundles) as sandbox:
            ours = {str(found.resolve()) for path in files.added if (found := files.find(path))}
            for name in ("workspace", "outputs"):
                sandbox.upload(folder / name, f"/{name}", ours.__contains__)
            yield sandbox

    return Trial(
        task,
        files,
        Library(bench.registry.readers),
        status=record.status,
        faults_on=any(record.faults.get(layer) for layer in ("network", "tools")),
        fresh_sandbox=fresh_sandbox,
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
