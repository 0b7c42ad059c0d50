"""Compare a run with a baseline, or one run's configurations. Exits 1 on a regression."""

from __future__ import annotations

import argparse
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.text import first_few, printable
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
    parser.add_argument("--task", metavar="NAME", help="show its worst trial beside the baseline's")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print it as JSON, with every task")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.report.gate import broken_text, required_details, required_text
    from pytest_agentbench.trial.recognition import read_for_comparing

    project = find_project(Path.cwd()) or Path.cwd()
    baseline = read_for_comparing(options.baseline, project)
    if options.task is not None and (not options.current or options.json or options.strict):
        raise ConfigError("--task shows a trial of each of two runs, without --json or --strict.")
    if options.current is None:
        return _rank(baseline, options)
    current = read_for_comparing(options.current, project)
    if options.task is not None:
        return _show_task(baseline, current, options, project)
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


def _show_task(
    baseline: Sequence[TrialRecord],
    current: Sequence[TrialRecord],
    options: argparse.Namespace,
    project: Path,
) -> int:
    from pytest_agentbench.artifacts.document_cache import DocumentCache
    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.report.trial_diff import counterparts, diff_trials, score_of
    from pytest_agentbench.report.trial_diff_text import diff_lines
    from pytest_agentbench.report.trial_folder import Seeds, TrialFolder, folder_of, home_of

    pairs = list(counterparts(baseline, current))
    if not (own := [one for one in pairs if one[1].task == options.task]):
        known = sorted({new.task for _, new in pairs})
        hint = did_you_mean(options.task, known) or f" They share {first_few(known) or 'none'}."
        raise ConfigError(f"the two runs have no scored trial of {options.task!r} to pair.{hint}")
    old, new = min(own, key=lambda one: score_of(one[1], one[0]) - score_of(*one))
    seeds, text = Seeds(project), []
    sides = []
    for name, run, one in (("baseline", options.baseline, old), ("this run", options.current, new)):
        sides.append(TrialFolder(one, folder_of(home_of(run).resolve(), one.path), seeds))
        score = score_of(one, new if one is old else old)
        text.append(printable(f"{name}: {score:.4f}, {home_of(run) / one.path}"))
    diff = diff_trials(sides[0], sides[1], DocumentCache(project_readers()))
    text += diff_lines(diff, shutil.get_terminal_size((120, 40)).columns)
    print(
        *(f"    {line}".replace("\n", " ") if options.markdown else line for line in text), sep="\n"
    )
    return int(score_of(new, old) < score_of(old, new))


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
