"""Join the shards of a run into one run, with one report and one gate."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.core.config import config_here
from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.discovery import MANIFEST
from pytest_agentbench.results.merging import Shards
from pytest_agentbench.results.past import tell
from pytest_agentbench.results.run import SUMMARY, RunDirectory
from pytest_agentbench.results.shards import GateOptions
from pytest_agentbench.results.summary import configurations

if TYPE_CHECKING:
    from pytest_agentbench.report.merged import Merged


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, "default: as the shards were run"
    add("shards", metavar="SHARD", nargs="+", type=Path, help="each shard's run directory")
    add("--out", metavar="DIR", type=Path, help="default: a new one under .agentbench/runs")
    add("--baseline", metavar="RUN", help=f"as --bench-baseline; {default}")
    add("--fail-under", metavar="X", type=float, help=f"as --bench-fail-under; {default}")
    add("--strict", action="store_true", help=f"as --bench-gate=strict; {default}")
    add("--junitxml", metavar="FILE", type=Path, help="write a case for each trial and the gate")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.report.junit import as_junit
    from pytest_agentbench.report.merged import merge

    project, shards, out = config_here(), Shards(options.shards), options.out
    if out and any((out / name).exists() for name in ("trials", MANIFEST, SUMMARY)):
        raise ConfigError(f"{out} already holds a run. Choose another with --out.")
    target = RunDirectory.choose(out and Path(os.path.abspath(out)), project.root)
    merged = merge(shards, _gate_options(options, shards), project, target)
    if options.junitxml:
        write_atomically(
            options.junitxml, as_junit(shards.records, merged.outcomes, merged.verdict)
        )
    if shards.records:
        _write_report(shards, target.path, project.root)
    print(printable("\n".join(_lines(shards, merged, out or target.path))))
    return int(merged.has_failed)


def _gate_options(options: argparse.Namespace, shards: Shards) -> GateOptions:
    gate = next((one.file.gate for one in shards.runs if one.file), GateOptions())
    if options.baseline is not None:
        gate = replace(gate, baseline=os.path.abspath(os.path.expanduser(options.baseline)))
    if options.fail_under is not None:
        if not 0 <= options.fail_under <= 1:
            raise ConfigError("--fail-under is a score from 0 to 1, such as 0.8.")
        gate = replace(gate, fail_under=options.fail_under)
    if options.strict and gate.baseline is None:
        raise ConfigError("--strict says how to compare with a baseline. Add --baseline.")
    return replace(gate, is_strict=gate.is_strict or options.strict)


def _write_report(shards: Shards, run: Path, project: Path) -> None:
    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.report.page import write_report

    try:
        page = run / "report.html"
        write_report([(run, shards.records)], page, project_readers(), project=project)
    except Exception as error:  # The scores and the exit status do not depend on the page.
        tell(f"report.html was not written: {describe(error)}")


def _lines(shards: Shards, merged: Merged, run: Path) -> list[str]:
    from pytest_agentbench.report.summary import caveats, tables

    lines, groups = [], configurations(shards.records)
    for title, table in tables(groups) if groups else ():
        lines += [title, *table.plain(), ""]
    lines += caveats(groups, shards.not_run)
    lines += [
        f"{tag.upper()} {path}: {why}"
        for path, (tag, why) in merged.outcomes.items()
        if tag != "skipped"
    ]
    counts = f"{counted(len(shards.records), 'trial')} of {counted(len(shards.runs), 'shard')}"
    lines.append(f"run: {run}, with {counts}")
    return [*lines, *merged.verdict.lines(), merged.verdict.headline] if merged.verdict else lines
