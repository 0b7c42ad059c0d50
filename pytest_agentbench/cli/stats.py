"""Count a suite's capabilities, scenarios, domains, checks, rubrics and reviews."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import printable

_TOTALS = ("tasks", "capability_flags", "checks", "rubrics", "criteria", "unreviewed_drafts")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a task, or a folder of tasks"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.stats import UNITS, suite_stats
    from pytest_agentbench.authoring.validation.project import project_tasks
    from pytest_agentbench.report.table import Table

    if not (tasks := project_tasks(options.paths)):
        where = ", ".join(map(str, options.paths))
        raise ConfigError(f"There is no task in {where}. Name a task, or a folder of tasks.")
    stats = suite_stats(tasks)
    totals = {name: stats.totals[name] for name in _TOTALS}
    if options.json:
        tallies = {name: stats.ranked(name) for name in UNITS}
        data = {"format": 1, "totals": totals, **tallies, "broken": stats.broken}
        print(json.dumps(data, indent=2))
    elif totals["tasks"]:
        rows = [("Totals", "count", "per task")]
        for name, count in totals.items():
            rows.append((name.replace("_", " "), f"{count:,}", f"{count / totals['tasks']:.2f}"))
        print(*Table(rows).plain(), sep="\n")
        for name, unit in UNITS.items():
            rows = [
                (label, f"{count:,}", f"{count / totals[unit]:.1%}")
                for label, count in stats.ranked(name).items()
            ]
            if rows:
                header = (name.replace("_", " ").capitalize(), unit, "share")
                print("", *Table([header, *rows]).plain(), sep="\n")
    for path, why in stats.broken.items():
        print(printable(f"Left out {path}, which is broken: {why}"), file=sys.stderr)
    return 1 if stats.broken else 0
