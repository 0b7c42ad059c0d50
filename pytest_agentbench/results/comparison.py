"""Whether a run is worse than its baseline."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.core.text import counted, first_few
from pytest_agentbench.results import significance, summary
from pytest_agentbench.results.changes import (
    Broken,
    NewFailure,
    TaskChange,
    TaskTrials,
    changed_files,
    match_tasks,
    new_failures,
)
from pytest_agentbench.results.lost import is_lost, is_unknown
from pytest_agentbench.results.pairing import Key, counterpart, judges, label, pair, without_arm
from pytest_agentbench.results.record import FORMAT, TrialRecord
from pytest_agentbench.results.summary import Configuration
from pytest_agentbench.results.versions import version_of

# For the whole matrix. It is below the promised 5% so that the promise holds with room to spare.
LEVEL = 0.03


@dataclass(frozen=True, kw_only=True)
class Pair:
    """One configuration against its counterpart. The means are over the compared tasks."""

    agent: str
    model: str | None
    noise: str
    baseline_agent: str
    baseline_model: str | None
    metric: str
    replay: bool
    tasks: int
    baseline: float | None
    current: float | None
    p_value: float | None
    level: float
    too_few: bool
    detectable_drop: float | None
    changes: list[TaskChange]
    new_failures: list[NewFailure]
    diverged: list[str]
    broken: list[Broken]
    set_aside: dict[str, str]
    notes: list[str]
    warnings: list[str]
    scores: Sequence[significance.Scores] = field(default=(), repr=False)

    @property
    def label(self) -> str:
        return label((self.agent, self.model, self.noise))

    @property
    def dropped(self) -> bool:
        return self.p_value is not None and self.p_value <= self.level

    @property
    def regressed(self) -> bool:
        return self.dropped or bool(self.new_failures or self.diverged)

    def to_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in asdict(self).items() if name != "scores"}
        return {**shown, "regressed": self.regressed}


@dataclass(frozen=True)
class Comparison:
    """With a ``problem`` the gate fails, whatever the pairs say."""

    pairs: list[Pair]
    problem: str | None
    notes: list[str]

    @property
    def regressed(self) -> bool:
        return any(one.regressed for one in self.pairs)

    @property
    def broken(self) -> list[str]:
        return list(dict.fromkeys(str(one) for pair in self.pairs for one in pair.broken))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "regressed": self.regressed,
            "problem": self.problem,
            "level": LEVEL,
            "power": significance.POWER,
            "notes": self.notes,
            "configs": [one.to_json() for one in self.pairs],
        }


def compare(
    baseline: Sequence[TrialRecord],
    current: Sequence[TrialRecord],
    *,
    replay: bool = False,
    across_labels: bool = False,
) -> Comparison:
    """``across_labels`` pairs other agents or models, if each side has one per noise level."""
    if not baseline or not current:
        return Comparison([], f"{'this run' if baseline else 'the baseline'} has no trials.", [])
    if problem := _other_judge(judges(baseline), judges(current)):
        return Comparison([], problem, [])
    old, new = _by_key(baseline), _by_key(current)
    partners = pair(old, new, across_labels=across_labels)
    paired = {key: other for key, other in partners.items() if other}
    pairs = [
        _compare(old[other], new[key], LEVEL / len(paired), replay) for key, other in paired.items()
    ]
    problems = [_nothing_for(one) for one in pairs if not one.tasks]
    if unpaired := [key for key in new if key not in paired]:
        problems.append(_not_in_baseline(unpaired, old))
    problems += _lost(baseline, current)
    unused = [key for key in old if key not in paired.values()]
    notes = [f"Only in the baseline: {_listed(unused)}."] if unused and pairs else []
    return Comparison(pairs, " ".join(problems) or None, notes)


def require_comparable(
    baseline: Sequence[TrialRecord],
    *,
    configurations: Collection[Key],
    digests: Mapping[str, str | TaskVersion] | None,
    judge: str | None,
    replay: bool,
) -> None:
    """Refuse a planned run that could not be compared, before it costs anything."""
    if not baseline:
        raise ConfigError("the baseline has no trials. Name a run that has some.")
    old = _by_key(baseline)
    # Which arms the run will have is known only once it has collected.
    plain = {without_arm(key) for key in old}
    found = {counterpart(key, plain) for key in configurations}
    partners = {key for key in old if without_arm(key) in found}
    if not partners:
        raise ConfigError(_not_in_baseline(configurations, old))
    scored = [one for key in partners for one in old[key].records if one.partial is not None]
    if not scored:
        raise ConfigError(f"every trial of {_listed(partners)} errored in the baseline. Redo it.")
    if digests is not None and (cause := _no_task_in_common(scored, digests)):
        raise ConfigError(
            f"nothing to compare: every selected task {cause}. "
            f"{'Record' if replay else 'Make'} a new baseline from these tasks."
        )
    if problem := _other_judge(judges(baseline), [judge] if judge else []):
        raise ConfigError(problem)


def _no_task_in_common(
    scored: Sequence[TrialRecord], digests: Mapping[str, str | TaskVersion]
) -> str | None:
    changed = {}
    for record in scored:
        if (given := digests.get(record.task)) is not None:
            now = TaskVersion(given) if isinstance(given, str) else given
            if now.same_as(version_of(record)):
                return None
            changed[record.task] = record.task + named(now.differences(version_of(record)))
    if not changed:
        return "lacks a score in the baseline"
    return f"has changed since the baseline: {first_few(list(changed.values()))}"


def _lost(baseline: Sequence[TrialRecord], current: Sequence[TrialRecord]) -> Iterator[str]:
    """A score that is lost could be the one that shows a regression."""
    tasks = {one.task for one in current}
    needed = [one for one in baseline if one.task in tasks or is_unknown(one)]
    for side, records in (("the baseline", needed), ("this run", current)):
        if lost := [one.path for one in records if is_lost(one)]:
            yield (
                f"{side} has {counted(len(lost), 'damaged trial')} ({first_few(lost)}). "
                "Restore the files, or resume that run."
            )


def _compare(old: Configuration, new: Configuration, level: float, replay: bool) -> Pair:
    # Where a live model went on with some trials, only the others are free of chance.
    is_mixed = any(one.reused_tokens is not None and not one.replayed for one in new.records)
    replay = replay or (any(one.replayed for one in new.records) and not is_mixed)
    replayed = [one for one in new.records if replay or one.replayed]
    metric = "partial" if old.not_judged or new.not_judged else "final"
    tasks, set_aside = match_tasks(old, new, metric, replay=replay)
    scores = [task.scores for task in tasks]
    changes = sorted((task.change() for task in tasks), key=lambda change: -change.drop)
    return Pair(
        agent=new.agent,
        model=new.model,
        noise=new.noise,
        baseline_agent=old.agent,
        baseline_model=old.model,
        metric=metric,
        replay=replay,
        tasks=len(tasks),
        baseline=round(fmean(one.baseline for one in changes), 12) if tasks else None,
        current=round(fmean(one.current for one in changes), 12) if tasks else None,
        p_value=significance.p_value(scores, level) if tasks else None,
        level=level,
        too_few=significance.too_few(scores, level),
        detectable_drop=significance.detectable_drop(scores, level),
        changes=[change for change in changes if change.drop or change.checks],
        new_failures=list(new_failures(old, replayed)),
        diverged=[
            f"{record.task}, repeat {record.repeat}: {record.reason or 'no reason on record'}"
            for record in new.records
            if record.status == "diverged"
        ],
        broken=[one for task in tasks for one in task.broken()],
        set_aside=set_aside,
        notes=list(_notes(old, new, metric)),
        warnings=list(_warnings(old, new, tasks)),
        scores=scores,
    )


def _notes(old: Configuration, new: Configuration, metric: str) -> Iterator[str]:
    if (old.agent, old.model) != (new.agent, new.model):
        yield f"The labels differ: paired with the baseline's {label(_key(old))}."
    if metric == "partial":
        which = "The baseline is not" if old.not_judged else "This run is not"
        which = "Neither run is" if old.not_judged and new.not_judged else which
        yield f"{which} judged, so partial scores are compared."


def _warnings(old: Configuration, new: Configuration, tasks: Sequence[TaskTrials]) -> Iterator[str]:
    yield from dict.fromkeys(text for task in tasks for text in task.differing_conditions())
    changed = [name + named(files) for name, files in changed_files(old, new).items() if files]
    if changed:
        yield f"Changed since the baseline: {'; '.join(changed)}."
    metrics = {task.name: task.metric for task in tasks}
    for side, group in (("the baseline", old), ("this run", new)):
        if lost := [
            one.task
            for one in group.records
            if one.task in metrics and getattr(one, metrics[one.task]) is None
        ]:
            names = first_few(list(dict.fromkeys(lost)))
            yield f"Left out of {side}: {counted(len(lost), 'errored trial')} of {names}."


def _other_judge(before: list[str], now: list[str]) -> str | None:
    if not before or not now or before == now:
        return None
    return (
        f"the baseline was judged by {' and '.join(before)}, not {' and '.join(now)}. "
        "Use the same judge, or regrade the baseline."
    )


def _nothing_for(one: Pair) -> str:
    reasons = "; ".join(sorted(set(one.set_aside.values())))
    return f"no task of {one.label} could be compared ({reasons})."


def _not_in_baseline(missing: Collection[Key], baseline: Collection[Key]) -> str:
    return (
        f"the baseline has no {_listed(missing)}; it has {_listed(baseline)}. "
        "Run what it has, or make a new baseline."
    )


def _listed(keys: Collection[Key]) -> str:
    return first_few(sorted(map(label, keys)))


def _by_key(records: Sequence[TrialRecord]) -> dict[Key, Configuration]:
    return {_key(group): group for group in summary.configurations(records)}


def _key(group: Configuration) -> Key:
    return group.agent, group.model, group.noise
