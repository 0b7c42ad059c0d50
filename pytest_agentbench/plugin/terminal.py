"""What a run prints."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import METRICS, Configuration, configurations
from pytest_agentbench.trial.bench import Bench

_MOST_TRIAL_ROWS = 40
_MOST_NOTES = 8


def header(bench: Bench) -> str:
    settings = bench.settings
    parts = {
        "agent": ",".join(settings.agents),
        "model": ",".join(settings.models),
        "replay of": settings.replay,
        "regrade of": settings.regrade,
        "judge": bench.judge_model.label if bench.judge_model else "none",
        "sandbox": bench.backend_name,
    }
    return "agentbench: " + ", ".join(f"{name} {value}" for name, value in parts.items() if value)


def write_summary(
    terminal: pytest.TerminalReporter, records: Sequence[TrialRecord], not_run: int, run: Path
) -> None:
    terminal.section("agentbench")
    groups = configurations(records)
    if len(records) <= _MOST_TRIAL_ROWS or terminal.verbosity > 0:
        for group in groups:
            _write_table(terminal, _trial_rows(group), text_columns=2)
    _write_table(terminal, _configuration_rows(groups), text_columns=3)
    for line in _caveats(groups, not_run):
        terminal.write_line(printable(line), yellow=True)
    here = terminal.config.invocation_params.dir
    terminal.write_line(f"run: {run.relative_to(here) if run.is_relative_to(here) else run}")


def _label(group: Configuration) -> str:
    noise = f"{group.noise} noise" if group.noise != "normal" else None
    return ", ".join(filter(None, (group.agent, group.model, noise)))


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _trial_rows(group: Configuration) -> Iterator[list[str]]:
    priced = any(record.cost is not None for record in group.records)
    yield [
        f"task ({_label(group)})",
        "status",
        "partial",
        "judge",
        "final",
        "seconds",
        "tokens",
        *["cost"] * priced,
    ]
    repeated = any(record.repeat > 1 for record in group.records)
    for record in group.records:
        yield [
            f"{record.task} #{record.repeat}" if repeated else record.task,
            record.status,
            *map(_score, (record.partial, record.judge, record.final)),
            "-" if record.seconds is None else f"{record.seconds:.1f}",
            f"{record.tokens.total:,}",
            *["-" if record.cost is None else f"${record.cost:.4f}"] * priced,
        ]


def _configuration_rows(groups: Sequence[Configuration]) -> Iterator[list[str]]:
    yield ["agent", "model", "noise", "trials", "errors", *METRICS]
    for group in groups:
        means = [_score(group.mean(metric).value) for metric in METRICS]
        if group.not_judged:
            means[-2:] = ["not judged"] * 2
        counts = str(len(group.records)), str(group.errors)
        yield [group.agent, group.model or "-", group.noise, *counts, *means]


def _caveats(groups: Sequence[Configuration], not_run: int) -> Iterator[str]:
    records = [record for group in groups for record in group.records]
    if not_run:
        yield f"The run stopped early: {counted(not_run, 'trial')} did not run."
    for group in groups:
        for metric in METRICS:
            if (mean := group.mean(metric)).bounds:
                yield (
                    f"{_label(group)}: {metric} is a mean over {mean.scored} of "
                    f"{len(group.records)} trials; over all it lies between "
                    f"{mean.bounds[0]:.4f} and {mean.bounds[1]:.4f}."
                )
    if any(group.not_judged for group in groups):
        yield "Not judged: name a judge with --bench-judge=MODEL for judge and final scores."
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


def _write_table(
    terminal: pytest.TerminalReporter, rows: Iterator[list[str]], text_columns: int
) -> None:
    table = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        padded = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - _width(cell))
            padded.append(cell + gap if column < text_columns else gap + cell)
        terminal.write_line("  ".join(padded), bold=number == 0)
    terminal.write_line("")


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
