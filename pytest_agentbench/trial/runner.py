"""One trial, from a ready sandbox to a checked record."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Manifest, Noise, make_distractors
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.files import remove_tree, write_atomically, write_json
from pytest_agentbench.core.protocols import Agent, Sandbox
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.models.meter import Budget
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.recordings.trajectory import trajectory
from pytest_agentbench.results.files import LEFT_OUT, LINKS
from pytest_agentbench.results.names import store_under_safe_names
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory, trial_path
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.attempt import attempt
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.grading import grade, identified, instruction_digest
from pytest_agentbench.trial.model_connection import RECORDING, ModelConnection
from pytest_agentbench.trial.opening import open_trial
from pytest_agentbench.trial.prompt import build_prompt
from pytest_agentbench.trial.redaction import Redactor
from pytest_agentbench.trial.settings import Variant

_COLLECTED = {
    "/outputs": ("outputs", "run_outputs"),
    "/workspace": ("workspace", "run_workspace"),
    "/logs": ("logs/agent", "run_logs/agent"),
}
_MOST_LEFT_OUT = 200
_UNGRADED = "the run ended while its checks ran; --bench-resume grades it"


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
    internet = bench.settings.internet and task.allow_internet
    source = bench.source(task.name, stage.variant)
    logs, repeat = folder / "logs", stage.variant.repeat
    seeds = stage.faults.seeds(task.name, repeat)
    seeds["noise"] = derive(stage.noise.seed or 0, task.name, repeat, "noise")
    manifest = _add_noise(stage, seeds["noise"], logs)
    with stage.faults.in_force(sandbox, seeds, logs, task.missing_tools) as (injector, met):
        budget = Budget(bench.settings.max_tokens, bench.settings.max_cost)
        line = ModelConnection(source, budget, injector, internet=internet) if source else None
        ending = attempt(stage.agent, sandbox, task, line, limits, folder)
    if ending.status != "error" and (trouble := getattr(sandbox.network, "trouble", None)):
        ending = replace(ending, status="error", reason=trouble)
    left_out: dict[str, str] = {}
    try:
        left_out = _collect(sandbox, folder)
    except BenchError as error:
        if ending.status != "error":
            ending = replace(ending, status="error", reason=str(error))
    if left_out:
        write_json(folder / LEFT_OUT, left_out)
    if links := _links(sandbox):
        write_json(folder / LINKS, links)
    record = replace(
        record,
        status=ending.status,
        reason=ending.reason,
        agent_status=ending.status,
        agent_reason=ending.reason,
        instruction_digest=instruction_digest(task),
        seconds=ending.seconds,
        notes=[*ending.notes, *_refusals(sandbox)],
        distractors=sorted(manifest.locate(folder)),
        seeds=seeds,
        faults={
            "network": stage.faults.network.enabled,
            "tools": stage.faults.tools.enabled,
            "met": met,
        },
        left_out=dict(list(left_out.items())[:_MOST_LEFT_OUT]),
        sandbox={**sandbox.facts, "internet": internet},
        limits={
            **asdict(limits),
            **asdict(budget),
            "enforced": {"seconds": "timer", **ending.audit.enforced},
            "hit": list(ending.audit.hit),
            "stopped_by": ending.audit.stopped_by,
        },
        versions={**_our_versions(), "agent": str(stage.agent.version)},
    )
    if line:
        record = line.written_into(record)
    _write_usage(record, folder)
    write_atomically(folder / "instruction.md", task.instruction.encode(errors="replace"))
    record = _with_trajectory(record, stage, folder, injector.started)
    return record, open_trial(bench, task, record, folder)


def run_trial(
    stage: Stage,
    record: TrialRecord,
    run_dir: Path,
    on_cost: Callable[[float], None] = lambda _: None,
) -> TrialRecord:
    """Fill in a record that so far only says which trial this is. Judging comes later."""
    task, folder = stage.task, run_dir / record.path
    record = identified(stage.bench, task, record)
    remove_tree(folder)  # What an interrupted or errored attempt left.
    secrets = getattr(stage.agent, "secrets", ())
    redactor = Redactor(secrets)
    try:
        record, trial = play(stage, record, folder)
        if record.cost:
            on_cost(record.cost)
        if record.agent_is_done and not secrets:  # Secrets are taken out only after the checks.
            with suppress(OSError):
                RunDirectory(run_dir).save(replace(record, status="error", reason=_UNGRADED))
        record = grade(stage.bench, record, trial)
    finally:
        redactor.folder(folder)
        with suppress(OSError):  # A full disk must not cost the score.
            store_under_safe_names(folder)
    return TrialRecord.from_json(redactor.data(record.to_json()))


def _add_noise(stage: Stage, seed: int, logs: Path) -> Manifest:
    with Scratch(large=True) as scratch:
        manifest = make_distractors(stage.task, stage.noise.level, seed, scratch)
        if os.listdir(scratch):
            stage.sandbox.upload(scratch, "/workspace")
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


def _links(sandbox: Sandbox) -> dict[str, str]:
    """A back end of the user's own may not tell them."""
    found = getattr(sandbox, "links", {})
    return {
        f"{root}/{path}": target
        for root in ("/outputs", "/workspace")
        for path, target in found.get(root, {}).items()
    }


def _with_trajectory(
    record: TrialRecord, stage: Stage, folder: Path, started: datetime
) -> TrialRecord:
    """A trial that was paid for is not lost over its trajectory."""
    try:
        document = trajectory(
            Recording.open(folder / RECORDING) if record.model else None,
            agent=stage.agent.name,
            version=record.versions["agent"],
            model=record.versions.get("model"),
            prompt=build_prompt(stage.task),
            started=started,
        )
        write_json(folder / "trajectory.json", document)
    except Exception as error:
        return replace(record, notes=[*record.notes, f"no trajectory: {describe(error)}"])
    return record


def _write_usage(record: TrialRecord, folder: Path) -> None:
    tokens = record.tokens
    usage = {
        "input_tokens": tokens.input,
        "cached_tokens": tokens.cached,
        "cache_write_tokens": tokens.cache_write,
        "output_tokens": tokens.output,
        "total_tokens": tokens.total,
        "tokens": tokens.total,
        "cost_usd": record.cost,
        "model_seconds": record.model_seconds,
        "elapsed_seconds": record.seconds,
        "time_seconds": record.seconds,
    }
    write_json(folder / "logs/usage.json", usage)


@cache
def _our_versions() -> dict[str, str]:
    return {
        "agentbench": metadata.version("pytest-agentbench"),
        "python": platform.python_version(),
    }
