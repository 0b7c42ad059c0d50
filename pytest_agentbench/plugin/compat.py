"""What we need of pytest that it has no public name for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.runner import runtestprotocol


def take_default_norecursedirs(config: pytest.Config) -> list[str]:
    """Switch off pytest's own list and return it. A list that the project set stays in force."""
    if "norecursedirs" in config._inicfg:
        return []
    patterns = list(config.getini("norecursedirs"))
    config._inicache["norecursedirs"] = []
    return patterns


def rank_last(session: pytest.Session, names: Iterable[str], module: ModuleType) -> None:
    """Let other plugins' fixtures of these names win over the module's, whichever loaded first."""
    for name in names:
        definitions = session._fixturemanager._arg2node2fixturedefs.get(name, {}).get(session, [])
        definitions.sort(key=lambda one: one.func.__module__ == module.__name__)


def definitions(item: pytest.Item, name: str) -> Sequence[pytest.FixtureDef[Any]]:
    """The item's fixtures of that name. The last is the one in force."""
    return item.session._fixturemanager.getfixturedefs(name, item) or ()


def add_fixtures(module: pytest.Module) -> None:
    """Register the fixtures that were set on the module's object."""
    module.session._fixturemanager.parsefactories(module)


def collect_for_last_failed(config: pytest.Config, file: Path) -> None:
    """--lf skips a file unless a failed node id spells its path."""
    if config.getoption("lf", False):
        plugin: Any = config.pluginmanager.get_plugin("lfplugin")
        plugin._last_failed_paths.add(file)


def count(terminal: pytest.TerminalReporter, category: str, report: pytest.TestReport) -> None:
    """Add a report to the counts, and so the colour, of pytest's last line."""
    terminal._add_stats(category, [report])


def run_unreported(item: pytest.Item, following: pytest.Item | None) -> list[pytest.TestReport]:
    """Run an item once, whatever other plugins would do about a failure."""
    return runtestprotocol(item, log=False, nextitem=following)
