"""Say why each incomplete trial of a run failed, and rewrite its report.html."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_agentbench.core.config import config_here
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.models.spec import resolve_model
from pytest_agentbench.report.diagnosis import CATEGORIES, Diagnosis, diagnoses, tell_unread_labels
from pytest_agentbench.report.diagnosis_model import label_undecided
from pytest_agentbench.report.table import Table
from pytest_agentbench.results.past import PastRun, tell
from pytest_agentbench.results.summary import Configuration, configurations

_UNDECIDED = "Undecided"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", type=Path, help="a run directory")
    parser.add_argument("--model", help="have this model label the trials that no rule decides")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.report.page import write_report

    run_dir, failures = options.folder, {}
    past = PastRun.open(run_dir)
    past.tell_damage()
    tell_unread_labels(run_dir)
    records = list(past.records)
    if not records:
        raise ConfigError(f"{run_dir} has no finished trial. Finish it with --bench-resume.")
    if options.model is not None:
        failures = label_undecided(run_dir, records, resolve_model(options.model, config_here()))
    found = diagnoses(run_dir, records)
    for configuration in configurations(records):
        print(*_describe_failures(configuration, found), "", sep="\n")
    for path, cause in failures.items():
        tell(f"{path} stays undecided: {cause}")
    undecided = sum(one.category is None for one in found.values())
    if undecided and options.model is None:
        print(f"No rule decides {counted(undecided, 'trial')}. --model NAME asks a model.")
    write_report([(run_dir, records)], run_dir / "report.html", project_readers())
    print(printable(f"Report: {run_dir / 'report.html'}"))
    return 1 if failures else 0


def _describe_failures(config: Configuration, found: Mapping[str, Diagnosis]) -> Iterator[str]:
    trials = {record.path: found[record.path] for record in config.records if record.path in found}
    name = " / ".join(filter(None, (config.agent, config.model, config.noise)))
    errors = f", {counted(config.errors, 'error')} left out" if config.errors else ""
    scored = counted(len(config.records) - config.errors, "trial")
    yield _line(f"{name}: {len(trials):,} of {scored} incomplete{errors}")
    if not trials:
        return
    counts = Counter(one.category for one in trials.values())
    by_model = Counter(one.category for one in trials.values() if _model(one))
    rows = [
        (title, str(counts[key]), f"{counts[key] / len(trials):.0%}", str(by_model[key]))
        for key, title in (*CATEGORIES.items(), (None, _UNDECIDED))
    ]
    yield from Table([("Failure category", "Trials", "Share", "Model-labelled"), *rows]).plain()
    yield ""
    for path, one in trials.items():
        source = f" (model-labelled by {_model(one)})" if _model(one) else " (rule)"
        yield _line(f"{path}: {CATEGORIES[one.category] + source if one.category else _UNDECIDED}")
        yield f"  {_line(one.evidence)}"


def _model(diagnosis: Diagnosis) -> str:
    return diagnosis.labelled_by.partition("model:")[2]


def _line(text: str) -> str:
    return " ".join(printable(text).split())
