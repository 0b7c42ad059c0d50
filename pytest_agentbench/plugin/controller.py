"""Gathering records, judging them and reporting, in the one process that sees every trial."""

from __future__ import annotations

import json
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pytest

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.text import counted
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.plugin import junit, terminal
from pytest_agentbench.plugin.conftests import ANCHORS
from pytest_agentbench.plugin.options import typed_path
from pytest_agentbench.report.files import write_summaries
from pytest_agentbench.report.gate import Gate, Verdict
from pytest_agentbench.report.progress import progress_line
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.judge_queue import Brief, JudgeQueue
from pytest_agentbench.trial.runner import error_record

PROGRESS_SECONDS = 30.0


class Controller:
    def __init__(
        self, config: pytest.Config, bench: Bench, run: RunDirectory, gate: Gate | None
    ) -> None:
        self._gate = gate
        self._verdict: Verdict | None = None
        self._began = self._last_progress = time.monotonic()
        self._done_before = len(bench.history.kept)
        self._config = config
        self._bench = bench
        self._run = run
        self._expected: set[str] = set()
        self._paths: dict[str, str] = {}
        self._records: dict[str, TrialRecord] = {}
        self._judging: JudgeQueue | None = None
        self._interrupted = False
        self._halted = False
        self._finished = False

    def pytest_sessionstart(self) -> None:
        try:
            if resumed := self._bench.history.resumed:
                self._records = {record.path: record for record in resumed.records}
            else:
                self._run.begin(self._manifest())
            self._config.add_cleanup(self._run.hold().close)
        except BenchError as error:
            raise pytest.UsageError(str(error)) from None

    def _manifest(self) -> dict[str, Any]:
        bench = self._bench
        judge = bench.judge_model.label if bench.judge_model else None
        return {
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "settings": {**asdict(bench.settings), "sandbox": bench.backend_name, "judge": judge},
            "paths": [
                bench.config.relative(typed_path(self._config, arg)) for arg in self._config.args
            ],
            "keyword": self._config.option.keyword,
        }

    def pytest_report_header(self) -> str:
        return terminal.header(self._bench)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        shared = {"run_dir": str(self._run.path), "sandbox": self._bench.backend_name}
        node.workerinput["agentbench"] = shared

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._expect(ids)

    def _expect(self, nodeids: Iterable[str]) -> None:
        folders: dict[str, PurePosixPath] = {}
        for nodeid in nodeids:
            if folder := self._folder_of(nodeid):
                self._expected.add(nodeid)
                if (other := folders.setdefault(folder.name, folder)) != folder:
                    raise pytest.UsageError(
                        f"two tasks are named {folder.name!r}: {other} and {folder}. Scores go by "
                        "the folder's name, so rename one."
                    )
        if self._gate and self._gate.baseline is not None and folders:
            try:
                digests = {name: self._bench.digest(Path(one)) for name, one in folders.items()}
                self._gate.require_comparable(digests)
            except BenchError as error:
                raise pytest.UsageError(str(error)) from None
        self._began = time.monotonic()

    def _folder_of(self, nodeid: str) -> PurePosixPath | None:
        file = PurePosixPath(self._config.rootpath, nodeid.partition("::")[0])
        return file.parent if file.name.lower() in ANCHORS else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if parcel := vars(report).pop("agentbench", None):
            record = TrialRecord.from_json(json.loads(parcel["record"]))
            self._paths[report.nodeid] = record.path
            self._records[record.path] = record
            if "brief" in parcel and (judging := self._judge_queue()):
                judging.add(record, Brief.loads(parcel["brief"]))
            self._show_progress()
        elif vars(report).pop("agentbench_halted", False):
            self._halted = True
        elif report.skipped and report.nodeid not in self._paths:
            self._expected.discard(report.nodeid)

    def _show_progress(self) -> None:
        now, done = time.monotonic(), len(self._paths) - self._done_before
        if now - self._last_progress >= PROGRESS_SECONDS and done > 0 and self._not_run:
            self._last_progress = now
            records = [self._records[path] for path in self._paths.values()]
            self._bench.progress(progress_line(records, self._not_run, (now - self._began) / done))

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        folder = self._folder_of(crashitem)
        if not folder or crashitem in self._paths:
            return
        report.when = "setup"
        params = crashitem.partition("::")[2].partition("[")[2][:-1]
        variants = self._bench.variants
        name = max(
            (one for one in variants if one in params), key=len, default=next(iter(variants))
        )
        record = error_record(folder.name, variants[name], "its pytest worker crashed")
        self._paths[crashitem] = record.path
        self._keep(record)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # xdist stops for -x with a subclass.
        self._interrupted = excinfo.type is KeyboardInterrupt

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        self.finish()
        if self._records:
            records = list(self._records.values())
            terminal.write_summary(terminalreporter, records, self._not_run, self._run.path)
        if self._verdict:
            terminal.write_gate(terminalreporter, self._verdict)
        if self._halted:
            advice = f"The run reached its cost limit. Go on with --bench-resume={self._run.path}"
            terminalreporter.write_line(advice, yellow=True)
        if (left := len(self._bench.history.to_regrade) - len(self._records)) > 0:
            terminalreporter.write_line(
                f"{counted(left, 'saved trial')} not regraded.", yellow=True
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """Resumes after JUnit and the terminal summary are written, also under --no-summary."""
        yield
        self.finish()
        if xml := self._config.getoption("xmlpath", None):
            records = {nodeid: self._records[path] for nodeid, path in self._paths.items()}
            junit.add_scores(self._config, xml, records, self._verdict)
        spoiled = any(one.judge_failed or one.status == "error" for one in self._records.values())
        gate_failed = self._verdict and self._verdict.failures
        if (spoiled or gate_failed) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._halted:
            session.exitstatus = pytest.ExitCode.INTERRUPTED

    def finish(self) -> None:
        """Complete the judging and write the summary, once."""
        if self._finished:
            return
        self._finished = True
        if self._judging:
            with suppress(KeyboardInterrupt):
                if not self._interrupted:
                    self._judging.wait(self._bench.progress)
            self._judging.close()
        records = list(self._records.values())
        self._verdict = self._gate.decide(records, self._not_run) if self._gate else None
        if records:
            write_summaries(self._run, records, self._not_run, self._verdict)
            self._write_report(records)
        elif not self._bench.history.resumed:
            self._run.discard()

    def _write_report(self, records: list[TrialRecord]) -> None:
        from pytest_agentbench.report.page import write_report

        try:
            write_report([(self._run.path, records)], self._run.path / "report.html")
        except Exception as error:  # The scores and the exit status do not depend on the page.
            self._bench.progress(f"report.html was not written: {describe(error)}")

    @property
    def _not_run(self) -> int:
        return len(self._expected - self._paths.keys())

    def _keep(self, record: TrialRecord) -> None:
        self._records[record.path] = record
        with suppress(OSError):  # The summary holds it too, and reports a disk that stays full.
            self._run.save(record)

    def _judge_queue(self) -> JudgeQueue | None:
        if not self._judging and (model := self._bench.judge_model):
            repeats = self._bench.settings.judge_repeats
            judge = Judge(model, self._bench.registry.readers, repeats=repeats)
            self._judging = JudgeQueue(judge, model.label, self._run.path, self._keep)
        return self._judging
