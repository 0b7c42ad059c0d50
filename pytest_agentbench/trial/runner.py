"""One trial from top to bottom: prepare, run the agent, collect, check and store."""

from __future__ import annotations

import platform
from dataclasses import asdict
from functools import cache, partial
from importlib import metadata
from itertools import islice
from pathlib import Path

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.results.record import Status, TrialRecord
from pytest_agentbench.results.scores import Grade, graded_fields
from pytest_agentbench.trial.agent_run import AgentOutcome, run_agent
from pytest_agentbench.trial.collecting import CollectedFiles, collect
from pytest_agentbench.trial.grading import grade, instruction_digest, task_fields
from pytest_agentbench.trial.opening import SavedWork, open_trial
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions, prepare
from pytest_agentbench.trial.run_store import RunStore

_MOST_LEFT_OUT = 200
_NOT_YET_GRADED = Grade(error="the run ended while its checks ran; --bench-resume grades it")


def run_trial(plan: TrialPlan, store: RunStore) -> TrialRecord:
    """The sandbox is open throughout. Judging comes later, on the controller."""
    with store.trial_folder(plan) as folder:
        conditions = prepare(plan, folder)
        outcome = run_agent(plan, conditions, folder)
        files = collect(plan, conditions, outcome, folder)
        record_with = partial(_record, plan, conditions, outcome, files)
        store.checkpoint(plan, record_with(_NOT_YET_GRADED))
        checks = grade(plan.bench, plan.task, _saved_work(plan, outcome, files))
    return store.save(record_with(checks), plan.task, plan.secrets)


def run_unscored(plan: TrialPlan, folder: Path) -> Trial:
    """The first three phases, for a test of the user's own that does its own checking."""
    conditions = prepare(plan, folder)
    outcome = run_agent(plan, conditions, folder)
    files = collect(plan, conditions, outcome, folder)
    status, reason = _agent_status(outcome, files)
    if status == "error":
        raise BenchError(reason)
    return open_trial(plan.bench, plan.task, _saved_work(plan, outcome, files))


def _agent_status(outcome: AgentOutcome, files: CollectedFiles) -> tuple[Status, str | None]:
    if files.error and outcome.ending.status != "error":
        return "error", files.error
    return outcome.ending.status, outcome.ending.reason


def _saved_work(plan: TrialPlan, outcome: AgentOutcome, files: CollectedFiles) -> SavedWork:
    status, _ = _agent_status(outcome, files)
    return SavedWork(files.folder, status, files.distractors, plan.has_faults)


def _record(
    plan: TrialPlan,
    conditions: Conditions,
    outcome: AgentOutcome,
    files: CollectedFiles,
    checks: Grade,
) -> TrialRecord:
    status, reason = _agent_status(outcome, files)
    model, audit, faults = outcome.model, outcome.ending.audit, plan.faults
    versions = {**_our_versions(), "agent": str(plan.agent.version)}
    return TrialRecord(
        **asdict(plan.name),
        **task_fields(plan.bench, plan.task),
        **graded_fields(status, reason, checks, has_rubrics=bool(plan.task.rubrics)),
        agent_status=status,
        agent_reason=reason,
        instruction_digest=instruction_digest(plan.task),
        seconds=outcome.seconds,
        replayed=model.replayed,
        tokens=model.tokens,
        cost=model.cost,
        model_calls=model.calls,
        estimated_calls=model.estimated_calls,
        model_seconds=model.seconds,
        usage_by_model=model.by_model,
        reused_tokens=model.reused_tokens,
        model_settings=model.settings,
        log_tail=outcome.log_tail,
        last_faults=outcome.last_faults,
        notes=[*model.notes, *outcome.ending.notes, *files.notes, *plan.notes],
        left_out=dict(islice(files.left_out.items(), _MOST_LEFT_OUT)),
        distractors=files.distractors,
        seeds=conditions.seeds,
        faults={
            "network": faults.network.enabled,
            "tools": faults.tools.enabled,
            "met": outcome.faults_met,
        },
        sandbox={**plan.sandbox.facts, "internet": plan.has_internet},
        limits={
            **asdict(plan.limits),
            **asdict(plan.budget),
            "enforced": {"seconds": "timer", **audit.enforced},
            "hit": list(audit.hit),
            "stopped_by": audit.stopped_by,
        },
        versions={**versions, "model": model.name} if model.name else versions,
    )


@cache
def _our_versions() -> dict[str, str]:
    return {
        "agentbench": metadata.version("pytest-agentbench"),
        "python": platform.python_version(),
    }
