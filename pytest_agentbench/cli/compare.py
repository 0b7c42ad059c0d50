"""Compare a run with a baseline. Exits 1 on a regression, and 4 if they cannot be compared."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.report.comparison import lines, markdown
from pytest_agentbench.results.comparison import compare
from pytest_agentbench.results.past import read_records


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="a run directory, or its summary.json")
    parser.add_argument("current", type=Path, help="the same, for the run in question")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print it as JSON, with every task")


def run(options: argparse.Namespace) -> int:
    baseline, current = read_records(options.baseline), read_records(options.current)
    comparison = compare(baseline, current, across_labels=True)
    if options.json:
        print(json.dumps(comparison.to_json(), indent=2))
    elif options.markdown:
        print(*markdown(comparison), sep="\n")
    elif comparison.pairs:
        print(*lines(comparison), sep="\n")
    if comparison.problem:
        raise ConfigError(comparison.problem)
    return int(comparison.regressed)
