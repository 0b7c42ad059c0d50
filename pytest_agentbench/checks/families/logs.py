"""Checks on the trial's logs."""

from __future__ import annotations

import mmap
import posixpath
import re
from decimal import Decimal
from pathlib import Path

from pytest_agentbench.checks.numbers import spelled, whole_number
from pytest_agentbench.checks.task_inputs import require_any
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import PATH, Args, CheckSkipped, CheckType, arguments, expect
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.text import counted
from pytest_agentbench.results.steps import replies

_FAULT_LOGS = ("network_faults.jsonl", "tool_faults.jsonl")
_USAGE = "run_logs/usage.json"
_BUDGETS = {
    "max_tokens": ("total_tokens", "tokens"),
    "max_time_seconds": ("elapsed_seconds", "time_seconds", "elapsed", "time"),
}


def log_contains(trial: Trial, args: Args) -> None:
    name, value = trial.name_of(args["path"]), str(args["value"])
    folder, file = posixpath.split(name)
    if folder == "run_logs" and file in _FAULT_LOGS and not trial.faults_on:
        raise CheckSkipped("faults are off")
    path = trial.path(name)
    found = False
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as log, mmap.mmap(log.fileno(), 0, access=mmap.ACCESS_READ) as content:
            found = content.find(value.encode()) >= 0
    expect(found, f"expected {name} to hold {value!r}, but it does not")


def log_budget(trial: Trial, args: Args) -> None:
    name = args.get("log_file", _USAGE)
    if "max_steps" in args:
        steps, limit = len(replies(trial.trajectory["steps"])), args["max_steps"]
        expect(steps <= limit, f"expected at most {counted(limit, 'step')}, but found {steps:,}")
    if "max_cost" in args:
        cost, limit = _cost(trial), args["max_cost"]
        expect(cost <= limit, f"expected a cost of at most ${limit:g}, but found ${cost:g}")
    for budget, keys in _BUDGETS.items():
        if budget not in args:
            continue
        spent, limit = _spent(trial, name, keys), args[budget]
        if spent is None and name == _USAGE:
            raise TaskError(f"{name} has no {keys[0]}, so {budget} cannot be checked")
        if spent is None or spent < 0:
            raise trial.unreadable(name, f"it gives no count under {keys[0]} or {keys[1]}")
        holds = spent <= Decimal(str(limit))
        expect(holds, f"expected {keys[0]} of at most {spelled(limit)}, but found {spelled(spent)}")


def _cost(trial: Trial) -> float:
    """From the trajectory, so that a replay is held to what its calls cost when they were made."""
    totals = trial.trajectory["final_metrics"]
    if "total_cost_usd" not in totals and "total_prompt_tokens" in totals:
        raise TaskError(
            "max_cost needs the price of each model that was called. Give each a [models.NAME] "
            "table with a price."
        )
    return float(round(totals.get("total_cost_usd", 0), 8))


def _spent(trial: Trial, name: str, keys: tuple[str, ...]) -> Decimal | None:
    document = trial.document(name, "json")
    log = None if document.defect or document.format != "json" else trial.json(name)
    for key in keys:
        if isinstance(log, dict):
            values = [log.get(key)]
        else:
            pattern = rf'(?i)\b{key}"?[ :=]{{1,9}}(\d+(?:,\d{{3}})*(?:\.\d+)?|\.\d+)(?![\d:-])'
            values = re.findall(pattern, document.text)
        if values and values[-1] is not None:
            return whole_number(str(values[-1]))
    return None


def _verify_budget(args: Args, task: Path) -> None:
    require_any(args, *_BUDGETS, "max_steps", "max_cost")


_LIMIT = {"type": "number", "minimum": 0}
_VALUE = {"type": ["string", "number"], "minLength": 1}
TYPES = {
    "log_contains": CheckType(
        arguments("path", "value", path=PATH, value=_VALUE),
        log_contains,
        {"file": "path", "log_file": "path"},
    ),
    "log_budget": CheckType(
        arguments(
            log_file=PATH,
            max_tokens=_LIMIT,
            max_time_seconds=_LIMIT,
            max_steps={"type": "integer", "minimum": 0},
            max_cost=_LIMIT,
        ),
        log_budget,
        {"file": "log_file", "path": "log_file", "max_cost_usd": "max_cost"},
        _verify_budget,
    ),
}
