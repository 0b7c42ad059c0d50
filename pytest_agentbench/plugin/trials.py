"""Running trials as items, in the controller or in an xdist worker.

A trial runs at the end of its item's set-up, so that a failure of ours is an error to pytest. The
item's call only asserts the checks.
"""

from __future__ import annotations

import gc
import json
import warnings
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import parts
from pytest_agentbench.plugin.collection import TaskFile, TaskWarning
from pytest_agentbench.plugin.options import has_gate
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.tasks.links import link_warnings
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.grading import regrade
from pytest_agentbench.trial.judge_queue import JudgeInput
from pytest_agentbench.trial.plan import TrialName
from pytest_agentbench.trial.run_store import RunStore
from pytest_agentbench.trial.runner import run_trial
from pytest_agentbench.trial.settings import Variant

_RECORD = pytest.StashKey[TrialRecord]()
_HALTED = pytest.StashKey[str]()
_NEVER = 2**31 - 1


def trial_test(
    request: pytest.FixtureRequest,
    bench_variant: object,
    agent: object,
    bench_task: object,
    noise: object,
    faults: object,
    sandbox: object,
) -> None:
    saved_trial_test(request, bench_variant, bench_task)


def saved_trial_test(
    request: pytest.FixtureRequest, bench_variant: object, bench_task: object
) -> None:
    record = request.node.stash[_RECORD]
    if not record.complete or record.status == "diverged":
        pytest.fail(printable(_failure(record)), pytrace=False)


def _failure(record: TrialRecord) -> str:
    failed = [check for check in record.checks if check.status == "failed"]
    total = sum(check.status != "skipped" for check in record.checks)
    names = ", ".join(check.id for check in failed)
    lines = [f"{len(failed)} of {total} checks failed: {names}"] if failed else []
    if record.status != "finished":
        lines.append(f"{record.status}: {record.reason}")
    lines += [f"  {check.id}: {check.detail}".replace("\n", "\n      ") for check in failed]
    return "\n".join([*lines, *(f"note: {note}" for note in record.notes)])


class Trials:
    def __init__(self, store: RunStore) -> None:
        self._store = store
        self._bench = store.bench

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        # Each full pass of the garbage collector would rescan every task loaded so far.
        young, middle, full = gc.get_threshold()
        gc.set_threshold(young, middle, _NEVER)
        try:
            return (yield)
        finally:
            if gc.get_threshold()[2] == _NEVER:
                gc.set_threshold(*gc.get_threshold()[:2], full)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        variants = self._bench.variants
        if len(variants) > 1 and "bench_variant" in metafunc.fixturenames:
            if isinstance(file := metafunc.definition.parent, TaskFile):
                variants = file.variants
            metafunc.parametrize(
                "bench_variant", list(variants.values()), indirect=True, ids=list(variants)
            )

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_setup")
    def pytest_halt_before_spending(self, item: pytest.Item) -> Generator[None]:
        if getattr(item, "function", None) is trial_test and (why := self._store.why_halt()):
            item.stash[_HALTED] = why
            item.add_marker(pytest.mark.skip(why))
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not _is_trial(item) or item.config.getoption("setuponly", False):
            return
        assert isinstance(item, pytest.Function)
        given: dict[str, Any] = item.funcargs
        task, variant = given["bench_task"], given["bench_variant"]
        links = link_warnings(task) if item.function is not saved_trial_test else ()
        for warning in (*task.warnings, *links):
            warnings.warn_explicit(
                TaskWarning(printable(warning)), None, printable(str(item.path)), 1
            )
        if item.function is saved_trial_test:
            record = self._saved(task, variant)
        else:
            record = run_trial(parts.plan_of(given["request"], task, self._name(item)), self._store)
        item.stash[_RECORD] = record
        if record.status == "error":
            raise BenchError(record.reason)

    def _saved(self, task: Task, variant: Variant) -> TrialRecord:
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

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, BenchError) and report.failed:
            report.longrepr = printable(str(error))
        if not _is_trial(item):
            return report
        assert isinstance(item, pytest.Function)
        if call.when == "setup":
            if error and (advice := parts.advice(item)):
                _add_advice(report, advice)
            if _HALTED in item.stash:
                vars(report)["agentbench_halted"] = printable(item.stash[_HALTED])
            if _RECORD not in item.stash and error and report.failed:
                item.stash[_RECORD] = self._failed(item, describe(error))
            if record := item.stash.get(_RECORD, None):
                self._hand_over(item, record, report)
        if report.failed and _RECORD in item.stash:
            folder = self._store.final_path / item.stash[_RECORD].path
            report.sections.append(("trial", printable(str(folder))))
        if (
            call.when == "call"
            and has_gate(item.config.option)
            and isinstance(error, pytest.fail.Exception)
            and item.stash[_RECORD].status != "diverged"
        ):
            report.outcome, report.wasxfail = "skipped", str(error)
        if call.when == "teardown" and _RECORD in item.stash:
            del item.stash[_RECORD]
        return report

    def _failed(self, item: pytest.Item, reason: str) -> TrialRecord:
        """The record of a trial that raised. It never replaces that of a finished one."""
        record = self._name(item).error_record(reason)
        is_kept = (record.task, Variant.of(record)) in self._bench.history.kept
        return record if is_kept else self._store.save(record, None)

    def _name(self, item: pytest.Item) -> TrialName:
        """It goes by what really ran where a fixture was overridden."""
        params = getattr(getattr(item, "callspec", None), "params", {})
        variant = params.get("bench_variant") or next(iter(self._bench.variants.values()))
        name = TrialName.of(item.path.parent.name, variant)
        if params.keys() - {"bench_variant"}:
            name = replace(name, path=TrialName.of(item.name, variant).path)
        given: Any = getattr(item, "funcargs", None) or {}
        agent, noise = given.get("agent"), given.get("noise")
        if parts.is_ours("agent", agent) and agent.name != self._bench.agents[variant.agent].name:
            name = replace(name, agent=agent.name)
        return replace(name, noise=noise.level) if parts.is_ours("noise", noise) else name

    def _hand_over(self, item: pytest.Item, record: TrialRecord, report: pytest.TestReport) -> None:
        """As JSON text, which crosses to the controller whatever the agent put in it."""
        parcel = {"record": json.dumps(record.to_json())}
        task = getattr(item, "funcargs", {}).get("bench_task")
        if task and task.rubrics and record.status != "error" and record.judge is None:
            folder = self._bench.config.relative(task.path)
            parcel["brief"] = replace(JudgeInput.of(task), task_dir=folder).dumps()
        vars(report)["agentbench"] = parcel


def _add_advice(report: pytest.TestReport, advice: str) -> None:
    if isinstance(report.longrepr, tuple):  # A skip, of which only the reason is shown.
        file, line, reason = report.longrepr
        report.longrepr = file, line, f"{reason}. {advice}"
    else:
        report.sections.append(("agentbench", advice))


def _is_trial(item: pytest.Item | pytest.Collector) -> bool:
    return isinstance(item.parent, TaskFile)
