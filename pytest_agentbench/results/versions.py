"""The version of its task that a record names."""

from __future__ import annotations

from typing import Any

from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.results.record import TrialRecord


def version_of(record: TrialRecord) -> TaskVersion:
    return TaskVersion(record.task_digest, record.task_aliases, record.task_files)


def version_fields(version: TaskVersion) -> dict[str, Any]:
    return {
        "task_digest": version.digest,
        "task_aliases": list(version.aliases),
        "task_files": dict(version.files),
    }
