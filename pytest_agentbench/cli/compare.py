"""Compare a run with a baseline, or one run's configurations. Exits 1 on a regression."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import printable
from pytest_agentbench.report import ranking
from pytest_agentbench.report.comparison import lines, markdown
from pytest_agentbench.report.table import markdown_text
from pytest_agentbench.results.comparison import compare
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import FORMAT, TrialRecord
from pytest_agentbench.results.summary import configurations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="a run directory, or its summary.json")
    parser.add_argument(
        "current", type=Path, nargs="?", help="the run in question. Without it, rank the first"
    )
    parser.add_argument("--strict", action="store_true", help="fail as --bench-gate=strict does")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print it as JSON, with every task")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.report.gate import broken_text, required_details, required_text
    from pytest_agentbench.trial.recognition import read_for_comparing

    project = find_project(Path.cwd()) or Path.cwd()
    baseline = read_for_comparing(options.baseline, project)
    if options.current is None:
        return _rank(baseline, options)
    current = read_for_comparing(options.current, project)
    comparison = compare(baseline, current, across_labels=True)
    failures = required_text(current)
    if options.strict and comparison.broken:
        failures.append(broken_text(comparison))
    remarks = [*required_details(current), *(f"Failed: {one}." for one in failures)]
    if options.json:
        print(json.dumps({**comparison.to_json(), "failures": failures}, indent=2))
    elif options.markdown:
        print(*markdown(comparison), *(f"\n{markdown_text(one)}" for one in remarks), sep="\n")
    elif comparison.pairs:
        print(*lines(comparison), *map(printable, remarks), sep="\n")
    if comparison.problem:
        raise ConfigError(comparison.problem)
    return int(comparison.regressed or bool(failures))


def _rank(records: Sequence[TrialRecord], options: argparse.Namespace) -> int:
    if options.strict:
        raise ConfigError("--strict compares with a baseline. Name two runs.")
    if not (found := rankings(configurations(records))):
        raise ConfigError(
            f"{options.baseline} has no two configurations with a score for the same task. Run "
            "several, as in --agent=A,B, or name a second run to compare with this one."
        )
    if options.json:
        print(json.dumps({"format": FORMAT, "rankings": list(map(asdict, found))}, indent=2))
    else:
        print(*(ranking.markdown if options.markdown else ranking.lines)(found)[:-1], sep="\n")
    return 0
