"""Mutation testing of tasks: what it finds in each, and its totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_agentbench.authoring.mutation.excuses import FILE
from pytest_agentbench.authoring.mutation.grading import Outcome, grade_mutants
from pytest_agentbench.authoring.mutation.mutants import Attempts
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench

_LONGEST_DETAIL = 200


@dataclass
class MutationTesting:
    """``missed`` has the file and kind of each copy that was graded wrongly, with no excuse."""

    seed: int = 0
    judge: Judge | None = None
    counts: Counter[str] = field(default_factory=Counter)
    missed: list[str] = field(default_factory=list)

    def problems(
        self, bench: Bench, task: Task, attempts: Attempts, note: Progress
    ) -> Iterator[str]:
        if task.steps:
            note("nothing was mutated, since its verifier runs only in the agent's container")
            return
        before = self.counts["spoiled"]
        try:
            for outcome in grade_mutants(bench, task, attempts, self.seed, self.judge, note):
                self._count(outcome)
                if problem := _problem(outcome, note):
                    self.missed.append(f"{outcome.mutant.file}: {outcome.mutant.kind}")
                    yield problem
        except TaskError as error:
            yield str(error)
            return
        if self.counts["spoiled"] == before:
            note("nothing was mutated, since its solution leaves no file")

    def _count(self, outcome: Outcome) -> None:
        kind = "harmless" if outcome.mutant.is_harmless else "spoiled"
        facts = {
            "": True,
            " passed": not outcome.objection,
            " excused": not outcome.objection and outcome.excuse,
            " judged": outcome.judged,
            " fell": outcome.judged and outcome.judged[1] < outcome.judged[0],
        }
        self.counts.update(kind + name for name, holds in facts.items() if holds)

    def totals(self) -> Iterator[str]:
        count = self.counts
        survived, share = count["spoiled passed"], count["spoiled passed"] / (count["spoiled"] or 1)
        yield (
            f"{survived} of {count['spoiled']} spoiled copies survived the checks ({share:.1%}), "
            f"{count['spoiled excused']} of them left to a judge. "
            f"{count['harmless'] - count['harmless passed']} of {count['harmless']} harmless "
            "changes were rejected."
        )
        if self.judge:
            yield (
                f"The score from {self.judge.model.label} fell for {count['spoiled fell']} of the "
                f"{count['spoiled judged']} spoiled copies that have a rubric, and for "
                f"{count['harmless fell']} of the {count['harmless judged']} harmless ones."
            )


def _problem(outcome: Outcome, note: Progress) -> str | None:
    mutant, check = outcome.mutant, outcome.objection
    what = f"{mutant.file} ({mutant.kind}: {mutant.description})"
    scores = outcome.judged
    judged = f" The judge's score went from {scores[0]:.2f} to {scores[1]:.2f}." if scores else ""
    if check:
        cause = f"check {check.id} ({check.detail[:_LONGEST_DETAIL]})"
        if check.status == "error":
            return f"{what} makes an error of {cause}, and so would leave the trial unscored."
        if mutant.is_harmless:
            return f"a harmless change to {what} fails {cause}. Accept every right answer.{judged}"
    if scores and not mutant.is_harmless and scores[1] >= scores[0]:
        note(f"the judge's score did not fall for {what}")
    if check or mutant.is_harmless:
        return None
    if outcome.excuse:
        note(f"{what} is left to a judge: {outcome.excuse.strip()}{judged}")
        return None
    return f"a spoiled {what} passes every check. Add a check, or a reason in {FILE}.{judged}"
