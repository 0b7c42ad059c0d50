"""Compare a run with a baseline. Exits 1 on a regression, and 4 if they cannot be compared."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.report.comparison import lines, markdown
from pytest_agentbench.results.comparison import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="a run directory, or its summary.json")
    parser.add_argument("current", type=Path, help="the same, for the run in question")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print it as JSON, with every task")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.trial.recognition import read_for_comparing

    project = find_project(Path.cwd()) or Path.cwd()
    baseline = read_for_comparing(options.baseline, project)
    current = read_for_comparing(options.current, project)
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
