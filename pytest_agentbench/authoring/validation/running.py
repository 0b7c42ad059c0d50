"""Whether a task's checks tell right from wrong, tried in real sandboxes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from pytest_agentbench.agents.baselines import Noop, Oracle, WrongSolution
from pytest_agentbench.authoring.finding import Finding
from pytest_agentbench.authoring.validation.project import bench_for
from pytest_agentbench.authoring.validation.static import Note, finding
from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Noise
from pytest_agentbench.core.errors import BenchError, TaskError
from pytest_agentbench.core.protocols import Agent
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.runner import Stage, error_record, run_trial
from pytest_agentbench.trial.settings import Variant

_LONGEST_DETAIL = 200


def running_findings(task_dir: Path, sandbox: str, note: Note) -> Iterator[Finding]:
    """Nothing for a task that does not load. A machine with no sandbox raises."""
    bench = bench_for(task_dir, sandbox)
    try:
        task = bench.load(task_dir)
    except TaskError:
        return
    _ = bench.backend
    for text in _problems(bench, task, note):
        yield finding(task_dir, "verdicts", text)


def _problems(bench: Bench, task: Task, note: Note) -> Iterator[str]:
    idle = _trial(bench, task, Noop())
    if idle.status == "error":
        yield f"with nothing done, the trial cannot be scored: {idle.reason}"
    elif idle.complete:
        yield "it passes when nothing is done. Add a check that only the finished work passes."
    if not (folder := task.solution_dir):
        note("it has no solution/solve.sh, so nothing shows that it can be completed")
        return
    if why := _shortfall(_trial(bench, task, Oracle())):
        yield f"the solution does not complete it: {why}"
    elif why := _shortfall(_trial(bench, task, Oracle(), harsh=True)):
        yield f"the solution does not complete it under faults and high noise: {why}"
    for script in sorted(folder.glob("wrong/*.sh")):
        record = _trial(bench, task, WrongSolution(script.name))
        name = f"solution/wrong/{script.name}"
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
    causes = [] if record.status == "finished" else [str(record.reason)]
    if failed := [check for check in record.checks if check.status == "failed"]:
        first, *others = failed
        causes.append(f"check {first.id} failed ({first.detail[:_LONGEST_DETAIL]})")
        if others:
            causes.append(f"so did {', '.join(check.id for check in others)}")
    return "; ".join(causes)


def _trial(bench: Bench, task: Task, agent: Agent, *, harsh: bool = False) -> TrialRecord:
    noise, faults = (Noise("high"), Faults.of(task)) if harsh else (Noise(), Faults())
    variant = Variant(agent.name, noise=noise.level)
    try:
        with Scratch(large=True) as scratch, bench.sandbox(task, agent) as sandbox:
            stage = Stage(bench, task, variant, agent, sandbox, faults, noise)
            return run_trial(stage, error_record(task.name, variant, None), scratch)
    except (BenchError, OSError) as error:
        return error_record(task.name, variant, str(error))
