"""The paper's table 4 and each trial's diagnosis, for the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.report.diagnosis import CATEGORIES, Diagnosis
from pytest_agentbench.report.table import Table
from pytest_agentbench.results.summary import Configuration

_UNDECIDED = "Undecided"


def describe_failures(config: Configuration, found: Mapping[str, Diagnosis]) -> Iterator[str]:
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
