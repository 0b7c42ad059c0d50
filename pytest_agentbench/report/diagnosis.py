"""Why a trial is incomplete, in the paper's five failure categories."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted
from pytest_agentbench.results.past import Damaged, read_stored, tell
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.tasks.tool_faults import DELAY

CATEGORIES = {
    "incomplete": "Incomplete execution or budget exhaustion",
    "implementation": "Incorrect implementation or tool use",
    "grounding": "Requirement or context grounding failure",
    "environment": "Environment or dependency failure",
    "other": "Other failures",
}
LABELS = "diagnosis.json"

_ONLY_SLOW = (DELAY, "latency_loss")
_NOTHING_DELIVERED = re.compile(r"expected (?:(?!, but ).)+ to exist, but found nothing in ")


@dataclass(frozen=True)
class Diagnosis:
    """``labelled_by`` is "rule" or "model:NAME". Undecided, it is "" and ``category`` is None."""

    category: str | None
    evidence: str
    labelled_by: str


def diagnoses(run_dir: Path, records: Iterable[TrialRecord]) -> dict[str, Diagnosis]:
    """For each incomplete trial, by its path. An error is not the agent's failure and gets none."""
    labels, _ = read_labels(run_dir)
    found = {}
    for record in records:
        if record.status == "error" or record.complete is not False:
            continue
        diagnosis = _by_rule(run_dir, record)
        label = labels.get(record.path)
        if diagnosis.category is None and label and label["checks"] == checks_digest(record):
            diagnosis = Diagnosis(label["category"], label["evidence"], f"model:{label['model']}")
        found[record.path] = diagnosis
    return found


def checks_digest(record: TrialRecord) -> str:
    checks = [(check.id, check.status, check.detail) for check in record.checks]
    return hashlib.sha256(json.dumps(checks).encode()).hexdigest()


def read_labels(run_dir: Path) -> tuple[dict[str, dict[str, str]], ConfigError | None]:
    """The sound labels that a model gave earlier, and what kept any others from being read."""
    file = run_dir / LABELS
    try:
        labels = read_stored(file).get("labels") if file.is_file() else {}
    except ConfigError as error:
        return {}, error
    entries = labels.items() if isinstance(labels, dict) else ()
    sound = {path: label for path, label in entries if _is_label(label)}
    return sound, None if sound == labels else Damaged(f"{file} is damaged.")


def tell_unread_labels(run_dir: Path) -> None:
    if error := read_labels(run_dir)[1]:
        again = " agentbench diagnose --model asks for them again." * isinstance(error, Damaged)
        tell(f"{error} Labels that cannot be read are left out.{again}")


def instruction_of(run_dir: Path, record: TrialRecord) -> str:
    try:
        return (run_dir / record.path / "instruction.md").read_text("utf-8", "replace")
    except (OSError, ValueError):
        return ""


def _is_label(label: object) -> bool:
    return (
        isinstance(label, dict)
        and all(isinstance(label.get(k), str) for k in ("category", "evidence", "model", "checks"))
        and label["category"] in CATEGORIES
    )


def _by_rule(run_dir: Path, record: TrialRecord) -> Diagnosis:
    failed = [check for check in record.checks if check.status == "failed"]
    missing = [check for check in failed if _NOTHING_DELIVERED.match(check.detail)]
    faults = [
        fault
        for fault in record.faults.get("met", ())
        if not fault["recovered"] and fault["kind"] not in _ONLY_SLOW
    ]
    needed = [fault for fault in faults if _was_needed(fault, instruction_of(run_dir, record))]
    crashed = record.status == "agent_failed"
    at_a_limit = crashed and bool(record.limits.get("stopped_by"))

    category = None
    if record.status == "diverged":
        category = "other"
    elif record.status in ("timeout", "over_budget") or at_a_limit:
        category = "incomplete"
    elif needed:
        category = "environment"
    elif (crashed or missing) and not faults:
        category = "incomplete"

    facts = [] if record.status == "finished" else [record.reason or record.status]
    facts += [
        f"{fault['kind']} struck {fault['target']} {counted(fault['count'], 'time')}, "
        "with no success afterwards"
        for fault in (needed or faults)[:3]
    ]
    if failed:
        first = (missing or failed)[0]
        more = f" (and {counted(len(failed) - 1, 'more failed check')})" if failed[1:] else ""
        facts.append(f"check {first.id}: {first.detail[:300]}{more}")
    return Diagnosis(category, "; ".join(facts), "rule" if category else "")


def _was_needed(fault: Mapping[str, Any], instruction: str) -> bool:
    """Agents also call hosts that no task needs, for updates and telemetry, and never retry."""
    host = rf"(?<![a-z0-9.-]){re.escape(fault['target'])}(?!\.?[a-z0-9-])"
    return fault["layer"] == "tool" or bool(re.search(host, instruction, re.IGNORECASE))
