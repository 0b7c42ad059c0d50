"""Running the trials of `agentbench validate`, so that the project's fixtures apply to them."""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import pytest

from pytest_agentbench.authoring.validation.trials import (
    DISTURBED,
    OUTCOMES,
    SOLUTION,
    ValidationBench,
    fails_by_faults,
)
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.options import UNRELATED
from pytest_agentbench.plugin.signals import Signals
from pytest_agentbench.plugin.state import VARIANT, create_bench, is_trial
from pytest_agentbench.plugin.trials import HALTED, RECORD, TrialHooks
from pytest_agentbench.results.past import tell
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.run_store import RunStore
from pytest_agentbench.trial.settings import Settings


class Validation:
    """Stands in for the controller: it judges nothing, and hands the records to the command."""

    def __init__(self, config: pytest.Config) -> None:
        self._folder = Path(config.option.bench_validate)
        task = Path(config.invocation_params.args[-1])
        config.args = [str(task)]
        config.addinivalue_line(UNRELATED, "agent")  # The agents are what it varies.
        settings = Settings(("noop",), sandbox=config.option.bench_sandbox)
        self._bench = create_bench(config, settings, History(), ValidationBench)
        assert isinstance(self._bench, ValidationBench)
        self._bench.plan(task)
        self._bench.progress = tell
        self._task = task
        Signals(config)
        config.pluginmanager.register(TrialHooks(RunStore(self._bench, RunDirectory(self._folder))))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise pytest.UsageError("the task could not be collected")
        outcomes, has_failed = [], set()
        items = list(filter(is_trial, session.items))
        for item, following in zip_longest(items, items[1:]):
            variant = replace(item.stash[VARIANT], arm=None)
            if variant == DISTURBED and SOLUTION in has_failed:
                item.add_marker(pytest.mark.skip("the solution fails as it is"))
            meets_faults = variant == DISTURBED or fails_by_faults(self._task, variant)
            self._bench.settings = replace(self._bench.settings, faults=meets_faults)
            setup, *others = compat.run_unreported(item, following)
            if why := getattr(setup, HALTED, None):
                raise pytest.UsageError(why)
            if record := getattr(setup, RECORD, None):
                outcomes.append([vars(variant), json.loads(record)])
            if not all(report.passed for report in others) or setup.failed:
                has_failed.add(variant)
        (self._folder / OUTCOMES).write_text(json.dumps(outcomes))
        return True
