"""Running the trial of `agentbench shell`, so that the project's fixtures apply to it."""

from __future__ import annotations

import json
import textwrap
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from pytest_agentbench.core.protocols import Agent
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import UNRELATED
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import create_bench, given_settings, is_trial
from pytest_agentbench.plugin.trials import RECORD, TrialHooks
from pytest_agentbench.results.past import tell
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.rewards import shown
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.run_store import RunStore
from pytest_agentbench.trial.settings import Settings
from pytest_agentbench.trial.shell_agent import ShellAgent

_A_WEEK = 7 * 86400


class Shell:
    """Stands in for the controller: it judges nothing, and prints each check's verdict."""

    def __init__(self, config: pytest.Config) -> None:
        left_by = Path(config.option.bench_shell) if config.option.bench_shell else None

        class ShellBench(Bench):
            def new_agent(self, label: str) -> Agent:
                return ShellAgent(left_by)

        config.args = [config.invocation_params.args[-1]]
        config.addinivalue_line(UNRELATED, "agent")
        settings = replace(Settings(**given_settings(config)), timeout=_A_WEEK, models=())
        bench = create_bench(config, settings, History(), ShellBench)
        bench.progress = tell
        name = RunDirectory.choose(None, bench.config.root).path.name
        self._run = RunDirectory(bench.config.root / ".agentbench/shells" / name)
        Signals(config)
        config.pluginmanager.register(TrialHooks(RunStore(bench, self._run)))
        self._status = 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed or not (item := next(filter(is_trial, session.items), None)):
            raise pytest.UsageError("the task could not be collected")
        self._run.begin({})
        setup, *_ = compat.run_unreported(item, None)
        if not (sent := getattr(setup, RECORD, None)):
            raise pytest.UsageError(f"the task was skipped: {setup.longrepr[-1]}")  # type: ignore[index]
        record = msgspec.convert(json.loads(sent), TrialRecord)
        lines = [
            f"{one.status:>7}  {one.id}\n{textwrap.indent(one.detail, ' ' * 9)}".rstrip()
            for one in record.checks
        ]
        lines += [f"the verifier gave: {shown(record.rewards)}"] if record.rewards else []
        lines.append(
            f"{record.status}: {record.reason}"
            if record.partial is None
            else f"partial score: {record.partial:.4f}"
        )
        print(
            printable("\n".join(["", *lines, f"Your files are in {self._run.path / record.path}"]))
        )
        self._status = int(not record.complete)
        return True

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        session.exitstatus = session.exitstatus or self._status
