"""A trial's third phase: copying out what the agent left, and writing the logs that checks read."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.core.errors import BenchError, TaskError, describe
from pytest_agentbench.core.files import write_atomically, write_json
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.results.files import ANSWER, CONVERSATION, LEFT_OUT, LINKS
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.trial.agent_run import AgentOutcome
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions
from pytest_agentbench.trial.talk import write_talk
from pytest_agentbench.trial.workdir import copy_workdir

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
    plan: TrialPlan,
    conditions: Conditions,
    outcome: AgentOutcome,
    folder: Path,
    so_far: Recording | None = None,
) -> CollectedFiles:
    """``so_far`` is the recording of a conversation that may still go on."""
    try:
        left_out, failure = _copy_out(plan.sandbox, folder), None
        left_out |= conditions.services.collect(folder)
    except BenchError as error:
        left_out, failure = {}, str(error)
    if left_out:
        write_json(folder / LEFT_OUT, left_out)
    if links := _links(plan.sandbox):
        write_json(folder / LINKS, links)
    distractors = sorted(conditions.distractors.locate(folder))
    _write_usage(outcome, folder)
    write_atomically(folder / "instruction.md", plan.task.instruction.encode(errors="replace"))
    notes = []
    try:
        write_talk(plan, outcome, folder, so_far)
    except Exception as error:
        # A trial that was paid for is not lost over its trajectory, unless it is graded by it.
        notes.append(f"no trajectory: {describe(error)}")
        graded_by = str((plan.task.checks, plan.task.rubrics))
        if isinstance(error, TaskError) or ANSWER in graded_by or CONVERSATION in graded_by:
            failure = failure or notes[0]
    return CollectedFiles(folder, left_out, distractors, notes, failure)


def _copy_out(sandbox: Sandbox, folder: Path) -> dict[str, str]:
    def copy(root: str, place: Path) -> dict[str, str]:
        if not isinstance(sandbox, ImageSandbox) or root == "/logs":
            return sandbox.collect(root, place)
        return copy_workdir(sandbox, place) if root == "/workspace" else {}

    return {
        f"{prefix}/{path}".rstrip("/"): why
        for root, (place, prefix) in _COLLECTED.items()
        for path, why in copy(root, folder / place).items()
    }


def _links(sandbox: Sandbox) -> dict[str, str]:
    """A back end of the user's own may not tell them."""
    found = getattr(sandbox, "links", {})
    return {
        f"{root}/{path}": target
        for root in ("/outputs", "/workspace")
        for path, target in found.get(root, {}).items()
    }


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
