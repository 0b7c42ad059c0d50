"""Whether a trial's score reaches the pass mark, and where it lost the most."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.scores import TOP_LEVEL

_MOST_SHOWN = 3
_LONGEST_EVIDENCE = 400


def shortfall(record: TrialRecord, mark: float | None) -> str | None:
    """A task's own mark wins over the run's. With no judge, the partial score must do."""
    mark = mark if record.pass_at is None else record.pass_at
    name, score = ("partial", record.partial) if record.final is None else ("final", record.final)
    if mark is None or score is None or record.judge_failed or round(score, 9) >= mark:
        return None
    weakest = sorted(_losses(record), key=lambda one: -one[0])[:_MOST_SHOWN]
    lines = [f"its {name} score of {score:.4f} is under the pass mark of {mark:g}"]
    return "\n".join(
        [*lines, *["the weakest criteria:"] * bool(weakest), *(one[1] for one in weakest)]
    )


def _losses(record: TrialRecord) -> Iterator[tuple[float, str]]:
    """The share of its artifact's score that each criterion lost."""
    for artifact in record.artifacts:
        if artifact.score == 0 and not artifact.criteria:
            yield 1, f"  {artifact.file}: {artifact.status}, as {artifact.detail}"
        total = sum(one.weight for one in artifact.criteria)
        for one in artifact.criteria:
            if lost := one.weight * (1 - one.level / TOP_LEVEL):
                said = " ".join(one.evidence.split())[:_LONGEST_EVIDENCE]
                rating = f"level {one.level:g} of {TOP_LEVEL}, weight {one.weight:g}"
                text = f"  {artifact.id}.{one.id} ({rating}): {one.description}\n      {said}"
                yield lost / total, text
