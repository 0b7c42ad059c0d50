"""Making sure that every task below the given paths is collected, or named as left out."""

from __future__ import annotations

import json
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.collection import TaskFile, TaskFolder
from pytest_agentbench.plugin.conftests import given_paths
from pytest_agentbench.plugin.node_ids import task_folder
from pytest_agentbench.plugin.options import has_gate
from pytest_agentbench.plugin.project import project_of
from pytest_agentbench.plugin.sharding import in_other_shards
from pytest_agentbench.plugin.trials import HALTED
from pytest_agentbench.trial.task_search import TaskSearch, left_out_lines

_KEY = "agentbench_left_out"
_IGNORED = "ignored by --ignore, norecursedirs or a conftest.py"
_DESELECTED = "deselected by --deselect, a conftest.py or a plugin"
_COPY = "a task of the same name lies outside this build folder"


class LeftOut:
    """Each process that collects has one, and a worker's reports to the controller's."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._patterns: list[str] = []
        self._given: set[Path] = set()
        self._wanted: set[Path] = set()
        self._uncollected: dict[Path, str] = {}
        self._collected: set[Path] = set()
        self._reasons: dict[str, str] = {}
        self._skipped: dict[Path, str] = {}
        self._ran: set[Path] = set()

    @property
    def tasks(self) -> dict[str, str]:
        """Why each was left out, by its path in the project."""
        skipped = {self._name(k): why for k, why in self._skipped.items() if k not in self._ran}
        return dict(sorted({**self._reasons, **skipped}.items()))

    @pytest.hookimpl(trylast=True)
    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Session):
            self._search()
        elif isinstance(collector, TaskFolder):
            self._uncollected.pop(collector.path, None)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item.parent, TaskFile):
            self._collected.add(item.path.parent)

    def _search(self) -> None:
        """pytest's default norecursedirs is meant for Python files, so we apply it to all else."""
        self._patterns += compat.take_default_norecursedirs(self._config)
        paths = given_paths(self._config, self._config.args)
        self._given = {one for path in paths for one in (path, *path.parents)}
        search = TaskSearch(paths, skip_unreadable=True)
        self._uncollected = dict.fromkeys(search.tasks, _IGNORED) | search.left_out()
        excluded = {task for task in search.tasks if self._is_excluded(task)}
        names = {task.name for task in search.tasks if task not in excluded}
        for task in excluded:
            if task.name in names:
                self._uncollected[task] = _COPY
            else:
                self._wanted |= {task, *task.parents}

    def _is_excluded(self, folder: Path) -> bool:
        """Whether pytest's default would keep it from getting to the folder from a given path."""
        names = (one.name for one in (folder, *folder.parents) if one not in self._given)
        return any(fnmatch(name, pattern) for name in names for pattern in self._patterns)

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Generator[None, Any, Any]:
        if (decided := (yield)) is not None or collection_path in self._wanted:
            return decided
        folder = collection_path if collection_path.is_dir() else collection_path.parent
        return self._is_excluded(folder) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        filters = ("keyword", "markexpr", "lf", "stepwise")  # Whoever uses these wants only a few.
        if not any(self._config.getoption(name, None) for name in filters):
            items = *session.items, *in_other_shards(self._config)
            dropped = self._collected - {item.path.parent for item in items}
            self._uncollected |= dict.fromkeys(dropped, _DESELECTED)
        self._reasons |= {self._name(task): why for task, why in self._uncollected.items()}
        compat.worker_output(self._config)[_KEY] = json.dumps(self._reasons)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._reasons |= json.loads(compat.worker_output(node).get(_KEY, "{}"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        task = task_folder(report.nodeid, self._config.rootpath)
        if not task or report.when != "setup":
            return
        if not report.skipped or hasattr(report, HALTED):
            self._ran.add(task)
        else:
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else "xfail"
            self._skipped[task] = f"skipped: {why.removeprefix('Skipped: ')}"

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        option = self._config.option
        if has_gate(option) and not option.collectonly and not option.bench_shard:
            return  # Its verdict names them.
        for line in left_out_lines(self.tasks):
            terminalreporter.write_line(printable(line), yellow=True)

    def _name(self, task: Path) -> str:
        project = project_of(self._config)
        return str(task.relative_to(project) if task.is_relative_to(project) else task)
