"""What the page shows at first. Every mean is computed here, as for the terminal."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from pytest_agentbench.core.text import printable
from pytest_agentbench.report import ranking
from pytest_agentbench.report.diagnosis import CATEGORIES
from pytest_agentbench.report.page.trials import Column, ShownTrial
from pytest_agentbench.report.page.wording import plain_words
from pytest_agentbench.report.summary import (
    NOT_JUDGED,
    caveats,
    estimate_caveats,
    reuse_caveats,
    shown_interval,
    shown_judge,
    shown_mean,
)
from pytest_agentbench.report.table import Table
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.statistics import pass_all_k, pass_at_k
from pytest_agentbench.results.summary import METRICS, Configuration


def overview(columns: Sequence[Column]) -> dict[str, Any]:
    runs = list(dict.fromkeys(column.run for column in columns))
    warnings = list(_caveats(columns))
    notes = caveats([column.group for column in columns], 0)
    return {
        "runs": [printable(run) for run in runs],
        "gates": [
            _gate(run, gate) for run, gate in {c.run: c.gate for c in columns}.items() if gate
        ],
        "rankings": [
            {"headline": printable(ranking.headline(one)), "rows": _rows(ranking.table(one))}
            for run in runs
            for one in rankings([column.group for column in columns if column.run == run])
        ],
        "categories": dict(CATEGORIES),
        "caveats": [printable(caveat) for caveat in warnings],
        "notes": [printable(note) for note in notes if note not in warnings],
        "configs": [_configuration(column) for column in columns],
        "trials": [
            _trial(trial, number)
            for number, column in enumerate(columns)
            for trial in column.trials
        ],
    }


def _gate(run: str, gate: Mapping[str, Any]) -> dict[str, Any]:
    """The first release stored no headline and no lines."""
    failures = "; ".join(map(str, gate.get("failures") or ()))
    headline = gate.get("headline") or (f"Gate failed: {failures}" if failures else "Gate passed")
    return {
        "run": printable(run),
        "passed": not failures,
        "headline": printable(str(headline)),
        "text": plain_words("\n".join(map(str, gate.get("lines") or ())), 50_000),
    }


def _rows(table: Table) -> list[list[str]]:
    return [list(map(printable, row)) for row in table.rows]


def _configuration(column: Column) -> dict[str, Any]:
    group = column.group
    scored = [record for record in group.records if record.status != "error"]
    k = max(record.repeat for record in group.records)
    return {
        "run": printable(column.run),
        "agent": printable(group.agent),
        "model": group.model and printable(group.model),
        "noise": printable(group.noise),
        "trials": len(group.records),
        "errors": group.errors,
        "judgeErrors": group.judge_errors,
        "scores": _scores(group),
        "intervals": {metric: shown_interval(group, metric) for metric in METRICS},
        "passes": {"k": k, "any": pass_at_k(group, k), "all": pass_all_k(group, k)}
        if k > 1
        else None,
        "seconds": _mean([record.seconds for record in scored]),
        "tokens": _mean([record.tokens.total for record in scored]),
        "cost": _mean([record.cost for record in scored]),
        "estimated": any(record.estimated_calls for record in scored),
        "judging": _judge_usage(group),
        "capabilities": _slices(group, lambda record: record.capabilities),
        "domains": _slices(group, lambda record: [record.domain] if record.domain else []),
    }


def _judge_usage(group: Configuration) -> dict[str, Any] | None:
    if not (calls := sum(record.judge_calls for record in group.records)):
        return None
    return {
        "calls": calls,
        "tokens": group.judge_tokens,
        "cost": group.judge_cost,
        "estimated": any(record.judge_estimated_calls for record in group.records),
    }


def _scores(group: Configuration) -> dict[str, Any]:
    unjudged = ("judge", "final") if group.not_judged else ()
    return {
        metric: {
            **vars(shown_mean(group, metric)),
            "of": len(group.records),
            "unjudged": metric in unjudged,
        }
        for metric in METRICS
    }


def _slices(
    group: Configuration, labels: Callable[[TrialRecord], Iterable[str]]
) -> list[tuple[str, dict[str, Any]]]:
    members = defaultdict(list)
    for record in group.records:
        for label in set(labels(record)):
            members[printable(label)].append(record)
    return [(label, _scores(replace(group, records=some))) for label, some in members.items()]


def _mean(values: Sequence[float | None]) -> float | None:
    """None unless all are known: a mean of the known ones would pass for the whole."""
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None


def _trial(trial: ShownTrial, configuration: int) -> dict[str, Any]:
    record, diagnosis = trial.record, trial.diagnosis
    category = diagnosis.category if diagnosis else None
    return {
        "id": printable(trial.id),
        "worse": trial.better is not None,
        "config": configuration,
        "task": printable(record.task),
        "repeat": record.repeat,
        "status": record.status,
        "judgeFailed": record.judge_failed,
        **{metric: getattr(record, metric) for metric in METRICS},
        "judge": shown_judge(record),
        "capabilities": [printable(name) for name in record.capabilities],
        "domain": record.domain and printable(record.domain),
        "category": category,
        "byModel": bool(category and diagnosis and diagnosis.labelled_by.startswith("model:")),
    }


def _caveats(columns: Sequence[Column]) -> Iterator[str]:
    records = [record for column in columns for record in column.group.records]
    yield from dict.fromkeys(caveat for column in columns for caveat in column.caveats)
    if any(column.group.not_judged for column in columns):
        yield NOT_JUDGED
    yield from estimate_caveats([column.group for column in columns])
    yield from reuse_caveats(records)
    if len({frozenset(r.task for r in column.group.records) for column in columns}) > 1:
        yield "The configurations ran different tasks, so their means are not comparable."
    if len(judges := {record.judge_model for record in records if record.judge_model}) > 1:
        yield f"The scores come from different judges: {', '.join(sorted(judges))}."
    versions = Counter(
        task for task, _ in {(r.task, r.task_digest) for r in records if r.task_digest}
    )
    if changed := sorted(task for task, count in versions.items() if count > 1):
        more = f" and {len(changed) - 5} more" if len(changed) > 5 else ""
        yield f"These tasks differ in content between trials: {', '.join(changed[:5])}{more}."
    if any(record.replayed for record in records):
        yield "Some trials are replays, whose times are not those of a live model."
