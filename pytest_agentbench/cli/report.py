"""Report on one or more runs, as HTML, CSV or Markdown."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import printable
from pytest_agentbench.report.diagnosis import tell_unread_labels
from pytest_agentbench.report.export import as_csv
from pytest_agentbench.report.table import markdown_text
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.results.past import read_records
from pytest_agentbench.results.record import TrialRecord

_PAGE = "report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", type=Path, help="a run directory or a summary.json"
    )
    parser.add_argument("--format", choices=("html", "csv", "markdown"), default="html")
    parser.add_argument(
        "--baseline", metavar="RUN", type=Path, help="show what changed since this run"
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help=f"default: {_PAGE} for HTML, else standard output"
    )


def run(options: argparse.Namespace) -> int:
    runs = _read(options.runs)
    if options.baseline and options.format != "html":
        raise ConfigError("--baseline is for the HTML report. Use `agentbench compare` for text.")
    if options.baseline:
        _read([options.baseline])
    for run_dir, _ in runs:
        tell_unread_labels(run_dir)
    target = options.out or (Path(_PAGE) if options.format == "html" else None)
    if target:
        _require_harmless(target, options.runs, options.format)
        target.parent.mkdir(parents=True, exist_ok=True)
    if target and options.format == "html":
        from pytest_agentbench.authoring.validation.project import project_readers
        from pytest_agentbench.report.page import write_report

        project = find_project(Path.cwd()) or Path.cwd()
        write_report(runs, target, project_readers(), project=project, baseline=options.baseline)
        print(printable(f"Report: {target}"))
        return 0
    text = (as_csv if options.format == "csv" else _as_markdown)(runs)
    if target:
        target.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
    return 0


def _read(paths: Sequence[Path]) -> list[tuple[Path, Sequence[TrialRecord]]]:
    """A summary that is away from its run stands for the folder, so that no files are found."""
    from pytest_agentbench.report.trial_folder import home_of

    runs: dict[Path, tuple[Path, Sequence[TrialRecord]]] = {}
    for path in paths:
        home = home_of(path)
        if not (records := read_records(path)):
            raise ConfigError(f"{path} has no finished trial to report on.")
        runs.setdefault(home.resolve(), (home, records))
    return list(runs.values())


def _require_harmless(target: Path, sources: Sequence[Path], kind: str) -> None:
    real = target.resolve()
    if real.is_dir():
        raise ConfigError(f"{target} is a folder. Give --out a file name.")
    if real.exists() and any(real.samefile(source) for source in sources):
        raise ConfigError(f"{target} is one of the runs to report on. Give --out another name.")
    for folder in filter(is_run, real.parents):
        if kind != "html" or real != folder / _PAGE:
            raise ConfigError(
                f"{target} is in the run {folder}, where only the HTML report {_PAGE} may be "
                "written. Give --out a file outside it."
            )


def _as_markdown(runs: Sequence[tuple[Path, Sequence[TrialRecord]]]) -> str:
    from pytest_agentbench.report.summary import markdown, stored_not_run

    return "\n".join(
        "\n".join(
            [f"## {markdown_text(str(path))}", "", *markdown(records, stored_not_run(path)), ""]
        )
        for path, records in runs
    )
