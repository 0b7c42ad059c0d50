"""Checks that ask a model. Judging belongs to the judge score, so they are never run."""

from __future__ import annotations

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import Args, CheckSkipped, CheckType


def leave_to_the_judge(trial: Trial, args: Args) -> None:
    raise CheckSkipped("a model's opinion counts in the judge score, not among the checks")


TYPES = dict.fromkeys(
    ("llm_judge_score", "pptx_llm_judge"), CheckType({"type": "object"}, leave_to_the_judge)
)
