"""Trial records with given scores."""

from dataclasses import replace

from pytest_agentbench.results.record import CheckResult, TrialRecord
from pytest_agentbench.results.scores import Grade, graded_fields


def trial(task, score, repeat=1, *, passed=(), failed=(), **fields):
    """A score of None makes an errored trial."""
    checks = [CheckResult(name, "passed") for name in passed]
    checks += [CheckResult(name, "failed", "not found") for name in failed]
    usual = {
        "agent": "mine",
        "model": "m",
        "noise": "normal",
        "path": f"trials/{task}",
        "status": "error" if score is None else "finished",
        "complete": None if score is None else score == 1,
        "task_digest": "same",
        **dict.fromkeys(("partial", "judge", "final"), score),
    }
    return TrialRecord(task=task, repeat=repeat, checks=checks, **{**usual, **fields})


def run_of(scores, **fields):
    """One task for each score, or for each list of its repeats' scores."""
    return [
        trial(f"t{task}", score, repeat, **fields)
        for task, repeats in enumerate(scores)
        for repeat, score in enumerate(repeats if isinstance(repeats, list) else [repeats], 1)
    ]


def with_checks(record, checks):
    return replace(
        record, **graded_fields(record.status, record.reason, Grade.of(checks), has_rubrics=True)
    )
