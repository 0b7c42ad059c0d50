"""Checks on the trial's logs."""

from __future__ import annotations

import mmap
import posixpath

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import PATH, Args, CheckSkipped, CheckType, arguments, expect

_FAULT_LOGS = ("network_faults.jsonl", "tool_faults.jsonl")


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


_VALUE = {"type": ["string", "number"], "minLength": 1}
TYPES = {
    "log_contains": CheckType(
        arguments("path", "value", path=PATH, value=_VALUE),
        log_contains,
        {"file": "path", "log_file": "path"},
    )
}
