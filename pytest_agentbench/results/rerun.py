"""The command that runs one trial again, under the same conditions."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

from pytest_agentbench.results.record import TrialRecord

_PASSED_ON = (
    *("seed", "judge", "user", "sandbox", "image"),
    *("timeout", "max_tokens", "max_cost", "replay", "replay_mode", "judge_repeats"),
)
_DEFAULTS = {"sandbox": "auto", "replay_mode": "order", "judge_repeats": 1}


def rerun_command(record: TrialRecord, settings: Mapping[str, Any], task: str) -> str:
    """``settings`` are the run's, as in run.json, and ``task`` is the path to give pytest."""
    options = {"agent": record.agent, "model": record.model, **trial_options(record, settings)}
    words = [f"--bench-{name}={value}" for name, value in options.items() if value is not None]
    chosen = [f"--bench-only-arm={record.arm}"] if record.arm else []
    return shlex.join(["pytest", f"./{task}" if task.startswith("-") else task, *words, *chosen])


def trial_options(record: TrialRecord, settings: Mapping[str, Any]) -> dict[str, object]:
    """The options that differ from their defaults, without --bench- in front."""
    options: dict[str, object] = {
        "noise": None if record.noise == "normal" else record.noise,
        "only-repeat": None if record.repeat == 1 else record.repeat,
        "faults": "on" if settings.get("asks_for_faults") else None,
    }
    options |= {name: "off" for name in ("faults", "internet") if settings.get(name) is False}
    for name in _PASSED_ON:
        if settings.get(name) != _DEFAULTS.get(name):
            options[name.replace("_", "-")] = settings.get(name)
    return {name: value for name, value in options.items() if value is not None}
