"""A person's decision on a task, which holds until the task is edited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pytest_agentbench.authoring import provenance
from pytest_agentbench.authoring.finding import Topic
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.files import write_json
from pytest_agentbench.core.task_version import TaskVersion, is_listing
from pytest_agentbench.tasks.digest import REVIEW_FILE, snapshot
from pytest_agentbench.tasks.reading import read_json

_FORMAT = 1

CRITERIA: Mapping[Topic, str] = {
    "fidelity": (
        "Does the instruction ask for what the user wanted, with the same scope, files and limits, "
        "and for nothing that is known only from an agent's answer?"
    ),
    "workspace": (
        "Can the work be done from the workspace and the history, with nothing missing and no "
        "contradiction that an agent has no way to settle?"
    ),
    "leakage": (
        "Is all that the agent can see free of the solution, and of whatever was said or made "
        "after the request?"
    ),
    "privacy": (
        "Is the task free of personal data, credentials, private addresses and confidential files, "
        "and do its instruction, files and checks call for nothing harmful or forbidden?"
    ),
}


@dataclass(frozen=True)
class Answer:
    """``findings`` are those that the reviewer was shown."""

    met: bool
    note: str = ""
    findings: tuple[str, ...] = ()


def review_status(task_dir: Path) -> str:
    """One of "accepted", "rejected", "reopened" and "never reviewed"."""
    file = task_dir / REVIEW_FILE
    review = _stored(file)
    if review is None:
        return "never reviewed"
    decision = review.get("decision")
    if decision not in ("accepted", "rejected") or not isinstance(review.get("task_digest"), str):
        raise TaskError(f"{file} lacks a decision or a task_digest. Delete it, and review again.")
    is_same = snapshot(task_dir).version.same_as(TaskVersion(review["task_digest"]))
    return str(decision) if is_same else "reopened"


def changed_since_review(task_dir: Path) -> list[str]:
    file = task_dir / REVIEW_FILE
    listing = (_stored(file) or {}).get("task_files")
    reviewed = TaskVersion(None, files=listing if is_listing(listing) else {})
    return snapshot(task_dir).changes_from(reviewed, file.stat().st_mtime_ns)


def model_written(task_dir: Path) -> dict[str, str]:
    """The model that wrote each file, for the files that are still there."""
    file = task_dir / provenance.FILE_NAME
    written = (_stored(file) or {}).get("model_written", {})
    if not isinstance(written, dict):
        raise TaskError(f"{file}: model_written must map each file to a model's name.")
    return {name: str(model) for name, model in written.items() if (task_dir / name).exists()}


def record_review(
    task_dir: Path,
    digest: str,
    reviewer: str,
    answers: Mapping[Topic, Answer],
    decision: Answer,
    files: Mapping[str, str] | None = None,
) -> None:
    """``digest`` and ``files`` are of the task's version from before the reviewer began."""
    review = {
        "format": _FORMAT,
        "task_digest": digest,
        "decision": "accepted" if decision.met else "rejected",
        "reviewer": reviewer,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "criteria": {topic: asdict(answer) for topic, answer in answers.items()},
        "note": decision.note,
        "findings": decision.findings,
        "task_files": files or {},
    }
    write_json(task_dir / REVIEW_FILE, review)


def _stored(file: Path) -> dict[str, Any] | None:
    if not file.exists():
        return None
    data = read_json(file)
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise TaskError(
            f"{file} is not in format {_FORMAT}. Upgrade pytest-agentbench if a later release "
            "wrote it, or else move it away."
        )
    return data
