"""One trial from top to bottom: prepare, run the agent, collect, check and store."""

from __future__ import annotations

import platform
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import cache, partial
from importlib import metadata
from itertools import islice

from pytest_agentbench.artifacts.preloading import readers_preloaded
from pytest_agentbench.results.record import ModelUsage, Status, TrialRecord
from pytest_agentbench.results.scores import Grade, graded_fields
from pytest_agentbench.trial.agent_run import AgentOutcome, run_agent
from pytest_agentbench.trial.collecting import CollectedFiles, collect
from pytest_agentbench.trial.grading import grade, instruction_digest, task_fields
from pytest_agentbench.trial.opening import SavedWork
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions, prepare
from pytest_agentbench.trial.run_store import RunStore

_MOST_LEFT_OUT = 200
_NOT_YET_GRADED = Grade(error="the run ended while its checks ran; --bench-resume grades it")


def run_trial(plan: TrialPlan, store: RunStore) -> TrialRecord:
    """The sandbox is open throughout. Judging comes later, on the controller."""
    with store.trial_folder(plan) as folder, prepare(plan, folder) as conditions:
        with _preloading(plan):
            outcome = run_agent(plan, conditions, folder, store.live_feed(plan, folder))
        files = collect(plan, conditions, outcome, folder)
        record_with = partial(_record, plan, conditions, outcome, files)
        store.checkpoint(plan, record_with(_NOT_YET_GRADED))
        checks = grade(plan.bench, plan.task, saved_work(plan, outcome, files))
    return store.save(record_with(checks), plan.task, plan.secrets)


def _preloading(plan: TrialPlan) -> AbstractContextManager[None]:
    if plan.bench.settings.replay:  # It waits for no model, so there is no idle time to use.
        return nullcontext()
    files = [str(check.args.get("file", "")) for check in plan.task.checks]
    return readers_preloaded(files, plan.bench.registry.readers)


def agent_status(outcome: AgentOutcome, files: CollectedFiles) -> tuple[Status, str | None]:
    if files.error and outcome.ending.status != "error":
        return "error", files.error
    return outcome.ending.status, outcome.ending.reason


def saved_work(plan: TrialPlan, outcome: AgentOutcome, files: CollectedFiles) -> SavedWork:
    status, _ = agent_status(outcome, files)
    return SavedWork(files.folder, status, files.distractors, plan.has_faults)


def _record(
    plan: TrialPlan,
    conditions: Conditions,
    outcome: AgentOutcome,
    files: CollectedFiles,
    checks: Grade,
) -> TrialRecord:
    status, reason = agent_status(outcome, files)
    model, audit, faults = outcome.model, outcome.ending.audit, plan.faults
    user = outcome.user
    versions = {**_our_versions(), "agent": str(plan.agent.version)}
    return TrialRecord(
        **asdict(plan.name),
        **task_fields(plan.bench, plan.task),
        **graded_fields(status, reason, checks, has_rubrics=bool(plan.task.rubrics)),
        agent_status=status,
        agent_reason=reason,
        instruction_digest=instruction_digest(plan.task),
        seconds=outcome.seconds,
        replayed=model.replayed and (not user or user.replayed),
        tokens=model.tokens,
        cost=model.cost,
        model_calls=model.calls,
        estimated_calls=model.estimated_calls,
        model_seconds=model.seconds,
        usage_by_model=model.by_model,
        reused_tokens=model.reused_tokens,
        model_settings=model.settings,
        turns=len(outcome.turns),
        user=ModelUsage(user.name or "", user.calls, user.tokens, user.cost) if user else None,
        log_tail=outcome.log_tail,
        last_faults=outcome.last_faults,
        notes=[
            *model.notes,
            *(f"for the user, {one}" for one in (user.notes if user else ())),
            *outcome.ending.notes,
            *files.notes,
            *plan.notes,
            *checks.notes,
            *_harder_than_published(plan, conditions),
        ],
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


def _harder_than_published(plan: TrialPlan, conditions: Conditions) -> list[str]:
    added = {"faults": plan.has_faults, "noise": conditions.distractors.level != "normal"}
    if plan.task.container and (ours := " and ".join(filter(added.get, added))):
        return [f"it ran with our {ours}, so its reward is not comparable with published ones"]
    return []


@cache
def _our_versions() -> dict[str, str]:
    return {
        "agentbench": metadata.version("pytest-agentbench"),
        "python": platform.python_version(),
    }
