"""Running each trial's item, in an xdist worker or, without workers, in the controller.

The trial runs at the end of its item's set-up, so that a failure of ours is an error to pytest.
``run_trial`` in trial/runner.py does the work. The item's call only asserts the checks, and the
record reaches the controller on pytest's report.
"""

from __future__ import annotations

import json
import textwrap
import warnings
from collections.abc import Generator
from dataclasses import asdict, replace
from typing import Any

import pytest

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat, overrides
from pytest_agentbench.plugin.collection import TaskFile, TaskWarning, new_trial
from pytest_agentbench.plugin.fixtures import plan_of
from pytest_agentbench.plugin.options import has_gate
from pytest_agentbench.plugin.state import VARIANT, is_trial, rerun_from
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.rewards import shown
from pytest_agentbench.tasks.links import link_warnings
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.grading import regrade
from pytest_agentbench.trial.judge_queue import JudgeInput
from pytest_agentbench.trial.plan import TrialName
from pytest_agentbench.trial.run_store import RunStore
from pytest_agentbench.trial.runner import run_trial
from pytest_agentbench.trial.settings import Variant

# What we add to the report of a trial's set-up. Each is text, so that xdist can send it.
RECORD, JUDGE_INPUT, HALTED = "agentbench_record", "agentbench_judge_input", "agentbench_halted"

_RECORD = pytest.StashKey[TrialRecord]()
_HALTED = pytest.StashKey[str]()


class TrialHooks:
    """pytest's hooks, in the order in which it calls them for a trial."""

    def __init__(self, store: RunStore) -> None:
        self._store = store
        self._bench = store.bench

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        """Make one item for each agent, model, noise level and repeat."""
        file = metafunc.definition.parent
        variants = file.variants if isinstance(file, TaskFile) else self._bench.variants
        has_names = len(self._bench.variants) > 1 or any(variants)
        if has_names and "bench_variant" in metafunc.fixturenames:
            metafunc.parametrize(
                "bench_variant", list(variants.values()), indirect=True, ids=list(variants)
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        if arm := self._bench.settings.only_arm:
            others = [one for one in items if is_trial(one) and one.stash[VARIANT].arm != arm]
            config.hook.pytest_deselected(items=others)
            items[:] = [one for one in items if one not in others]

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_setup")
    def pytest_halt_before_spending(self, item: pytest.Item) -> Generator[None]:
        """Skip the trial, before its fixtures, once the run is out of money or disk space."""
        if _is_new(item) and (why := self._store.why_halt()):
            item.stash[_HALTED] = why
            item.add_marker(pytest.mark.skip(why))
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Run the trial, now that pytest has set up its fixtures."""
        if not is_trial(item) or item.config.getoption("setuponly", False):
            return
        given = compat.fixture_values(item)
        task = given["bench_task"]
        _warn_about(task, item)
        if _is_new(item):
            record = run_trial(plan_of(given["request"], task, self._name(item)), self._store)
        else:
            record = self._saved_record(task, item.stash[VARIANT])
        item.stash[_RECORD] = record
        if record.status == "error":
            raise BenchError(record.reason)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        """Fail the item unless every check passed."""
        record = pyfuncitem.stash.get(_RECORD, None)
        if record and (not record.complete or record.status == "diverged"):
            pytest.fail(printable(_failure_text(record)), pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Function, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Add what we know to the report of the set-up, the call or the teardown."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, BenchError) and report.failed:
            report.longrepr = printable(str(error))
        if call.when == "setup" and is_trial(item):
            self._report_setup(item, report, error)
        if not (record := item.stash.get(_RECORD, None)):
            return report
        if report.failed:
            folder, again = self._store.final_path / record.path, self._rerun(item, record)
            report.sections.append(("trial", printable(f"{folder}\nTo run it again: {again}")))
        checks_failed = call.when == "call" and isinstance(error, pytest.fail.Exception)
        if checks_failed and has_gate(item.config.option) and record.status != "diverged":
            compat.mark_xfailed(report, str(error))  # The gate decides whether the run fails.
        if call.when == "teardown":
            del item.stash[_RECORD]
        return report

    def _rerun(self, item: pytest.Item, record: TrialRecord) -> str:
        # The record is named for an overriding fixture's agent, which --agent may not know.
        asked = replace(record, **asdict(item.stash[VARIANT]))
        return rerun_from(item.config, self._bench, asked, item.path.parent)

    def _report_setup(
        self, item: pytest.Function, report: pytest.TestReport, error: BaseException | None
    ) -> None:
        if error and (advice := overrides.advice(item)):
            _add_advice(report, advice)
        if _HALTED in item.stash:
            setattr(report, HALTED, printable(item.stash[_HALTED]))
        if _RECORD not in item.stash and error and report.failed:
            item.stash[_RECORD] = self._error_record(item, describe(error))
        if record := item.stash.get(_RECORD, None):
            setattr(report, RECORD, json.dumps(record.to_json()))
            task = compat.fixture_values(item).get("bench_task")
            if task and task.rubrics and record.status != "error" and record.judge is None:
                folder = self._bench.config.relative(task.path)
                setattr(report, JUDGE_INPUT, replace(JudgeInput.of(task), task_dir=folder).dumps())

    def _saved_record(self, task: Task, variant: Variant) -> TrialRecord:
        """A resumed trial's record as it is, or a new one from grading the saved files."""
        history, store, run_dir = self._bench.history, self._store, self._store.run.path
        if kept := history.kept.get((task.name, variant)):
            source, old = run_dir, store.recall(task, run_dir, kept.path)
            if old.status != "error":
                return old
        else:
            assert history.regraded
            source = history.regraded.path
            old = store.recall(task, source, history.to_regrade[task.name, variant].path)
        return store.save(regrade(self._bench, task, old, source, run_dir), task)

    def _error_record(self, item: pytest.Item, reason: str) -> TrialRecord:
        """The record of a trial that raised. It never replaces that of a finished one."""
        record = self._name(item).error_record(reason)
        is_kept = (record.task, Variant.of(record)) in self._bench.history.kept
        return record if is_kept else self._store.save(record, None)

    def _name(self, item: pytest.Item) -> TrialName:
        """Where a fixture was overridden, a trial is named for what really ran."""
        variant = item.stash[VARIANT]
        name = TrialName.of(item.path.parent.name, variant, item.name)
        given: Any = compat.fixture_values(item)
        agent, noise = given.get("agent"), given.get("noise")
        is_ours = overrides.is_our_kind
        if is_ours("agent", agent) and agent.name != self._bench.agents[variant.agent].name:
            name = replace(name, agent=agent.name)
        return replace(name, noise=noise.level) if is_ours("noise", noise) else name


def _is_new(item: pytest.Item) -> bool:
    return getattr(item, "function", None) is new_trial


def _warn_about(task: Task, item: pytest.Item) -> None:
    for text in (*task.warnings, *(link_warnings(task) if _is_new(item) else ())):
        warnings.warn_explicit(TaskWarning(printable(text)), None, printable(str(item.path)), 1)


def _failure_text(record: TrialRecord) -> str:
    failed = [check for check in record.checks if check.status == "failed"]
    total = sum(check.status != "skipped" for check in record.checks)
    names = ", ".join(check.id for check in failed)
    lines = [f"{len(failed)} of {total} checks failed: {names}"] if failed else []
    if record.rewards:
        lines.append(f"the verifier gave: {shown(record.rewards)}")
    if record.status != "finished":
        lines.append(f"{record.status}: {record.reason}")
    lines += [f"  {check.id}: {check.detail}".replace("\n", "\n      ") for check in failed]
    if record.last_faults:
        lines += ["faults that struck just before:", *(f"  {one}" for one in record.last_faults)]
    if record.log_tail:
        lines += ["the end of its log:", textwrap.indent(record.log_tail, "  | ", lambda _: True)]
    return "\n".join([*lines, *(f"note: {note}" for note in record.notes)])


def _add_advice(report: pytest.TestReport, advice: str) -> None:
    if isinstance(report.longrepr, tuple):  # A skip, of which only the reason is shown.
        file, line, reason = report.longrepr
        report.longrepr = file, line, f"{reason}. {advice}"
    else:
        report.sections.append(("agentbench", advice))
