"""One rubric's criteria, from a file or from inside the artifact manifest."""

from __future__ import annotations

from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.checklist import numbered
from pytest_agentbench.tasks.model import Criterion
from pytest_agentbench.tasks.validation import require_valid, without_blanks

_FEWEST, _MOST = 3, 16
# Published rubrics give evidence_required as a flag.
_EVIDENCE = {True: "Evidence from the reference material or a known right answer.", False: ""}


def parse_criteria(data: Any, where: str, warnings: list[str]) -> tuple[Criterion, ...]:
    if isinstance(data, list):
        data = {"criteria": data}
    if isinstance(data, dict):
        data = dict(data)
        if "criteria" not in data and "task_rubrics" in data:
            data["criteria"] = data.pop("task_rubrics")
        if isinstance(data.get("criteria"), list):
            data["criteria"] = [without_blanks(entry) for entry in data["criteria"]]
    warnings += require_valid(data, "criteria", where)
    entries = data["criteria"]
    if not _FEWEST <= len(entries) <= _MOST:
        warnings.append(f"{where}: criteria has {len(entries)} entries. Give {_FEWEST} to {_MOST}.")
    ids = numbered([str(one.get("id", f"criterion_{n}")) for n, one in enumerate(entries, 1)])
    criteria = tuple(map(_criterion, ids, entries))
    if not any(one.weight for one in criteria):
        raise TaskError(f"{where}: every weight is 0. Give at least one criterion a weight.")
    unweighted = [one for one, entry in zip(ids, entries, strict=True) if "weight" not in entry]
    if 0 < len(unweighted) < len(entries):
        warnings.append(f"{where}: {unweighted[0]!r} has no weight, so it weighs 1. Give it one.")
    return criteria


def _criterion(name: str, entry: dict[str, Any]) -> Criterion:
    evidence = entry.get("evidence_required", "")
    levels = entry.get("levels", {})
    return Criterion(
        id=name,
        description=entry["description"],
        weight=float(entry.get("weight", 1)),
        dimension=entry.get("dimension", ""),
        evidence_required=_EVIDENCE.get(evidence, evidence),
        levels={level: levels[level] for level in sorted(levels)},
    )
