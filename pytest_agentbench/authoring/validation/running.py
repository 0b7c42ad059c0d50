"""Whether a task's checks tell right from wrong, tried in real sandboxes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.authoring.finding import Finding
from pytest_agentbench.authoring.validation import trials
from pytest_agentbench.authoring.validation.project import bench_for
from pytest_agentbench.authoring.validation.static import Note, finding
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.sandboxes import why_unsupported
from pytest_agentbench.trial.settings import Variant

if TYPE_CHECKING:
    from pytest_agentbench.authoring.mutation.mutants import Attempts
    from pytest_agentbench.authoring.mutation.testing import MutationTesting

_LONGEST_DETAIL = 200


def running_findings(
    task_dir: Path, sandbox: str, note: Note, mutation: MutationTesting | None = None
) -> Iterator[Finding]:
    """Nothing for a task that does not load. A machine with no sandbox raises."""
    bench = bench_for(task_dir, sandbox)
    try:
        task = bench.load(task_dir)
    except TaskError:
        return
    if why := why_unsupported(task, None):
        note(f"it was not run, because {why}")
        return
    _ = bench.backend
    with Scratch(large=True) as scratch:
        records = trials.run_trials(bench, task, scratch)
        problems = _problems(task, records, note)
        if mutation and any(one.complete for one in records[trials.SOLUTION]):
            found = mutation.problems(bench, task, _attempts(task, records, scratch), note)
            problems = chain(problems, found)
        elif mutation:
            note("nothing was mutated, since that needs a solution that completes it")
        for text in dict.fromkeys(problems):
            yield finding(task_dir, "verdicts", text)


def _attempts(task: Task, records: Mapping[Variant, list[TrialRecord]], run: Path) -> Attempts:
    from pytest_agentbench.authoring.mutation.mutants import Attempts

    solved = next(one for one in records[trials.SOLUTION] if one.complete)
    scripts = trials.wrong_solutions(task).items()
    wrong = {name: run / one.path for name, variant in scripts for one in records[variant]}
    idle = next((run / one.path for one in records[trials.IDLE]), run)
    return Attempts(idle, run / solved.path, wrong)


def _problems(
    task: Task, records: Mapping[Variant, list[TrialRecord]], note: Note
) -> Iterator[str]:
    if not any(records.values()):
        note("it was not run, because the project's conftest.py skips or deselects it")
        return
    for idle in records[trials.IDLE]:
        if idle.status == "error":
            yield f"with nothing done, the trial cannot be scored: {idle.reason}"
        elif idle.complete:
            yield "it passes when nothing is done. Add a check that only the finished work passes."
    if not task.has_solution:
        note("it has no solution/solve.sh, so nothing shows that it can be completed")
    if why := "; ".join(filter(None, map(_shortfall, records[trials.SOLUTION]))):
        yield f"the solution does not complete it: {why}"
    elif why := "; ".join(filter(None, map(_shortfall, records[trials.DISTURBED]))):
        yield f"the solution does not complete it under faults and high noise: {why}"
    for script, variant in trials.wrong_solutions(task).items():
        for record in records[variant]:
            yield from _uncaught(f"solution/wrong/{script}", record)


def _uncaught(name: str, record: TrialRecord) -> Iterator[str]:
    if record.status == "error":
        yield f"{name} cannot be scored: {record.reason}"
    elif record.complete:
        yield f"{name} passes every check. Add a check that catches its mistake."
    elif record.status != "finished":
        yield (
            f"{name} shows nothing about the checks, since it did not finish ({record.reason})."
            " Make it deliver its wrong answer and exit with 0."
        )


def _shortfall(record: TrialRecord) -> str:
    if record.rewards and record.complete:
        return ""  # Only the reward counts.
    causes = [] if record.status == "finished" else [str(record.reason)]
    if failed := [check for check in record.checks if check.status == "failed"]:
        first, *others = failed
        causes.append(f"check {first.id} failed ({first.detail[:_LONGEST_DETAIL]})")
        if others:
            causes.append(f"so did {', '.join(check.id for check in others)}")
    return "; ".join(causes)
