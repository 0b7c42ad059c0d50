"""The gate: whether a run is good enough to let a change through."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.core.text import counted, first_few
from pytest_agentbench.report import comparison as comparison_text
from pytest_agentbench.report.assertions import plain_assertion
from pytest_agentbench.report.summary import label
from pytest_agentbench.report.table import markdown_text
from pytest_agentbench.results import sequential
from pytest_agentbench.results.changes import required_failures
from pytest_agentbench.results.comparison import Comparison, compare, require_comparable
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import configurations
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.task_search import left_out_lines

_LONGEST_DETAIL = 400


@dataclass(frozen=True)
class Verdict:
    failures: Sequence[str]
    findings: Sequence[str]
    comparison: Comparison | None
    tasks_left_out: int = 0
    baseline: str | None = None
    """Where the baseline is, from the run directory."""

    @property
    def headline(self) -> str:
        if self.failures:
            return f"Gate failed: {'; '.join(self.failures)}"
        said = "Gate passed"
        if self.tasks_left_out:
            said += f", with {counted(self.tasks_left_out, 'task')} left out"
        if self.comparison and self.comparison.broken:
            said += f", but {broken_text(self.comparison)}. --bench-gate=strict fails on that"
        return said

    def lines(self) -> list[str]:
        compared = comparison_text.lines(self.comparison) if self.comparison else []
        return [*compared, *self.findings]

    def markdown(self) -> list[str]:
        compared = [*comparison_text.markdown(self.comparison), ""] if self.comparison else []
        findings = [f"- {markdown_text(line)}" for line in self.findings]
        return [f"**{markdown_text(self.headline)}**", "", *compared, *findings, ""]

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": not self.failures,
            "failures": list(self.failures),
            "headline": self.headline,
            "lines": self.lines(),
            "baseline": self.baseline,
            "comparison": self.comparison.to_json() if self.comparison else None,
        }


@dataclass(frozen=True)
class Gate:
    bench: Bench
    baseline: Sequence[TrialRecord] | None
    fail_under: float | None
    is_strict: bool = False
    baseline_path: str | None = None

    def require_comparable(self, digests: Mapping[str, str | TaskVersion] | None = None) -> None:
        if self.baseline is not None:
            variants, judge = self.bench.variants.values(), self.bench.judge_model
            require_comparable(
                self.baseline,
                configurations={(one.agent, one.model, one.noise) for one in variants},
                digests=digests,
                judge=judge.label if judge else None,
                replay=self.bench.is_offline,
            )

    def is_settled(self, records: Sequence[TrialRecord]) -> bool:
        """Whether more rounds of --bench-repeats=auto would be spent in vain."""
        most = self.bench.settings.repeats
        mark = -math.inf if self.fail_under is None else self.fail_under
        means = [sequential.likely_means(group, most) for group in configurations(records)]
        if required_text(records) or any(highest < mark for _, highest in means):
            return True
        if self.baseline is not None:
            comparison = compare(self.baseline, records)
            if sequential.is_clearly_worse(comparison, most):
                return True
            # What has failed in each round so far may yet pass in one.
            if self.is_strict and comparison.broken:
                return False
            if not sequential.will_not_be_worse(comparison, most):
                return False
        return bool(means) and all(lowest >= mark for lowest, _ in means)

    def decide(
        self,
        records: Sequence[TrialRecord],
        not_run: int,
        left_out: Mapping[str, str],
        last_round: int | None = None,
    ) -> Verdict:
        failures = list(_gaps(records, not_run))
        failures += required_text(records)
        findings = [*left_out_lines(left_out), *required_details(records)]
        if last_round:
            findings.append(f"Settled after {last_round} of {self.bench.settings.repeats} rounds.")
        comparison = None
        if self.baseline is not None and records:
            comparison = compare(self.baseline, records, replay=self.bench.is_offline)
            if comparison.regressed:
                failures.append("worse than the baseline")
            if self.is_strict and comparison.broken:
                failures.append(broken_text(comparison))
            if comparison.problem:
                failures.append(comparison.problem)
        if self.fail_under is not None:
            for group in configurations(records):
                metric = "partial" if group.not_judged else "final"
                if (mean := group.mean(metric).value) is not None:
                    is_under = mean < self.fail_under
                    side = "under" if is_under else "not under"
                    line = f"{label(group)}: {metric} {mean:.4f} is {side} {self.fail_under:g}"
                    (failures if is_under else findings).append(line)
        return Verdict(failures, findings, comparison, len(left_out), self.baseline_path)


def broken_text(comparison: Comparison) -> str:
    return f"what always passed now always fails ({first_few(comparison.broken)})"


def required_text(records: Sequence[TrialRecord]) -> list[str]:
    failed = Counter((record.task, check.id) for record, check in required_failures(records))
    return [
        f"required check {check} of {task} failed in {counted(trials, 'trial')}"
        for (task, check), trials in failed.items()
    ]


def required_details(records: Sequence[TrialRecord]) -> list[str]:
    """The first failure of each required check."""
    first: dict[tuple[str, str], str] = {}
    for record, check in required_failures(records):
        detail = " ".join(plain_assertion(check.detail).split())[:_LONGEST_DETAIL]
        where = f"{record.task} ({record.agent_label}, repeat {record.repeat})"
        first.setdefault((record.task, check.id), f"Required check {check.id} of {where}: {detail}")
    return list(first.values())


def _gaps(records: Sequence[TrialRecord], not_run: int) -> Iterator[str]:
    if not records:
        yield "no trial ran"
    elif not_run:
        yield f"{counted(not_run, 'trial')} did not run"
    if errors := sum(one.status == "error" or one.judge_failed for one in records):
        yield f"{counted(errors, 'trial')} could not be scored"
    if diverged := sum(one.status == "diverged" for one in records):
        yield f"{counted(diverged, 'trial')} diverged"
