"""One trial, from a ready sandbox to a checked record."""

from __future__ import annotations

import os
import platform
import tempfile
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Manifest, Noise, make_distractors
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.files import write_json
from pytest_agentbench.core.protocols import Agent, Sandbox
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.results.files import LEFT_OUT
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import trial_path
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.attempt import Ending, attempt
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.grading import grade, instruction_digest, open_trial
from pytest_agentbench.trial.redaction import Redactor
from pytest_agentbench.trial.settings import Variant

_COLLECTED = {
    "/outputs": ("outputs", "run_outputs"),
    "/workspace": ("workspace", "run_workspace"),
    "/logs": ("logs/agent", "run_logs/agent"),
}
_MOST_LEFT_OUT = 200


@dataclass(frozen=True)
class Stage:
    """Everything that a trial is made of, as the fixtures provide it."""

    bench: Bench
    task: Task
    variant: Variant
    agent: Agent
    sandbox: Sandbox
    faults: Faults
    noise: Noise


def error_record(task: str, variant: Variant, reason: str | None) -> TrialRecord:
    axes = variant.agent, variant.model, variant.noise, f"r{variant.repeat}"
    return TrialRecord(
        task=task, **asdict(variant), path=trial_path(task, *axes), status="error", reason=reason
    )


def play(stage: Stage, record: TrialRecord, folder: Path) -> tuple[TrialRecord, Trial]:
    """Run the agent, and collect what it left into ``folder``."""
    bench, task, sandbox = stage.bench, stage.task, stage.sandbox
    limits = bench.limits(task)
    model = bench.model(stage.variant.model) if stage.variant.model else None
    logs, repeat = folder / "logs", stage.variant.repeat
    seeds = stage.faults.seeds(task.name, repeat)
    seeds["noise"] = derive(stage.noise.seed or 0, task.name, repeat, "noise")
    manifest = _add_noise(stage, seeds["noise"], logs)
    with stage.faults.in_force(sandbox, seeds, logs, task.missing_tools) as met:
        ending = attempt(stage.agent, sandbox, task, model, limits, logs / "agent.log")
    left_out: dict[str, str] = {}
    try:
        left_out = _collect(sandbox, folder)
    except BenchError as error:
        if ending.status != "error":
            ending = replace(ending, status="error", reason=str(error))
    _write_usage(ending, folder)
    if left_out:
        write_json(folder / LEFT_OUT, left_out)
    record = replace(
        record,
        status=ending.status,
        reason=ending.reason,
        agent_status=ending.status,
        agent_reason=ending.reason,
        instruction_digest=instruction_digest(task),
        seconds=ending.seconds,
        tokens=ending.tokens,
        notes=[*ending.notes, *_refusals(sandbox)],
        distractors=sorted(manifest.locate(folder)),
        seeds=seeds,
        faults={
            "network": stage.faults.network.enabled,
            "tools": stage.faults.tools.enabled,
            "met": met,
        },
        left_out=dict(list(left_out.items())[:_MOST_LEFT_OUT]),
        sandbox={**sandbox.facts, "internet": bench.settings.internet and task.allow_internet},
        limits={
            **asdict(limits),
            "enforced": {"seconds": "timer", **ending.audit.enforced},
            "hit": list(ending.audit.hit),
            "stopped_by": ending.audit.stopped_by,
        },
        versions={**_our_versions(), "agent": str(stage.agent.version)},
    )
    if model:
        record = replace(record, versions={**record.versions, "model": model.name})
    return record, open_trial(bench, task, record, folder)


def run_trial(stage: Stage, record: TrialRecord, run_dir: Path) -> TrialRecord:
    """Fill in a record that so far only says which trial this is. Judging comes later."""
    task, folder = stage.task, run_dir / record.path
    record = replace(record, task_digest=stage.bench.digest(task.path))
    redactor = Redactor(getattr(stage.agent, "secrets", ()))
    try:
        record = grade(stage.bench, *play(stage, record, folder))
    finally:
        redactor.folder(folder)
    return TrialRecord.from_json(redactor.data(record.to_json()))


def _add_noise(stage: Stage, seed: int, logs: Path) -> Manifest:
    with tempfile.TemporaryDirectory(prefix="agentbench-noise-") as scratch:
        manifest = make_distractors(stage.task, stage.noise.level, seed, Path(scratch))
        if os.listdir(scratch):
            stage.sandbox.upload(Path(scratch), "/workspace")
    write_json(logs / "noise.json", manifest.to_json())
    return manifest


def _refusals(sandbox: Sandbox) -> list[str]:
    hosts = sorted(getattr(sandbox.network, "refused", ()))
    note = f"refused private hosts ({', '.join(hosts[:5])}); [network] allow_hosts admits them"
    return [note] if hosts else []


def _collect(sandbox: Sandbox, folder: Path) -> dict[str, str]:
    return {
        f"{prefix}/{path}".rstrip("/"): why
        for root, (place, prefix) in _COLLECTED.items()
        for path, why in sandbox.collect(root, folder / place).items()
    }


def _write_usage(ending: Ending, folder: Path) -> None:
    tokens = ending.tokens
    usage = {
        "input_tokens": tokens.input,
        "cached_tokens": tokens.cached,
        "output_tokens": tokens.output,
        "total_tokens": tokens.total,
        "tokens": tokens.total,
        "elapsed_seconds": ending.seconds,
        "time_seconds": ending.seconds,
    }
    write_json(folder / "logs/usage.json", usage)


@cache
def _our_versions() -> dict[str, str]:
    return {
        "agentbench": metadata.version("pytest-agentbench"),
        "python": platform.python_version(),
    }
