"""Equations 2 to 5 of the paper."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_agentbench.results.record import (
    ArtifactVerdict,
    CheckResult,
    CriterionVerdict,
    Status,
    TrialRecord,
)

PARTIAL_WEIGHT = 0.3
JUDGE_WEIGHT = 0.7
TOP_LEVEL = 4
_NOTHING_TO_JUDGE = "nothing to judge, so judge = partial"


def median_level(levels: Sequence[int | None]) -> float:
    """The level of one criterion over repeats; None (cannot_assess) counts 0."""
    return float(statistics.median(level or 0 for level in levels))


def artifact_score(criteria: Sequence[CriterionVerdict]) -> float:
    earned = math.fsum(criterion.weight * criterion.level for criterion in criteria)
    return earned / (TOP_LEVEL * math.fsum(criterion.weight for criterion in criteria))


def final_score(partial: float, judge: float) -> float:
    return round(PARTIAL_WEIGHT * partial + JUDGE_WEIGHT * judge, 12)


def has_judge_score(record: TrialRecord) -> bool:
    """With nothing to judge, the stored J only repeats P, and is not shown as a judge's."""
    return record.judge is not None and any(one.score is not None for one in record.artifacts)


@dataclass(frozen=True)
class Grade:
    """What a trial's checks came to. With an ``error`` it has no partial score.

    ``rewards`` are those of a task's own verifier, which then give the score.
    """

    checks: Sequence[CheckResult] = ()
    partial: float | None = None
    error: str | None = None
    rewards: dict[str, float] | None = None
    notes: Sequence[str] = ()
    is_cut_short: bool = False

    @classmethod
    def of(cls, checks: Sequence[CheckResult]) -> Grade:
        if broken := [check for check in checks if check.status == "error"]:
            causes = (f"check {one.id} could not be evaluated: {one.detail}" for one in broken)
            return cls(checks, error="; ".join(causes))
        if not (counted := [check for check in checks if check.status != "skipped"]):
            return cls(checks, error="every check was skipped: nothing to score")
        return cls(checks, sum(check.status == "passed" for check in counted) / len(counted))


def graded_fields(
    status: Status, reason: str | None, grade: Grade, *, has_rubrics: bool
) -> dict[str, Any]:
    """A record's status, checks and scores, given how its agent ended. No judge has seen it yet."""
    if status == "error":
        return {"status": status, "reason": reason}
    if grade.error:
        found = {"checks": list(grade.checks), "rewards": grade.rewards}
        return {"status": "error", "reason": grade.error, **found}
    nothing = _NOTHING_TO_JUDGE if grade.rewards is None else None
    return {
        "status": status,
        "reason": reason,
        "checks": list(grade.checks),
        "partial": grade.partial,
        "rewards": grade.rewards,
        "complete": grade.partial == 1 and not grade.is_cut_short,
        "judge": None if has_rubrics else grade.partial,
        "final": None if has_rubrics else grade.partial,
        "judge_note": "not judged" if has_rubrics else nothing,
    }


def with_verdicts(record: TrialRecord, verdicts: Sequence[ArtifactVerdict]) -> TrialRecord:
    """Add the verdicts on all of a task's artifacts (it may have none), and J and F."""
    record = replace(record, artifacts=list(verdicts), judge=None, final=None, judge_note=None)
    if record.partial is None:
        return record
    if record.judge_failed:
        causes = "; ".join(f"{one.id}: {one.detail}" for one in verdicts if one.status == "error")
        return replace(record, judge_note=f"the judge failed on {causes}")
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    if not scores:
        return replace(
            record, judge=record.partial, final=record.partial, judge_note=_NOTHING_TO_JUDGE
        )
    judge = statistics.fmean(scores)
    return replace(record, judge=judge, final=final_score(record.partial, judge))
