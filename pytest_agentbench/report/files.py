"""The files that sum up a run."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.report.summary import figures, markdown
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.summary import configurations, summarise


def write_summaries(
    run: RunDirectory, records: Sequence[TrialRecord], not_run: int, verdict: Verdict | None
) -> None:
    summary = summarise(records, not_run)
    for entry, group in zip(summary["configs"], configurations(records), strict=True):
        entry |= figures(group)
    run.save_summary({**summary, "gate": verdict.to_json() if verdict else None})
    lines = [
        "### agentbench",
        "",
        *(verdict.markdown() if verdict else ()),
        *markdown(records, not_run),
    ]
    write_atomically(run.path / "summary.md", "\n".join([*lines, ""]).encode())
