"""What a run prints."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import pytest

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.plugin import compat
from pytest_agentbench.report import ranking
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.report.summary import caveats, tables, trial_table
from pytest_agentbench.report.table import Table
from pytest_agentbench.results.live import LiveTrial
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import configurations
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.forecast import Likely
from pytest_agentbench.trial.settings import Settings

_MOST_TRIAL_ROWS = 40
_MOST_RERUNS = 10


def header(bench: Bench) -> str:
    settings = bench.settings
    parts = {
        "agent": ",".join(settings.agents),
        "model": ",".join(settings.models),
        "replay of": settings.replay,
        "replay mode": settings.replay_mode != "order" and settings.replay_mode,
        "regrade of": settings.regrade,
        "judge": bench.judge_model.label if bench.judge_model else "none",
        "user": bench.user_label,
        "sandbox": bench.backend_name,
    }
    return "agentbench: " + ", ".join(f"{name} {value}" for name, value in parts.items() if value)


def progress_line(
    records: Collection[TrialRecord],
    left: int,
    seconds_left: float | None,
    running: Sequence[LiveTrial],
) -> str:
    parts = [f"{len(records):,} of {counted(len(records) + left, 'trial')} done"]
    for metric in ("partial", "final"):
        values = [value for one in records if (value := getattr(one, metric)) is not None]
        if values:
            parts.append(f"{metric} {fmean(values):.3f} over {len(values):,}")
    if errors := sum(record.status == "error" for record in records):
        parts.append(counted(errors, "error"))
    costs = [*(one.cost for one in records), *(one.usage["cost"] for one in running)]
    if cost := sum(filter(None, costs)):
        parts.append(f"{'~' * any(one.estimated_calls for one in records)}${cost:.2f}")
    if cost := sum(record.judge_cost or 0 for record in records):
        parts.append(f"judge {'~' * any(one.judge_estimated_calls for one in records)}${cost:.2f}")
    if cost := sum(record.user.cost or 0 for record in records if record.user):
        parts.append(f"user ${cost:.2f}")
    return ", ".join(
        parts if seconds_left is None else [*parts, f"about {duration(seconds_left)} left"]
    )


def forecast_line(likely: Likely, settings: Settings) -> str:
    parts = [duration(likely.seconds)]
    if likely.tokens:
        parts.append(f"{float(f'{likely.tokens:.2g}'):,.0f} tokens")
        parts.append("an unknown cost" if likely.cost is None else f"${likely.cost:,.2f}")
    line = f"by earlier runs, {counted(likely.trials, 'trial')} will take about {', '.join(parts)}"
    if settings.in_rounds and not settings.last_round:
        line += f" if all {settings.repeats} rounds are needed"
    if likely.unmeasured:
        line += f"; {likely.unmeasured:,} never ran before, and count as the mean of the rest"
    return line + "; this judge is new, and is not counted" * likely.lacks_judge


def duration(seconds: float) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return f"{f'{hours} h ' if hours else ''}{minutes} min"


def write_summary(
    terminal: pytest.TerminalReporter, records: Sequence[TrialRecord], not_run: int, run: Path
) -> None:
    terminal.section("agentbench")
    groups = configurations(records)
    if len(records) <= _MOST_TRIAL_ROWS or terminal.verbosity > 0:
        for group in groups:
            _write_table(terminal, trial_table(group))
    for title, table in tables(groups):
        terminal.write_line(title)
        _write_table(terminal, table)
    for line in ranking.lines(rankings(groups)):
        terminal.write_line(line)
    for line in caveats(groups, not_run):
        terminal.write_line(printable(line), yellow=True)
    here = terminal.config.invocation_params.dir
    run = run.relative_to(here) if run.is_relative_to(here) else run
    terminal.write_line(printable(f"run: {run} (open report.html)"))


def write_gate(terminal: pytest.TerminalReporter, verdict: Verdict, reruns: Sequence[str]) -> None:
    terminal.section("agentbench gate")
    for line in verdict.lines():
        terminal.write_line(printable(line))
    if (failed := bool(verdict.failures)) and reruns:
        terminal.write_line("To run a failed trial again, the worst first:")
        for command in reruns if terminal.verbosity > 0 else reruns[:_MOST_RERUNS]:
            terminal.write_line(printable(f"  {command}"))
    terminal.write_line(printable(verdict.headline), bold=True, red=failed, green=not failed)


def fail_late(config: pytest.Config, shortfalls: Mapping[str, str]) -> None:
    """Fail the items that were reported before their scores were known."""
    reports = {}
    for nodeid, why in shortfalls.items():
        file, _, name = nodeid.partition("::")
        reports[nodeid] = pytest.TestReport(nodeid, (file, 0, name), {}, "failed", why, "call")
        compat.add_last_failed(config, reports[nodeid])
    if not (terminal := config.pluginmanager.get_plugin("terminalreporter")):
        return
    failed = {one.nodeid: one for one in terminal.stats.get("failed", ())}
    for nodeid, report in reports.items():
        if nodeid in failed:
            failed[nodeid].sections.insert(0, ("pass mark", shortfalls[nodeid]))
        else:
            compat.count(terminal, "failed", report)
    for outcome in ("passed", "xfailed"):
        compat.uncount(terminal, outcome, set(shortfalls))


def correct_last_line(
    terminal: pytest.TerminalReporter, records: Mapping[str, TrialRecord], verdict: Verdict | None
) -> None:
    """pytest counted each trial before it was judged, and before the gate decided."""
    unjudged = {nodeid: record for nodeid, record in records.items() if record.judge_failed}
    for outcome in ("passed", "xfailed"):
        compat.uncount(terminal, outcome, set(unjudged))
    for nodeid, record in unjudged.items():
        why = printable(record.judge_note or "the judge failed")
        report = pytest.TestReport(nodeid, (nodeid, 0, nodeid), {}, "failed", why, "teardown")
        compat.count(terminal, "error", report)
    if verdict and verdict.failures:
        gate = pytest.TestReport("gate", ("gate", 0, "gate"), {}, "failed", None, "call")
        compat.count(terminal, "gate failed", gate)


def _write_table(terminal: pytest.TerminalReporter, table: Table) -> None:
    for number, line in enumerate([*table.plain(), ""]):
        terminal.write_line(line, bold=number == 0)
