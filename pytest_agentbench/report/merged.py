"""Making one run of its shards, and judging it as pytest would have."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pytest_agentbench.core.config import Config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.report.files import write_summaries
from pytest_agentbench.report.gate import Gate, Verdict
from pytest_agentbench.report.junit import Outcome
from pytest_agentbench.report.pass_mark import shortfall
from pytest_agentbench.results.merging import Shards
from pytest_agentbench.results.past import tell
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.shards import GateOptions
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.recognition import read_for_comparing
from pytest_agentbench.trial.settings import Settings


@dataclass(frozen=True)
class Merged:
    """``outcomes`` has each trial that did not pass, by its path."""

    verdict: Verdict | None
    outcomes: Mapping[str, Outcome]

    @property
    def has_failed(self) -> bool:
        has_failed_trials = any(tag != "skipped" for tag, _ in self.outcomes.values())
        return has_failed_trials or bool(self.verdict and self.verdict.failures)


def merge(shards: Shards, options: GateOptions, project: Config, run: RunDirectory) -> Merged:
    records, verdict = shards.records, None
    is_gated = options.baseline is not None or options.fail_under is not None
    if is_gated or shards.failures or not records:
        verdict = _gate(shards, options, project, run).decide(
            records, shards.not_run, shards.left_out
        )
        verdict = replace(verdict, failures=[*shards.failures, *verdict.failures])
    shards.copy_into(run)
    write_summaries(run, records, shards.not_run, verdict, shards.left_out)
    outcomes = {one.path: _outcome(one, options.pass_at, is_gated) for one in records}
    return Merged(verdict, {path: outcome for path, outcome in outcomes.items() if outcome})


def _gate(shards: Shards, options: GateOptions, project: Config, run: RunDirectory) -> Gate:
    # To decide, a gate asks its bench only whether the run was a replay.
    stored = shards.runs[0].manifest["settings"]
    settings = Settings(replay=stored["replay"], replay_mode=stored["replay_mode"])
    bench = Bench(settings, project, Registry({}, {}, {}, {}), tell, History())
    if options.baseline is None:
        return Gate(bench, None, options.fail_under)
    if not (path := project.root / options.baseline).exists():
        raise ConfigError(
            f"there is no baseline {path}. Merge in a checkout of the project, or name the "
            "baseline with --baseline."
        )
    baseline, place = read_for_comparing(path, project.root), os.path.relpath(path, run.path)
    return Gate(bench, baseline, options.fail_under, options.is_strict, place)


def _outcome(record: TrialRecord, pass_at: float | None, is_gated: bool) -> Outcome | None:
    if record.status == "error":
        return "error", record.reason or "it could not be scored"
    if record.judge_failed:
        return "error", record.judge_note or "the judge failed"
    if record.status == "diverged":
        return "failure", f"diverged: {record.reason}"
    if why := shortfall(record, pass_at):
        return "failure", why
    if record.complete:
        return None
    failed = ", ".join(check.id for check in record.checks if check.status == "failed")
    return (
        "skipped" if is_gated else "failure",
        f"checks failed: {failed}" if failed else "incomplete",
    )
