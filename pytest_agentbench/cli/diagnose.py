"""Say why each incomplete trial of a run failed, and rewrite its report.html."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from pytest_agentbench.core.config import config_here
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.models.spec import resolve_model
from pytest_agentbench.report.diagnosis import diagnoses
from pytest_agentbench.report.diagnosis_model import label_undecided
from pytest_agentbench.report.diagnosis_text import describe_failures
from pytest_agentbench.results.past import PastRun
from pytest_agentbench.results.summary import configurations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", type=Path, help="a run directory")
    parser.add_argument("--model", help="have this model label the trials that no rule decides")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.report.page import write_report

    run_dir, failures = options.folder, {}
    past = PastRun.open(run_dir)
    past.tell_damage()
    records = list(past.records)
    if not records:
        raise ConfigError(f"{run_dir} has no finished trial. Finish it with --bench-resume.")
    if options.model is not None:
        config = config_here()
        failures = label_undecided(run_dir, records, resolve_model(options.model, config))
    found = diagnoses(run_dir, records)
    for configuration in configurations(records):
        print(*describe_failures(configuration, found), "", sep="\n")
    for path, cause in failures.items():
        print(printable(f"agentbench: {path} stays undecided: {cause}"), file=sys.stderr)
    undecided = sum(one.category is None for one in found.values())
    if undecided and options.model is None:
        print(f"No rule decides {counted(undecided, 'trial')}. --model NAME asks a model.")
    write_report([(run_dir, records)], run_dir / "report.html", project_readers())
    print(printable(f"Report: {run_dir / 'report.html'}"))
    return 1 if failures else 0
