"""Putting a run in order before it is resumed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.results.past import PastRun, began, summarised_count, tell
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.spending import add_spending, spent
from pytest_agentbench.results.versions import version_of
from pytest_agentbench.tasks.digest import snapshot
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.edits import INCOMPARABLE, FirstVersions, TaskChanged
from pytest_agentbench.trial.history import tasks_of
from pytest_agentbench.trial.recognition import recognised
from pytest_agentbench.trial.run_store import write_record

_GRADING_ONLY = "evaluator/"


@dataclass(frozen=True)
class _Held:
    """The version that a task's saved trials bind it to, and how it has left that, if it has."""

    version: TaskVersion
    trouble: TaskError | None


def prepare_resume(bench: Bench, past: PastRun) -> None:
    """Raises if every task has changed. Otherwise the rest of the run goes on."""
    root, run, since = bench.config.root, RunDirectory(past.path), began(past.path)
    before = list(bench.history.kept.values())
    kept = recognised(before, past.path, root)
    by_task = defaultdict(list)
    for record in kept:
        if record.task_path:
            by_task[root / record.task_path].append(record)
    held = {task: found for task, own in by_task.items() if (found := _held(task, own, since))}
    changed = {task.name: one.trouble for task, one in held.items() if one.trouble}
    if changed and (tasks := tasks_of(past.manifest, root)) and set(tasks) <= changed.keys():
        raise TaskError("\n".join(map(str, changed.values())))
    for trouble in changed.values():
        tell(f"{trouble} The other tasks go on.")
    firsts = FirstVersions(run)
    firsts.clear()
    for task, one in held.items():
        firsts.settle(task.name, one.version, since)
    damaged = dict(past.damage)
    for old, record in zip(before, kept, strict=True):
        if record.path in damaged or record.task_aliases != old.task_aliases:
            write_record(run, record)
    _repair_spending(past)
    if run.planned_is_damaged():
        count = summarised_count(past.path)
        count = count or len(tasks_of(past.manifest, root)) * len(bench.variants)
        run.plan(count)
        tell(f"{run.planned_file} is damaged, and was made anew.")


def _held(task: Path, records: Sequence[TrialRecord], since: int) -> _Held | None:
    """Trials with no score yet can be graded by a new evaluator, which their agents never saw."""
    scored = [one for one in records if one.partial is not None]
    first = version_of((scored or records)[0])
    try:
        now = snapshot(task)
    except TaskError as error:
        return _Held(first, error)
    for record in (*scored, *records):
        if now.version.same_as(version := version_of(record)):
            continue
        parts = version.differences(now.version)
        if record.partial is None and parts and all(one.startswith(_GRADING_ONLY) for one in parts):
            continue
        files = now.changes_from(version, since)
        return _Held(version, TaskChanged(task, "since the run began", files, INCOMPARABLE))
    return _Held(now.version, None)


def _repair_spending(past: PastRun) -> None:
    """The run has spent at least what its records say."""
    file, amounts, is_damaged = past.path / "spent.txt", [], False
    for word in file.read_bytes().split() if file.is_file() else ():
        amount = math.nan
        with suppress(ValueError):
            amount = float(word)
        if 0 <= amount < math.inf:
            amounts.append(amount)
        else:
            is_damaged = True
    if is_damaged:
        file.unlink()
        add_spending(past.path, math.fsum(amounts))
    costs = [one.judge_cost for one in past.records]
    if not past.manifest["settings"].get("regrade"):  # There an earlier run paid for the agents.
        costs += [one.cost for one in past.records]
        costs += [one.user.cost for one in past.records if one.user]
    missing = math.fsum(filter(None, costs)) - spent(past.path)
    if is_short := missing > 1e-8 * len(costs):
        add_spending(past.path, missing)
    if is_damaged or is_short:
        tell(f"{file} is damaged or incomplete, and was made up from the trials' records.")
