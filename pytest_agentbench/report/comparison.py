"""A comparison in words, for the terminal and for a pull request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.report.assertions import plain_assertion
from pytest_agentbench.report.table import Table, markdown_text, score
from pytest_agentbench.results.changes import Change, TaskChange
from pytest_agentbench.results.comparison import Comparison, Pair
from pytest_agentbench.results.significance import POWER

_MOST_LISTED = 10
_MOST_CHARACTERS = 300


def lines(comparison: Comparison) -> list[str]:
    text = _table(comparison).plain() if comparison.pairs else []
    for pair in comparison.pairs:
        text += ["", pair.label, *(f"  {remark}" for remark in _remarks(pair))]
        for title, items in _lists(pair):
            text += [f"  {title}:", *(f"    {item}" for item in items)]
    text += [*([""] if text else []), *comparison.notes, verdict(comparison)]
    return [printable(line).replace("\n", " ") for line in text]


def markdown(comparison: Comparison) -> list[str]:
    text = [f"**{markdown_text(verdict(comparison))}**"]
    if comparison.pairs:
        text += ["", *_table(comparison).markdown()]
    for note in comparison.notes:
        text += ["", markdown_text(note)]
    for pair in comparison.pairs:
        text += ["", f"#### {markdown_text(pair.label)}", ""]
        text += [f"- {markdown_text(remark)}" for remark in _remarks(pair)]
        for title, items in _lists(pair):
            text += [f"- {title}:", *(f"  - {markdown_text(item)}" for item in items)]
    return text


def verdict(comparison: Comparison) -> str:
    """The outcome, in one line."""
    said = []
    if worse := [pair.label for pair in comparison.pairs if pair.regressed]:
        said.append(f"Regression in {', '.join(worse)}.")
    if comparison.problem:
        said.append(f"Cannot compare: {comparison.problem}")
    if said:
        return " ".join(said)
    if too_small := [pair.label for pair in comparison.pairs if _cannot_detect(pair)]:
        return f"No regression found, but too few tasks to detect any in {', '.join(too_small)}."
    return "No regression found."


def _cannot_detect(pair: Pair) -> bool:
    return pair.too_few and not pair.replay


def _table(comparison: Comparison) -> Table:
    header = ["configuration", "result", "score", "tasks", "baseline", "current", "change", "p"]
    return Table([header, *map(_row, comparison.pairs)], text_columns=3)


def _row(pair: Pair) -> list[str]:
    if pair.baseline is None or pair.current is None or pair.p_value is None:
        result, change, p = "not compared", "-", "-"
    else:
        result = "too few tasks" if _cannot_detect(pair) else "no regression"
        change = f"{round(pair.current - pair.baseline, 4) + 0.0:+.4f}"
        p = score(pair.p_value) if pair.p_value >= 0.0001 else "<0.0001"
    result = "REGRESSION" if pair.regressed else result
    means = score(pair.baseline), score(pair.current)
    return [pair.label, result, pair.metric, str(pair.tasks), *means, change, p]


def _remarks(pair: Pair) -> Iterator[str]:
    yield from pair.notes
    yield from (f"Warning: {warning}" for warning in pair.warnings)
    if pair.replay:
        yield "In a replay, any check that newly fails or trial that diverges is a regression."
    elif pair.tasks:
        yield _sensitivity(pair)


def _sensitivity(pair: Pair) -> str:
    tasks, advice = counted(pair.tasks, "task"), "Add tasks, or repeats in both runs."
    if pair.too_few:
        return f"Too few tasks to detect any drop: with {tasks}, even zeros would pass. {advice}"
    terms = f"{POWER:.0%} power, at p <= {pair.level:.2g}"
    if pair.baseline == 0:
        return "The baseline scored 0, so no drop is possible."
    if pair.detectable_drop is None:
        return f"Too few tasks to name a drop that would be detected ({terms}). {advice}"
    return f"Smallest detectable drop: about {pair.detectable_drop:.3f} ({terms})."


def _lists(pair: Pair) -> Iterator[tuple[str, list[str]]]:
    set_aside = defaultdict(list)
    for task, reason in pair.set_aside.items():
        set_aside[f"Set aside, {reason}"].append(task)
    lists = {
        "Diverged": pair.diverged,
        "Newly failing": [
            f"{one.task}, repeat {one.repeat}: {one.check}{_cause(one.detail)}"
            for one in pair.new_failures
        ],
        "Worse": [_task(one) for one in pair.changes if one.drop > 0],
        "Better": [_task(one) for one in reversed(pair.changes) if one.drop < 0],
        "Same score, other checks": [_task(one) for one in pair.changes if not one.drop],
        **set_aside,
    }
    if broken := [f"{one}{_cause(one.detail)}" for one in pair.broken]:
        yield f"Always passed, and now always failing ({len(broken)})", list(map(_short, broken))
    for title, items in lists.items():
        if items:
            yield f"{title} ({len(items)})", _first(list(map(_short, items)))


def _task(change: TaskChange) -> str:
    parts = [f"{change.name} {score(change.baseline)} -> {score(change.current)}"]
    for word, sign in (("worse", 1), ("better", -1)):
        if checks := [_check(one) for one in change.checks if sign * one.drop > 0]:
            parts.append(f"{word}: {', '.join(checks)}")
    return "; ".join(parts)


def _check(change: Change) -> str:
    return f"{change.name} ({change.baseline:.0%} -> {change.current:.0%})"


def _first(items: Sequence[str]) -> list[str]:
    rest = len(items) - _MOST_LISTED
    more = [f"and {rest} more (agentbench compare --json lists all)"] if rest > 0 else []
    return [*items[:_MOST_LISTED], *more]


def _short(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}..."


def _cause(detail: str) -> str:
    return detail and f" ({plain_assertion(detail)})"
