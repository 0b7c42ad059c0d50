"""Turning a task's folder into pytest items, one for each trial.

A trial starts here. Its item asks for the fixtures in fixtures.py, and trials.py then runs it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

from pytest_agentbench.core.errors import TaskError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin import compat, conftests, fixtures
from pytest_agentbench.plugin.options import UNRELATED, runs_tasks
from pytest_agentbench.tasks.discovery import file_of

if TYPE_CHECKING:
    from pytest_agentbench.trial.settings import Variant

_HINT = "an agent task: pass --agent=oracle, or --agent=NAME --model=NAME, to run it"


class TaskWarning(UserWarning):
    """Something in a task's files that is ignored, and may be a mistake."""


# A trial's test function only names the fixtures to set up, in their order.
def new_trial(
    request: object,
    bench_variant: object,
    agent: object,
    bench_task: object,
    noise: object,
    faults: object,
    sandbox: object,
) -> None: ...


# A trial that is resumed or regraded has its files already, and needs no agent or sandbox.
def saved_trial(request: object, bench_variant: object, bench_task: object) -> None: ...


class TaskFolder(pytest.Directory):
    """What the plugin's pytest_collect_directory returns for a task."""

    @classmethod
    def at(cls, path: Path, parent: pytest.Collector) -> TaskFolder:
        conftests.inherit_conftests(path, parent.config)
        return cls.from_parent(parent, path=path, nodeid=_node_id(path, parent.config))

    def collect(self) -> Iterable[pytest.Collector]:
        # Items belong to a file, because pytest takes no FOLDER::NAME as an argument.
        path = file_of(self.path)
        nodeid = _node_id(path, self.config)
        file = TaskFile.from_parent(self, path=path, name=self.path.name, nodeid=nodeid)
        file.obj = ModuleType("agentbench_task")  # Or pytest would import the file.
        yield file


class TaskFile(pytest.Module):
    """A module in name only, so that its items get real fixtures and real parameters."""

    variants: dict[str, Variant]
    """Those of the function that is being collected, for pytest_generate_tests in trials.py."""

    def collect(self) -> Iterator[pytest.Item]:
        name = item_name(self.path.parent.name)
        for item in self._trials(name) if runs_tasks(self.config.option) else [self._skip(name)]:
            compat.set_location(item, self.nodeid)
            yield item

    def _trials(self, name: str) -> Iterator[pytest.Item]:
        from pytest_agentbench.plugin.state import TASK, VARIANT, bench_of
        from pytest_agentbench.tasks.loader import task_keywords

        bench, folder = bench_of(self.config), self.path.parent
        try:
            task = self.stash[TASK] = bench.begin_loading(folder)
            self.extra_keyword_matches.update(task.keywords)
        except Exception as error:
            # An exception here would end the whole run, so a broken task errors in its own item.
            self.stash[TASK] = TaskError(describe(error))
            self.extra_keyword_matches.update(task_keywords(folder))
        self._shut_out_unrelated_fixtures()
        saved = bench.saved_variants(folder.name)
        for item, variant, arm in self._items(name, saved_trial, saved):
            # An automatic fixture's parameters multiply these items too.
            if arm is None or variant.arm in (None, arm) or f"-{arm}-" in f"-{variant.arm}-":
                item.stash[VARIANT] = variant
                yield item
        for item, variant, arm in self._items(name, new_trial, bench.new_variants(folder.name)):
            item.stash[VARIANT] = replace(variant, arm=arm)
            if item.stash[VARIANT] not in saved.values():
                yield item

    def _items(
        self, name: str, test: Callable[..., None], variants: dict[str, Variant]
    ) -> Iterator[tuple[pytest.Item, Variant, str | None]]:
        """Each item, with our parameter and the id of any that the project has added."""
        from pytest_agentbench.plugin.node_ids import arm_of

        self.variants = variants
        setattr(self.obj, name, test)
        names = {variant: name for name, variant in variants.items()}
        for item in compat.make_items(self, name, test) if variants else ():
            given = compat.parameters(item)
            variant = given.pop("bench_variant", next(iter(names)))
            yield item, variant, arm_of(item.nodeid, names[variant]) if given else None

    def _skip(self, name: str) -> pytest.Item:
        from pytest_agentbench.tasks.loader import task_keywords

        self.extra_keyword_matches.update(task_keywords(self.path.parent))
        item = SkippedTask.from_parent(self, name=name)
        item.add_marker(pytest.mark.skip(_HINT))
        return item

    def _shut_out_unrelated_fixtures(self) -> None:
        """A fixture of the task's own file wins over any of the project's."""
        from pytest_agentbench.plugin.overrides import built_in

        for name in {*self.config.getini(UNRELATED)} & {*fixtures.OVERRIDABLE}:
            pytest.register_fixture(name=name, func=built_in(self, name).func, node=self)


class SkippedTask(pytest.Item):
    """Stands for a task in a run that names no agent."""

    def runtest(self) -> None:
        pytest.skip(_HINT)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def item_name(folder: str) -> str:
    return printable(folder).replace("[", "(").replace("]", ")").replace("::", "_")


def _node_id(path: Path, config: pytest.Config) -> str:
    inside = path.is_relative_to(config.rootpath)
    plain = (path.relative_to(config.rootpath) if inside else path).as_posix()
    # xdist cannot send a name that is not UTF-8, and XML cannot hold a control character.
    if (spelled := printable(plain)) != plain:
        compat.collect_for_last_failed(config, path)
        config.pluginmanager.import_plugin("pytest_agentbench.plugin.odd_names")
    return spelled
