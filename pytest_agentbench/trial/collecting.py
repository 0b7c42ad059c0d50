"""A trial's third phase: copying out what the agent left, and writing the logs that checks read."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.agents.baselines import Oracle
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.files import write_atomically, write_json
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.recordings.trajectory import add_stated_calls, trajectory
from pytest_agentbench.results.files import ANSWER, LEFT_OUT, LINKS, TRAJECTORY
from pytest_agentbench.results.steps import Step
from pytest_agentbench.trial.agent_run import AgentOutcome
from pytest_agentbench.trial.answers import write_answer
from pytest_agentbench.trial.model_connection import RECORDING
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions
from pytest_agentbench.trial.prompt import build_prompt

_COLLECTED = {
    "/outputs": ("outputs", "run_outputs"),
    "/workspace": ("workspace", "run_workspace"),
    "/logs": ("logs/agent", "run_logs/agent"),
}


@dataclass(frozen=True)
class CollectedFiles:
    """``left_out`` says why each file that was not copied was not. ``error``: the copy failed."""

    folder: Path
    left_out: dict[str, str]
    distractors: list[str]
    notes: list[str]
    error: str | None


def collect(
    plan: TrialPlan, conditions: Conditions, outcome: AgentOutcome, folder: Path
) -> CollectedFiles:
    try:
        left_out, failure = _copy_out(plan.sandbox, folder), None
    except BenchError as error:
        left_out, failure = {}, str(error)
    if left_out:
        write_json(folder / LEFT_OUT, left_out)
    if links := _links(plan.sandbox):
        write_json(folder / LINKS, links)
    distractors = sorted(conditions.distractors.locate(folder))
    _write_usage(outcome, folder)
    write_atomically(folder / "instruction.md", plan.task.instruction.encode(errors="replace"))
    steps, notes = _write_trajectory(plan, outcome, folder)
    write_answer(folder, steps, outcome.printed)
    # Without the trajectory, a check on the answer would fail an agent that gave one.
    if notes and any(ANSWER in str(one) for one in (*plan.task.checks, *plan.task.rubrics)):
        failure = failure or notes[0]
    return CollectedFiles(folder, left_out, distractors, notes, failure)


def _copy_out(sandbox: Sandbox, folder: Path) -> dict[str, str]:
    return {
        f"{prefix}/{path}".rstrip("/"): why
        for root, (place, prefix) in _COLLECTED.items()
        for path, why in sandbox.collect(root, folder / place).items()
    }


def _links(sandbox: Sandbox) -> dict[str, str]:
    """A back end of the user's own may not tell them."""
    found = getattr(sandbox, "links", {})
    return {
        f"{root}/{path}": target
        for root in ("/outputs", "/workspace")
        for path, target in found.get(root, {}).items()
    }


def _write_trajectory(
    plan: TrialPlan, outcome: AgentOutcome, folder: Path
) -> tuple[list[Step], list[str]]:
    """A failure is only a note: a trial that was paid for is not lost over its trajectory."""
    try:
        document = trajectory(
            Recording.open(folder / RECORDING) if plan.variant.model else None,
            agent=plan.agent.name,
            version=str(plan.agent.version),
            model=outcome.model.name,
            prompt=build_prompt(plan.task, plan.agent),
            started=outcome.started,
        )
        if isinstance(plan.agent, Oracle):
            add_stated_calls(document, plan.agent.stated_calls(folder / "logs/agent"))
        write_json(folder / TRAJECTORY, document)
    except Exception as error:
        return [], [f"no trajectory: {describe(error)}"]
    return document["steps"], []


def _write_usage(outcome: AgentOutcome, folder: Path) -> None:
    tokens = outcome.model.tokens
    usage = {
        "input_tokens": tokens.input,
        "cached_tokens": tokens.cached,
        "cache_write_tokens": tokens.cache_write,
        "output_tokens": tokens.output,
        "total_tokens": tokens.total,
        "tokens": tokens.total,
        "cost_usd": outcome.model.cost,
        "model_seconds": outcome.model.seconds,
        "elapsed_seconds": outcome.seconds,
        "time_seconds": outcome.seconds,
    }
    write_json(folder / "logs/usage.json", usage)
