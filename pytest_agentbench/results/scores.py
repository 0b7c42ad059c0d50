"""Equations 2 to 5 of the paper."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from pytest_agentbench.results.record import (
    ArtifactVerdict,
    CheckResult,
    CriterionVerdict,
    TrialRecord,
)

PARTIAL_WEIGHT = 0.3
JUDGE_WEIGHT = 0.7
TOP_LEVEL = 4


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


def with_checks(record: TrialRecord, checks: Sequence[CheckResult]) -> TrialRecord:
    """Add check results and P. A check that could not be evaluated makes the trial an error."""
    record = replace(record, checks=list(checks))
    if broken := [check for check in checks if check.status == "error"]:
        causes = "; ".join(
            f"check {check.id} could not be evaluated: {check.detail}" for check in broken
        )
        return replace(record, status="error", reason=causes)
    counted = [check for check in checks if check.status != "skipped"]
    if not counted:
        return replace(record, status="error", reason="every check was skipped: nothing to score")
    passed = sum(check.status == "passed" for check in counted)
    return replace(record, partial=passed / len(counted), complete=passed == len(counted))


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
        note = "nothing to judge, so judge = partial"
        return replace(record, judge=record.partial, final=record.partial, judge_note=note)
    judge = statistics.fmean(scores)
    return replace(record, judge=judge, final=final_score(record.partial, judge))
