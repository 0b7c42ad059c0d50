"""Trials as CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from pytest_agentbench.core.text import printable
from pytest_agentbench.report.diagnosis import diagnoses
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import METRICS, in_order

_FIELDS = (
    *("task", "agent", "model", "noise", "repeat", "path", "domain", "status", "reason"),
    *METRICS,
    *("judge_model", "seconds", "cost", "model_calls"),
)
_TOKENS = ("input", "cached", "cache_write", "output", "total")
_DIAGNOSIS = ("category", "labelled_by", "evidence")
_USAGE = ("estimated_calls", "judge_cost", "judge_calls", "judge_estimated_calls")
# Where the list separator is a semicolon or a tab, a spreadsheet starts a cell there too.
_FORMULA = re.compile(r'(^|[;\t\n])(?=(?>(?:[^\S\t\n]|")*)[=+\-@\uff1d\uff0b\uff0d\uff20])')


def as_csv(runs: Sequence[tuple[Path, Sequence[TrialRecord]]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    tokens = (f"{name}_tokens" for name in _TOKENS)
    lists = "capabilities", "failed_checks"
    writer.writerow(["run", *_FIELDS, *tokens, *lists, *_DIAGNOSIS, *_USAGE, "judge_tokens", "arm"])
    for run_dir, records in runs:
        found = diagnoses(run_dir, records)
        for record in in_order(records):
            row = [
                str(run_dir),
                *(getattr(record, name) for name in _FIELDS),
                *(getattr(record.tokens, name) for name in _TOKENS),
                "|".join(record.capabilities),
                "|".join(check.id for check in record.checks if check.status == "failed"),
                *(getattr(found.get(record.path), name, None) for name in _DIAGNOSIS),
                *(getattr(record, name) for name in _USAGE),
                record.judge_tokens.total,
                record.arm,
            ]
            writer.writerow(map(_cell, row))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if value is None or isinstance(value, int | float):
        return value
    return _FORMULA.sub(r"\1'", printable(str(value)))
