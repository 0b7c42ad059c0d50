"""The paper's tables, from a run's own trials."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from pathlib import Path
from statistics import fmean
from typing import Any

from pytest_agentbench.core.text import counted
from pytest_agentbench.report import ranking
from pytest_agentbench.report.table import Table, markdown_text, score
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import ModelUsage, TrialRecord
from pytest_agentbench.results.scores import has_judge_score
from pytest_agentbench.results.statistics import interval, paired_drop, pass_all_k, pass_at_k
from pytest_agentbench.results.summary import METRICS, Configuration, Mean, configurations

NOT_JUDGED = "Not judged: name a judge with --bench-judge=MODEL for judge and final scores."

_MOST_NOTES = 8
_AXES = ["agent", "model", "noise"]
_JUDGE_USAGE = ["judge tokens", "judge cost"]


def label(group: Configuration) -> str:
    noise = f"{group.noise} noise" if group.noise != "normal" else None
    return ", ".join(filter(None, (group.agent, group.model, noise)))


def shown_judge(record: TrialRecord) -> float | None:
    return record.judge if has_judge_score(record) else None


def shown_mean(group: Configuration, metric: str) -> Mean:
    return group.mean(metric) if _is_shown(group, metric) else Mean(None, 0, None)


def shown_interval(group: Configuration, metric: str) -> tuple[float, float] | None:
    return interval(group, metric) if _is_shown(group, metric) else None


def _is_shown(group: Configuration, metric: str) -> bool:
    return metric != "judge" or any(
        has_judge_score(one) or one.judge_failed for one in group.records
    )


def trial_table(group: Configuration) -> Table:
    repeated = _repeats(group) > 1
    priced = any(record.cost is not None for record in group.records)
    judged = any(record.judge_calls for record in group.records)
    header = [f"task ({label(group)})", "status", "partial", "judge", "final", "seconds", "tokens"]
    rows = [
        [
            f"{record.task} #{record.repeat}" if repeated else record.task,
            record.status,
            *map(score, (record.partial, shown_judge(record), record.final)),
            "-" if record.seconds is None else f"{record.seconds:.1f}",
            _about(f"{record.tokens.total:,}", record.estimated_calls),
            *[_about(_dollars(record.cost), record.estimated_calls)] * priced,
            *_judge_usage(replace(group, records=[record])) * judged,
        ]
        for record in group.records
    ]
    return Table([[*header, *["cost"] * priced, *_JUDGE_USAGE * judged], *rows], 2)


def tables(groups: Sequence[Configuration]) -> Iterator[tuple[str, Table]]:
    yield "Scores, with 95% intervals over tasks", _scores(groups)
    if rows := [_reliability(group) for group in groups if _repeats(group) > 1]:
        title = (
            "Repeats: the chance that one of k trials (pass@k), or all (pass^k), complete a task"
        )
        yield title, Table([[*_AXES, "k", "pass@1", "pass@k", "pass^k"], *rows], 3)
    if rows := list(_drops(groups)):
        title = "Noise: points lost against normal, on the same tasks"
        yield title, Table([[*_AXES, "score", "drop"], *rows], 4)
    header = [*_AXES, "seconds", "in model", "input", "cached", "output", "tokens", "cost"]
    yield "Means per scored trial", Table([header, *map(_efficiency, groups)], 3)
    if rows := [row for group in groups for row in _usage_by_model(group)]:
        header = [*_AXES, "called", "calls", "tokens", "cost"]
        yield "The agent's totals, by the model that it called", Table([header, *rows], 4)
    if rows := list(_usage_of_users(groups)):
        header = [*_AXES, "user", "calls", "tokens", "cost"]
        yield "The simulated user's totals, apart from the agent's", Table([header, *rows], 4)
    calls = [sum(record.judge_calls for record in group.records) for group in groups]
    if any(calls):
        rows = [
            [*_axes(group), f"{count:,}", *_judge_usage(group)]
            for group, count in zip(groups, calls, strict=True)
        ]
        title = "The judge's totals, apart from the agent's"
        yield title, Table([[*_AXES, "calls", "tokens", "cost"], *rows], 3)


def markdown(records: Sequence[TrialRecord], not_run: int = 0) -> list[str]:
    groups = configurations(records)
    lines = ranking.markdown(rankings(groups))
    for title, table in tables(groups):
        lines += [f"**{markdown_text(title)}**", "", *table.markdown(), ""]
    return lines + [f"- {markdown_text(line)}" for line in caveats(groups, not_run)]


def figures(group: Configuration) -> dict[str, Any]:
    """What summary.json holds of a configuration besides its means."""
    k = _repeats(group)
    return {
        "intervals": {metric: interval(group, metric) for metric in METRICS},
        "pass_at_k": {str(n): pass_at_k(group, n) for n in range(1, k + 1)},
        "pass_all_k": {str(n): pass_all_k(group, n) for n in range(1, k + 1)},
    }


def stored_not_run(root: Path) -> int:
    """The count opens summary.json, whose many megabytes of trials we already have."""
    try:
        with (root / "summary.json" if root.is_dir() else root).open("rb") as file:
            found = re.search(rb'"not_run":\s*(\d+)', file.read(200))
    except OSError:
        return 0
    return int(found[1]) if found else 0


def _axes(group: Configuration) -> list[str]:
    return [group.agent, group.model or "-", group.noise]


def _repeats(group: Configuration) -> int:
    return max(record.repeat for record in group.records)


def _dollars(cost: float | None) -> str:
    return "-" if cost is None else f"${cost:.4f}"


def _about(figure: str, estimated_calls: int) -> str:
    return f"~{figure}" if estimated_calls and figure != "-" else figure


def _judge_usage(group: Configuration) -> list[str]:
    estimated = sum(record.judge_estimated_calls for record in group.records)
    return [
        _about(one, estimated) for one in (f"{group.judge_tokens:,}", _dollars(group.judge_cost))
    ]


def _scores(groups: Sequence[Configuration]) -> Table:
    rows = [[*_AXES, "trials", "errors", *METRICS]]
    for group in groups:
        means = [score(shown_mean(group, metric).value) for metric in METRICS]
        if group.not_judged:
            means[-2:] = ["not judged"] * 2
        rows.append([*_axes(group), str(len(group.records)), str(group.errors), *means])
        spans = [shown_interval(group, metric) for metric in METRICS]
        if any(spans):
            rows.append(
                [""] * 5 + [f"{span[0]:.2f}-{span[1]:.2f}" if span else "" for span in spans]
            )
    return Table(rows, 3)


def _reliability(group: Configuration) -> list[str]:
    k = _repeats(group)
    chances = pass_at_k(group, 1), pass_at_k(group, k), pass_all_k(group, k)
    return [*_axes(group), str(k), *map(score, chances)]


def _drops(groups: Sequence[Configuration]) -> Iterator[list[str]]:
    normals = {(one.agent, one.model): one for one in groups if one.noise == "normal"}
    for group in groups:
        if (normal := normals.get((group.agent, group.model))) and normal is not group:
            metric = "partial" if normal.not_judged or group.not_judged else "final"
            drop = paired_drop(normal, group, metric)
            yield [*_axes(group), metric, "-" if drop is None else f"{100 * drop:.2f}"]


def _efficiency(group: Configuration) -> list[str]:
    scored = [record for record in group.records if record.status != "error"]
    if not scored:
        return [*_axes(group), *["-"] * 7]
    times = fmean(one.seconds or 0 for one in scored), fmean(one.model_seconds for one in scored)
    kinds = ("input", "cached", "output", "total")
    tokens = (fmean(getattr(one.tokens, kind) for one in scored) for kind in kinds)
    costs = [one.cost for one in scored if one.cost is not None]
    estimated = sum(one.estimated_calls for one in scored)
    return [
        *_axes(group),
        *(f"{seconds:.1f}" for seconds in times),
        *(_about(f"{count:,.0f}", estimated) for count in tokens),
        _about(_dollars(fmean(costs) if len(costs) == len(scored) else None), estimated),
    ]


def _usage_by_model(group: Configuration) -> Iterator[list[str]]:
    by_label = defaultdict(list)
    for record in group.records:
        for name, usage in record.usage_by_model.items():
            by_label[name].append(usage)
    if by_label.keys() - {group.model}:
        yield from ([*_axes(group), name, *_totals(uses)] for name, uses in by_label.items())


def _usage_of_users(groups: Sequence[Configuration]) -> Iterator[list[str]]:
    for group in groups:
        if uses := [record.user for record in group.records if record.user]:
            yield [*_axes(group), uses[0].name, *_totals(uses)]


def _totals(uses: Sequence[ModelUsage]) -> list[str]:
    costs = [one.cost for one in uses]
    return [
        f"{sum(one.calls for one in uses):,}",
        f"{sum(one.tokens.total for one in uses):,}",
        _dollars(None if None in costs else fsum(filter(None, costs))),
    ]


def reuse_caveats(records: Sequence[TrialRecord]) -> Iterator[str]:
    if continued := [one for one in records if one.reused_tokens is not None]:
        reused = sum(one.reused_tokens or 0 for one in continued)
        paid = sum(one.tokens.total for one in continued) - reused
        live = sum(not one.replayed for one in continued)
        yield (
            f"The run reused {counted(reused, 'token')} from the recording, and paid for {paid:,}. "
            f"{live:,} of {counted(len(continued), 'trial')} went to the live model."
        )


def estimate_caveats(groups: Sequence[Configuration]) -> Iterator[str]:
    if calls := sum(group.estimated_calls for group in groups):
        yield (
            f"Figures marked ~ hold estimates, for {counted(calls, 'model call')} whose usage the "
            "endpoint did not report."
        )


def caveats(groups: Sequence[Configuration], not_run: int) -> Iterator[str]:
    records = [record for group in groups for record in group.records]
    if not_run:
        yield f"The run stopped early: {counted(not_run, 'trial')} did not run."
    for group in groups:
        for metric in METRICS:
            if (mean := shown_mean(group, metric)).bounds:
                yield (
                    f"{label(group)}: {metric} is a mean over {mean.scored} of "
                    f"{len(group.records)} trials; over all it lies between "
                    f"{mean.bounds[0]:.4f} and {mean.bounds[1]:.4f}."
                )
    if any(group.not_judged for group in groups):
        yield NOT_JUDGED
    yield from estimate_caveats(groups)
    yield from reuse_caveats(records)
    notes = Counter(note for record in records for note in dict.fromkeys(_notes(record)))
    for note, trials in notes.most_common(_MOST_NOTES):
        yield f"{counted(trials, 'trial')}: {note}"
    if len(notes) > _MOST_NOTES:
        yield f"summary.json has {counted(len(notes) - _MOST_NOTES, 'more note')}."


def _notes(record: TrialRecord) -> Iterator[str]:
    if record.judge_note and record.judge_note != "not judged":
        yield record.judge_note
    yield from record.notes
    for artifact in record.artifacts:
        if artifact.status == "unsupported":
            yield f"{artifact.file} was left out of the judge score: {artifact.detail}"
        yield from artifact.notes
