"""--bench-shard: keeping one shard's tasks, and storing what `agentbench merge` needs."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pytest

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.text import counted, first_few
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.node_ids import task_folder
from pytest_agentbench.plugin.options import typed_path
from pytest_agentbench.plugin.state import bench_of, is_trial, usage_errors
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.shards import GateOptions, SelectedTask, Shard, ShardFile

_SELECTION = "agentbench_selection"
_SELECTED = pytest.StashKey[dict[str, list[str]]]()
"""On the config: the item names of every shard's trials, by the task's path in the project."""
_ELSEWHERE = pytest.StashKey[list[pytest.Item]]()
_RAN_TO_THE_END = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


def in_other_shards(config: pytest.Config) -> list[pytest.Item]:
    return config.stash.get(_ELSEWHERE, [])


class ShardSelection:
    """In each process that collects."""

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None]:
        yield  # -k and the like come first, so that what they select is shared out evenly.
        bench = bench_of(config)
        if not bench.settings.shard:
            return
        shard, trials = Shard.parse(bench.settings.shard), list(filter(is_trial, items))
        selected = config.stash[_SELECTED] = {}
        for item in trials:
            selected.setdefault(bench.config.relative(item.path.parent), []).append(item.name)
        compat.worker_output(config)[_SELECTION] = json.dumps(selected)
        own = set(shard.share_of(item.path.parent.name for item in trials))

        def is_own(item: pytest.Item) -> bool:
            return item.path.parent.name in own if is_trial(item) else shard.number == 1

        config.stash[_ELSEWHERE] = [item for item in items if not is_own(item)]
        config.hook.pytest_deselected(items=config.stash[_ELSEWHERE])
        items[:] = filter(is_own, items)


class ShardRecorder:
    """In the controller. Register it after Controller, so that it sees the last exit status."""

    def __init__(self, config: pytest.Config, shard: Shard, run: RunDirectory) -> None:
        self._config = config
        self._shard = shard
        self._run = run
        self._file: ShardFile | None = None
        self._failed_tests: set[str] = set()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._begin(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        if not self._file:
            self._begin(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.failed:
            return
        if report.when == "teardown" or not task_folder(report.nodeid, self._config.rootpath):
            self._failed_tests.add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if sent := compat.worker_output(node).get(_SELECTION):
            self._config.stash.setdefault(_SELECTED, json.loads(sent))

    @usage_errors()
    def _begin(self, nodeids: Iterable[str]) -> None:
        folders = filter(None, (task_folder(one, self._config.rootpath) for one in nodeids))
        tasks = sorted({folder.name for folder in folders})
        file = ShardFile.read(self._run.path) or ShardFile(tasks)
        if foreign := [name for name in tasks if name not in file.tasks]:
            raise pytest.UsageError(
                f"shard {self._shard} began without {first_few(foreign)}. Which tasks a shard has "
                "depends on all that are selected, so resume it with the same paths and filters."
            )
        gate = self._gate_options()
        gate = file.gate if gate == GateOptions() else gate
        self._file = replace(file, gate=gate, is_finished=False)
        self._file.write(self._run.path)

    def _gate_options(self) -> GateOptions:
        option, project = self._config.option, bench_of(self._config).config
        named = option.bench_baseline
        baseline = None if named is None else project.relative(typed_path(self._config, named))
        is_strict = option.bench_gate == "strict"
        return GateOptions(baseline, option.bench_fail_under, is_strict, option.bench_pass_at)

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._file:
            terminalreporter.write_line(
                f"This was shard {self._shard}, with {counted(len(self._file.tasks), 'task')}. "
                "It gives no verdict: run `agentbench merge` on all the shards.",
                yellow=True,
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        yield
        if not (file := self._file):
            return
        selection = file.selection or self._selection(file.tasks)
        if selection and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
        file = replace(file, selection=selection, failed_tests=sorted(self._failed_tests))
        with suppress(OSError):  # It then stays unfinished.
            replace(file, is_finished=session.exitstatus in _RAN_TO_THE_END).write(self._run.path)

    def _selection(self, own: list[str]) -> dict[str, SelectedTask] | None:
        bench, selection = bench_of(self._config), {}
        for path, trials in self._config.stash.get(_SELECTED, {}).items():
            task, digest = bench.config.root / path, None
            with suppress(TaskError):
                digest = bench.digest(task)
            selection[task.name] = SelectedTask(sorted(trials), digest)
        # A resume may select fewer tasks than the run did.
        return selection if selection and self._shard.share_of(selection) == own else None
