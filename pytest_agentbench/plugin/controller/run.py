"""Gathering records, judging them and reporting, in the one process that sees every trial."""

from __future__ import annotations

import json
import shlex
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import msgspec
import pytest

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.controller import junit, terminal
from pytest_agentbench.plugin.controller.progress import Progress, running_line
from pytest_agentbench.plugin.left_out import LeftOut
from pytest_agentbench.plugin.node_ids import task_folder, variant_of
from pytest_agentbench.plugin.options import selected_paths
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import rerun_from, usage_errors
from pytest_agentbench.plugin.trials import HALTED, JUDGE_INPUT, RECORD
from pytest_agentbench.report.files import write_summaries
from pytest_agentbench.report.gate import Gate, Verdict
from pytest_agentbench.report.pass_mark import shortfall
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.results.live import LiveTrial
from pytest_agentbench.results.past import read_record
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.durations import Durations
from pytest_agentbench.trial.forecast import Forecast
from pytest_agentbench.trial.judge_queue import JudgeInput, JudgeQueue
from pytest_agentbench.trial.plan import TrialName
from pytest_agentbench.trial.run_store import write_record
from pytest_agentbench.trial.settings import Variant

PROGRESS_SECONDS = 30.0
_RERUN = "another plugin ran it again, and only its last attempt counts"


class Controller:
    def __init__(
        self,
        config: pytest.Config,
        bench: Bench,
        run: RunDirectory,
        gate: Gate | None,
        durations: Durations,
        signals: Signals,
        left_out: LeftOut,
    ) -> None:
        self._left_out = left_out
        self._durations = durations
        self._signals = signals
        self._gate = gate
        self._verdict: Verdict | None = None
        self._began = self._last_progress = time.monotonic()
        self._done_before = len(bench.history.kept)
        self._config = config
        self._bench = bench
        self._run = run
        self._expected: set[str] = set()
        self._planned = 0
        self._paths: dict[str, str] = {}
        self._records: dict[str, TrialRecord] = {}
        self._judging: JudgeQueue | None = None
        self._interrupted = False
        self._halted: str | None = None
        self._is_unwritten = False
        self._has_collected = False
        self._finished = False
        self._progress: Progress | None = None
        self._likely_seconds: float | None = None
        self._last_round = bench.settings.last_round if bench.settings.in_rounds else None
        self._forecast = Forecast(bench, durations, gate.baseline if gate else None)

    def pytest_sessionstart(self) -> None:
        with usage_errors():
            if resumed := self._bench.history.resumed:
                self._records = {record.path: record for record in resumed.records}
            else:
                self._run.begin(self._manifest())
                self._config.add_cleanup(self._run.hold().close)
        self._run.reserve_space()
        self._progress = Progress(self._run, self._progress_line)
        self._config.add_cleanup(self.finish)  # For a session that fails to start.

    def _manifest(self) -> dict[str, Any]:
        bench = self._bench
        judge = bench.judge_model.label if bench.judge_model else None
        settled = {"sandbox": bench.backend_name, "judge": judge, "user": bench.user_label}
        return {
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "settings": asdict(bench.settings) | settled,
            "paths": selected_paths(self._config, bench.config),
            "keyword": self._config.option.keyword,
        }

    def pytest_report_header(self) -> str:
        return terminal.header(self._bench)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        if not self._has_collected:  # A worker whose tests differ is given none.
            self._expect(ids)

    def _expect(self, nodeids: Iterable[str]) -> None:
        folders: dict[str, Path] = {}
        for nodeid in nodeids:
            if folder := task_folder(nodeid, self._config.rootpath):
                self._expected.add(nodeid)
                if (other := folders.setdefault(folder.name, folder)) != folder:
                    raise pytest.UsageError(
                        f"two tasks are named {folder.name!r}: {other} and {folder}. Scores go by "
                        "the folder's name, so rename one."
                    )
        if self._gate and self._gate.baseline is not None and folders:
            with usage_errors():
                self._gate.require_comparable(self._bench.versions(folders))
        self._has_collected = True
        self._planned = self._run.planned(len(self._expected)) if self._expected else 0
        self._announce_forecast()
        self._began = self._last_progress = time.monotonic()
        if self._progress:
            self._progress.streams = (
                len(self._expected) == 1 and self._config.option.capture == "no"
            )

    def _announce_forecast(self) -> None:
        trials = [
            (folder.name, variant_of(nodeid, self._bench.variants))
            for nodeid in self._expected
            if (folder := task_folder(nodeid, self._config.rootpath))
        ]
        workers = len(compat.worker_specs(self._config)) if self._config.getoption("tx", 0) else 1
        if likely := self._forecast.of(trials, workers):
            self._likely_seconds = likely.seconds
            self._bench.progress(terminal.forecast_line(likely, self._bench.settings))

    def stops_after(self, last_round: int) -> bool:
        """Look at a finished round, and give up the later ones if the gate is settled."""
        if self._judging:
            self._judging.wait(self._bench.progress)
        # Trials that a narrower -k has kept out of a resumed run could change the verdict.
        is_whole = len(self._expected) >= self._planned
        if not (is_whole and self._gate and self._gate.is_settled(list(self._records.values()))):
            return False
        variants = self._bench.variants
        self._expected = {
            one for one in self._expected if variant_of(one, variants).repeat <= last_round
        }
        self._last_round = last_round
        self._planned = len(self._expected)
        with self._writing("the number of rounds"):
            self._run.settle(last_round, self._planned)
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # pytest keeps every report to the end, so what we added to it is taken off.
        if sent := vars(report).pop(RECORD, None):
            record = msgspec.convert(json.loads(sent), TrialRecord)
            to_judge = vars(report).pop(JUDGE_INPUT, None)
            self._accept(report.nodeid, record, to_judge and JudgeInput.loads(to_judge))
            history = self._bench.history
            if not history.regraded and (record.task, Variant.of(record)) not in history.kept:
                self._durations.add(record, report.duration)
            if self._progress and (line := self._progress_line(self._progress.running())):
                self._bench.progress(line)
        elif why := vars(report).pop(HALTED, None):
            self._halted = why
        elif (
            report.skipped and report.nodeid in self._expected and report.nodeid not in self._paths
        ):
            self._expected.remove(report.nodeid)
            self._planned -= 1

    def _accept(self, nodeid: str, record: TrialRecord, judge_input: JudgeInput | None) -> None:
        if nodeid in self._paths:
            if self._judging:
                self._judging.forget(record)
            self._keep(record := record.with_note(_RERUN))
        self._records[record.path] = record
        self._paths[nodeid] = record.path
        if self._progress:
            self._progress.ended(record.path)
        if judge_input and (judging := self._judge_queue()):
            judging.add(
                record,
                replace(judge_input, task_dir=str(self._bench.config.root / judge_input.task_dir)),
            )

    def _progress_line(self, running: Sequence[LiveTrial]) -> str | None:
        """Also called from the thread of Progress, so it works on copies."""
        now, paths = time.monotonic(), dict(self._paths)
        if now - self._last_progress < PROGRESS_SECONDS:
            return None
        if not (left := len(set(self._expected) - paths.keys())):
            return None
        self._last_progress, done = now, len(paths) - self._done_before
        seconds_left = (now - self._began) / done * left if done > 0 else None
        if seconds_left is None and self._likely_seconds:
            seconds_left = max(self._likely_seconds - (now - self._began), 0)
        records = [self._records[path] for path in paths.values()]
        return terminal.progress_line(records, left, seconds_left, running) + running_line(running)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        folder = task_folder(crashitem, self._config.rootpath)
        if not folder or crashitem in self._paths:
            return
        report.when = "setup"
        variant = variant_of(crashitem, self._bench.variants)
        name = TrialName.of(folder.name, variant, crashitem.partition("::")[2])
        record = name.error_record("its pytest worker crashed")
        with suppress(BenchError):  # It may have saved the trial, and died before it said so.
            if (saved := read_record(self._run.path / record.path)).agent_is_done:
                self._accept(crashitem, saved, self._judge_input(saved, folder))
                return
        self._keep(record)
        self._paths[crashitem] = record.path
        if self._progress:
            self._progress.ended(record.path)

    def _judge_input(self, record: TrialRecord, folder: Path) -> JudgeInput | None:
        with suppress(BenchError):
            if record.status != "error" and record.judge is None:
                return JudgeInput.of(self._bench.load(folder))
        return None

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # xdist stops for -x with a subclass.
        self._interrupted = excinfo.type is KeyboardInterrupt

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        self.finish()
        if self._records:
            records = list(self._records.values())
            terminal.write_summary(terminalreporter, records, self._not_run, self._run.path)
        terminal.correct_last_line(terminalreporter, self._by_nodeid, self._verdict)
        if self._verdict:
            terminal.write_gate(terminalreporter, self._verdict, self._reruns_of_worst())
        if self._halted:
            terminalreporter.write_line(f"Stopped: {self._halted}.", yellow=True)
        has_errors = any(one.status == "error" for one in self._records.values())
        if is_run(self._run.path) and (self._not_run or self._is_unwritten or has_errors):
            command = shlex.quote(f"--bench-resume={self._run.path}")
            terminalreporter.write_line(f"To finish the run: pytest {command}", yellow=True)
        left = len(self._bench.history.to_regrade) - len(self._records)
        if left > 0 and not self._bench.settings.shard:
            terminalreporter.write_line(
                f"{counted(left, 'saved trial')} not regraded.", yellow=True
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """Resumes after JUnit and the terminal summary are written, also under --no-summary."""
        self._run.release_space()
        self._finish_judging()
        shortfalls = self._shortfalls()
        with self._writing("pytest's own output"):
            terminal.fail_late(self._config, shortfalls)
        # A terminal that is gone, or a disk too full for JUnit, costs no summary.
        try:
            with self._writing("pytest's own output"):
                yield
        finally:
            self.finish()
        if xml := self._config.getoption("xmlpath", None):
            with self._writing(xml):
                junit.add_scores(self._config, xml, self._by_nodeid, self._verdict, shortfalls)
        spoiled = any(one.judge_failed or one.status == "error" for one in self._records.values())
        gate_failed = self._verdict and self._verdict.failures
        if (spoiled or gate_failed or shortfalls) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._halted or self._is_unwritten or self._interrupted:
            session.exitstatus = pytest.ExitCode.INTERRUPTED

    def finish(self) -> None:
        """Complete the judging and write the summary, once."""
        if self._finished:
            return
        self._finished = True
        self._finish_judging()
        if self._progress:
            self._progress.close()
        self._durations.save()
        self._forecast.save(self._records.values())
        if self._bench.history.resumed and not self._has_collected:
            self._records.clear()  # What is missing is unknown, so its old summary stands.
        records = list(self._records.values())
        left_out = self._left_out.tasks
        if self._gate:
            self._verdict = self._gate.decide(records, self._not_run, left_out, self._last_round)
        with self._writing("the summary"):
            if records or (self._bench.settings.shard and self._has_collected):
                write_summaries(self._run, records, self._not_run, self._verdict, left_out)
            elif not self._bench.history.resumed:
                self._run.discard()
        remove_tree(self._run.work)
        if records:
            self._write_report(records)

    def _shortfalls(self) -> dict[str, str]:
        mark = self._config.option.bench_pass_at
        found = {nodeid: shortfall(one, mark) for nodeid, one in self._by_nodeid.items()}
        return {
            nodeid: printable(f"{text}\nTo run it again: {self._rerun(nodeid)}")
            for nodeid, text in found.items()
            if text
        }

    def _rerun(self, nodeid: str) -> str:
        record, task = (
            self._records[self._paths[nodeid]],
            task_folder(nodeid, self._config.rootpath),
        )
        return rerun_from(self._config, self._bench, record, task or Path())

    def _reruns_of_worst(self) -> list[str]:
        """Under a gate, pytest prints no failure for a trial."""
        failed = [(one.partial or 0, at) for at, one in self._by_nodeid.items() if not one.complete]
        return [self._rerun(nodeid) for _, nodeid in sorted(failed)]

    def _finish_judging(self) -> None:
        judging, self._judging = self._judging, None
        if not judging:
            return
        self._interrupted |= bool(self._signals.received)
        try:
            with self._signals.interruptible():
                if not self._interrupted:
                    judging.wait(self._bench.progress)
        except KeyboardInterrupt:
            self._interrupted = True
        judging.close()

    @contextmanager
    def _writing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ParseError) as error:
            self._is_unwritten = True
            with suppress(OSError):
                self._bench.progress(f"{what} was not written: {describe(error)}")

    def _write_report(self, records: list[TrialRecord]) -> None:
        try:
            from pytest_agentbench.report.page import write_report

            with self._signals.interruptible():
                page = self._run.path / "report.html"
                readers, project = self._bench.registry.readers, self._bench.config.root
                runs, progress = [(self._run.path, records)], self._bench.progress
                write_report(runs, page, readers, project=project, progress=progress)
        # The scores and the exit status do not depend on the page.
        except (Exception, KeyboardInterrupt) as error:
            self._bench.progress(f"report.html was not written: {describe(error)}")

    @property
    def _by_nodeid(self) -> dict[str, TrialRecord]:
        return {nodeid: self._records[path] for nodeid, path in self._paths.items()}

    @property
    def _not_run(self) -> int:
        unselected = self._planned - len(self._records) if self._bench.history.resumed else 0
        return max(len(self._expected - self._paths.keys()), unselected)

    def _keep(self, record: TrialRecord) -> None:
        self._records[record.path] = record
        with suppress(OSError):  # The summary holds it too, and reports a disk that stays full.
            write_record(self._run, record)

    def _judge_queue(self) -> JudgeQueue | None:
        if not self._judging and (model := self._bench.judge_model):
            settings, readers = self._bench.settings, self._bench.registry.readers
            judge = Judge(
                model, readers, repeats=settings.judge_repeats, most_cost=settings.run_cost
            )
            self._judging = JudgeQueue(judge, model.label, self._run.path, self._keep)
        return self._judging
