"""A task directory as pytest nodes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

from pytest_agentbench.core.errors import TaskError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat, conftests, fixtures
from pytest_agentbench.plugin.options import UNRELATED, runs_tasks

if TYPE_CHECKING:
    from pytest_agentbench.tasks.model import Task
    from pytest_agentbench.trial.bench import Bench
    from pytest_agentbench.trial.settings import Variant

_HINT = "an agent task: pass --agent=oracle, or --agent=NAME --model=NAME, to run it"


class TaskWarning(UserWarning):
    """Something in a task's files that is ignored, and may be a mistake."""


def _node_id(path: Path, config: pytest.Config) -> str:
    inside = path.is_relative_to(config.rootpath)
    plain = (path.relative_to(config.rootpath) if inside else path).as_posix()
    # xdist cannot send a name that is not UTF-8, and XML cannot hold a control character.
    if (spelled := printable(plain)) != plain:
        compat.collect_for_last_failed(config, path)
        config.pluginmanager.import_plugin("pytest_agentbench.plugin.odd_names")
    return spelled


def item_name(folder: str) -> str:
    return printable(folder).replace("[", "(").replace("]", ")").replace("::", "_")


class TaskFolder(pytest.Directory):
    @classmethod
    def at(cls, path: Path, parent: pytest.Collector) -> TaskFolder:
        conftests.lend_conftests(path, parent.config)
        return cls.from_parent(parent, path=path, nodeid=_node_id(path, parent.config))

    def collect(self) -> Iterable[pytest.Collector]:
        # Items hang on a file, because pytest takes no FOLDER::NAME as an argument.
        names = {name.lower(): name for name in os.listdir(self.path)}
        anchor = self.path / next(names[name] for name in conftests.ANCHORS if name in names)
        nodeid = _node_id(anchor, self.config)
        yield TaskFile.from_parent(self, path=anchor, name=self.path.name, nodeid=nodeid)


class TaskFile(pytest.Module):
    """A module in name only, so that its items get real fixtures and real parameters."""

    task: Task | TaskError
    variants: dict[str, Variant]
    """Those of the function that is being collected, for pytest_generate_tests."""

    def _getobj(self) -> ModuleType:
        return ModuleType("agentbench_task")

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        from pytest_agentbench.tasks.loader import task_keywords

        name = item_name(self.path.parent.name)
        if not runs_tasks(self.config.option):
            self.extra_keyword_matches.update(task_keywords(self.path.parent))
            yield self._located(SkippedTask.from_parent(self, name=name))
            return
        from pytest_agentbench.plugin.state import bench_of
        from pytest_agentbench.plugin.trials import saved_trial_test, trial_test

        bench = bench_of(self.config)
        self._shut_out_unrelated_fixtures()
        self.task = self._load(bench)
        if isinstance(self.task, TaskError):
            self.extra_keyword_matches.update(task_keywords(self.path.parent))
        else:
            self.extra_keyword_matches.update(self.task.keywords)
        for test in (saved_trial_test, trial_test):
            self.variants = bench.variants_of(self.path.parent.name, saved=test is saved_trial_test)
            setattr(self.obj, name, test)
            for item in self._genfunctions(name, test) if self.variants else ():
                yield self._located(item)

    def _located(self, item: pytest.Item) -> pytest.Item:
        vars(item)["location"] = (self.nodeid, 0, item.name)
        return item

    def _shut_out_unrelated_fixtures(self) -> None:
        if names := {*self.config.getini(UNRELATED)} & {*fixtures.COMMON_NAMES}:
            vars(self.obj).update({name: getattr(fixtures, name) for name in names})
            compat.add_fixtures(self)

    def _load(self, bench: Bench) -> Task | TaskError:
        """An exception here would end the whole run, so a broken task errors in its own item."""
        try:
            return bench.begin_loading(self.path.parent)
        except Exception as error:
            return TaskError(describe(error))


class SkippedTask(pytest.Item):
    def setup(self) -> None:
        raise pytest.skip.Exception(_HINT, _use_item_location=True)

    def runtest(self) -> None:
        raise AssertionError("set-up skips it")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
