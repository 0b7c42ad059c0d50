"""The files that sum up a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.report.summary import figures, markdown
from pytest_agentbench.report.table import markdown_text
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.summary import configurations, summarise
from pytest_agentbench.trial.task_search import left_out_lines


def write_summaries(
    run: RunDirectory,
    records: Sequence[TrialRecord],
    not_run: int,
    verdict: Verdict | None,
    left_out: Mapping[str, str],
) -> None:
    summary = summarise(records, not_run)
    for entry, group in zip(summary["configs"], configurations(records), strict=True):
        entry |= figures(group)
    gate = verdict.to_json() if verdict else None
    summary["rankings"] = [asdict(one) for one in rankings(configurations(records))]
    run.save_summary({**summary, "gate": gate, "tasks_left_out": dict(left_out)})
    lines = [
        "### agentbench",
        "",
        *(verdict.markdown() if verdict else ()),
        *markdown(records, not_run),
        *(f"- {markdown_text(line)}" for line in left_out_lines(left_out) if not verdict),
    ]
    write_atomically(run.path / "summary.md", "\n".join([*lines, ""]).encode())
