"""What changed between two configurations, task by task."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.results.record import CheckResult, TrialRecord
from pytest_agentbench.results.significance import Scores
from pytest_agentbench.results.summary import Configuration, in_order
from pytest_agentbench.results.versions import version_of

_CONDITIONS: dict[str, Callable[[TrialRecord], object]] = {
    "back end": lambda record: record.sandbox.get("backend"),
    "user's model": lambda record: record.user and record.user.name,
    "internet setting": lambda record: record.sandbox.get("internet"),
    "network faults setting": lambda record: record.faults.get("network"),
    "tool faults setting": lambda record: record.faults.get("tools"),
}


@dataclass(frozen=True)
class Change:
    """A task's mean score, or the share of its trials that passed a check."""

    name: str
    baseline: float
    current: float

    @property
    def drop(self) -> float:
        return round(self.baseline - self.current, 9)


@dataclass(frozen=True)
class TaskChange(Change):
    checks: list[Change]


@dataclass(frozen=True)
class NewFailure:
    task: str
    repeat: int
    check: str
    detail: str


@dataclass(frozen=True)
class Broken:
    """What passed in every trial of the baseline and now fails in all. No ``check``: the task."""

    task: str
    check: str | None
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.task}: {self.check}" if self.check else self.task


@dataclass(frozen=True)
class TaskTrials:
    """The trials of one task that have a score, on both sides."""

    name: str
    metric: str
    baseline: Sequence[TrialRecord]
    current: Sequence[TrialRecord]

    @property
    def scores(self) -> Scores:
        before, after = (
            [getattr(record, self.metric) for record in side]
            for side in (self.baseline, self.current)
        )
        return before, after

    def change(self) -> TaskChange:
        before, after = _pass_rates(self.baseline), _pass_rates(self.current)
        checks = [Change(name, before[name], after[name]) for name in after if name in before]
        old, new = (round(fmean(side), 12) for side in self.scores)
        return TaskChange(self.name, old, new, [check for check in checks if check.drop])

    def broken(self) -> Iterator[Broken]:
        if all(one.complete for one in self.baseline) and not any(
            one.complete for one in self.current
        ):
            yield Broken(self.name, None)
        before, after = _pass_rates(self.baseline), _pass_rates(self.current)
        checks = (check for record in self.current for check in record.checks)
        details = {check.id: check.detail for check in checks if check.status == "failed"}
        for name, rate in after.items():
            if rate == 0 and before.get(name) == 1:
                yield Broken(self.name, name, details[name])

    def differing_conditions(self) -> Iterator[str]:
        for name, read in _CONDITIONS.items():
            before, after = (
                " and ".join(sorted({_word(one) for one in map(read, side) if one is not None}))
                for side in (self.baseline, self.current)
            )
            if before and after and before != after:
                yield f"The {name} differs: {before} in the baseline, {after} now."


def match_tasks(
    baseline: Configuration, current: Configuration, metric: str, *, replay: bool
) -> tuple[list[TaskTrials], dict[str, str]]:
    """The tasks that can be compared, and why each of the others is set aside."""
    old, new = _scored(baseline, metric), _scored(current, metric)
    matched, set_aside = [], {}
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name), new.get(name)
        if before is None or after is None:
            set_aside[name] = "not in the baseline" if before is None else "not in this run"
        elif not before or not after:
            set_aside[name] = "errored in the baseline" if after else "errored in this run"
        elif _other_versions(before, after):
            set_aside[name] = "content changed"
        elif not replay:
            matched.append(TaskTrials(name, metric, before, after))
        elif shared := {one.repeat for one in before} & {one.repeat for one in after}:
            sides = ([one for one in side if one.repeat in shared] for side in (before, after))
            matched.append(TaskTrials(name, metric, *sides))
        else:
            set_aside[name] = "no scored repeat in common"
    return matched, set_aside


def new_failures(baseline: Configuration, records: Sequence[TrialRecord]) -> Iterator[NewFailure]:
    """Checks that fail now and did not in the same trial of the baseline, judged or not."""
    earlier = {(one.task, one.repeat): one for one in baseline.records if one.partial is not None}
    for record in records:
        before = earlier.get((record.task, record.repeat))
        if before and version_of(before).same_as(version_of(record)):
            known = {check.id for check in before.checks if check.status == "failed"}
            for check in record.checks:
                if check.status == "failed" and check.id not in known:
                    yield NewFailure(record.task, record.repeat, check.id, check.detail)


def required_failures(records: Sequence[TrialRecord]) -> list[tuple[TrialRecord, CheckResult]]:
    return [
        (record, check)
        for record in in_order(records)
        for check in record.checks
        if check.required and check.status == "failed"
    ]


def changed_files(baseline: Configuration, current: Configuration) -> dict[str, list[str]]:
    """For each task that both have scored, in different versions, the files that differ."""
    old, new = _scored(baseline, "partial"), _scored(current, "partial")
    return {
        name: sorted({file for one, other in pairs for file in one.differences(other)})
        for name in sorted(old.keys() & new.keys())
        if (pairs := _other_versions(old[name], new[name]))
    }


def _other_versions(
    before: Sequence[TrialRecord], after: Sequence[TrialRecord]
) -> list[tuple[TaskVersion, TaskVersion]]:
    old, new = (
        {one.task_digest: version_of(one) for one in side}.values() for side in (before, after)
    )
    return [(one, other) for one in old for other in new if not one.same_as(other)]


def _scored(group: Configuration, metric: str) -> dict[str, list[TrialRecord]]:
    tasks: dict[str, list[TrialRecord]] = {record.task: [] for record in group.records}
    for record in group.records:
        if getattr(record, metric) is not None:
            tasks[record.task].append(record)
    return tasks


def _pass_rates(records: Sequence[TrialRecord]) -> dict[str, float]:
    outcomes = defaultdict(list)
    for record in records:
        for check in record.checks:
            if check.status in ("passed", "failed"):
                outcomes[check.id].append(check.status == "passed")
    return {name: fmean(passed) for name, passed in outcomes.items()}


def _word(setting: object) -> str:
    return ("on" if setting else "off") if isinstance(setting, bool) else str(setting)
