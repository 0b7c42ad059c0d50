"""Everything that we use of pytest, xdist and execnet that they do not promise to keep.

tests/plugin/test_compat.py has a test for each name, which says what breaks when it goes. Every
project that has the plugin installed imports this, so it loads nothing that pytest has not.
"""

from __future__ import annotations

import argparse
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import rewrite_asserts as rewrite_asserts
from _pytest.junitxml import bin_xml_escape as bin_xml_escape
from _pytest.junitxml import mangle_test_address as mangle_test_address
from _pytest.nodeid import NodeId
from _pytest.runner import runtestprotocol

# pytest: starting


def early_options(config: pytest.Config) -> argparse.Namespace:
    """The options as parsed before any conftest is loaded. Its paths say which ones load."""
    return config.known_args_namespace


def conftests_by_folder(config: pytest.Config) -> dict[Path, list[ModuleType]]:
    """pytest loads no conftest for a folder that is in this table already."""
    return config.pluginmanager._dirpath2confmods


def move_rootdir(config: pytest.Config, folder: Path) -> None:
    config._rootpath = folder
    config.pluginmanager._confcutdir = folder


def take_default_norecursedirs(config: pytest.Config) -> list[str]:
    """Switch off pytest's own list and return it. A list that the project set stays in force."""
    if "norecursedirs" in config._inicfg:
        return []
    patterns = list(config.getini("norecursedirs"))
    config._inicache["norecursedirs"] = []
    return patterns


# pytest: items and fixtures


def make_items(file: pytest.Module, name: str, test: Callable[..., None]) -> list[pytest.Function]:
    """One item for each set of parameters. The public hook takes only names like test_*."""
    return list(file._genfunctions(name, test))


def set_location(item: pytest.Item, path: str) -> None:
    vars(item)["location"] = (path, 0, item.name)


def fixture_values(item: pytest.Item) -> dict[str, Any]:
    """Those that are set up so far."""
    return getattr(item, "funcargs", None) or {}


def parameters(item: pytest.Item) -> dict[str, Any]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


def parameter_index(item: pytest.Item, name: str) -> int:
    return int(item.callspec.indices.get(name, 0)) if hasattr(item, "callspec") else 0


def fixture_definitions(node: pytest.Item | pytest.Collector, name: str) -> Sequence[Any]:
    """Each has a ``func`` and its ``argnames``. The last is the one in force."""
    return node.session._fixturemanager.getfixturedefs(name, node) or ()


def rank_last(session: pytest.Session, names: Iterable[str], module: ModuleType) -> None:
    """Let other plugins' fixtures of these names win over the module's, whichever loaded first."""
    for name in names:
        definitions = session._fixturemanager._arg2node2fixturedefs.get(name, {}).get(session, [])
        definitions.sort(key=lambda one: one.func.__module__ == module.__name__)


def run_unreported(item: pytest.Item, following: pytest.Item | None) -> list[pytest.TestReport]:
    """Run an item once, whatever other plugins would do about a failure."""
    return runtestprotocol(item, log=False, nextitem=following)


def tear_down_all(session: pytest.Session) -> None:
    session._setupstate.teardown_exact(None)


# pytest: --lf and --ff


def collect_for_last_failed(config: pytest.Config, file: Path) -> None:
    """--lf skips a file unless a failed node id spells its path."""
    if config.getoption("lf", False):
        _plugin(config, "lfplugin")._last_failed_paths.add(file)


def last_failed(config: pytest.Config) -> list[str] | None:
    """The node ids that --lf or --ff goes by, if either was given."""
    plugin = _plugin(config, "lfplugin")
    return list(config.cache.get("cache/lastfailed", {})) if plugin and plugin.active else None


def add_last_failed(config: pytest.Config, report: pytest.TestReport) -> None:
    if plugin := _plugin(config, "lfplugin"):
        plugin.pytest_runtest_logreport(report)


def set_last_failed(config: pytest.Config, nodeids: Iterable[str]) -> None:
    if plugin := _plugin(config, "lfplugin"):
        plugin.lastfailed = dict.fromkeys(map(NodeId.parse, nodeids), True)
        plugin._last_failed_paths = plugin.get_last_failed_paths()


# pytest: output


def stop_capturing(config: pytest.Config) -> None:
    if capture := _plugin(config, "capturemanager"):
        capture.stop_global_capturing()


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    capture = _plugin(config, "capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


def mark_xfailed(report: pytest.TestReport, reason: str) -> None:
    report.outcome, report.wasxfail = "skipped", reason


def count(terminal: pytest.TerminalReporter, category: str, report: pytest.TestReport) -> None:
    """Add a report to the counts, and so the colour, of pytest's last line."""
    terminal._add_stats(category, [report])


def uncount(terminal: pytest.TerminalReporter, category: str, nodeids: set[str]) -> None:
    if reports := terminal.stats.get(category):
        reports[:] = [report for report in reports if report.nodeid not in nodeids]


# xdist. A node is the controller's object for one worker.


def worker_input(holder: object) -> dict[str, Any]:
    """What the controller sends a worker, on its node or its config. Empty elsewhere."""
    return getattr(holder, "workerinput", {})


def worker_output(holder: object) -> dict[str, Any]:
    """What a worker sends back as it ends, on its config or its node. Empty elsewhere."""
    return getattr(holder, "workeroutput", {})


def worker_specs(config: pytest.Config) -> list[str]:
    """One for each worker that -n or --tx asks for."""
    from xdist.workermanage import parse_tx_spec_config

    return list(parse_tx_spec_config(config))


def set_worker_arguments(config: pytest.Config, args: Sequence[str]) -> None:
    config.invocation_params = replace(config.invocation_params, args=tuple(args))


def copy_nothing_to_workers(config: pytest.Config) -> None:
    _plugin(config, "dsession").nodemanager.roots = []


def wrap_worker_start(config: pytest.Config, wrapper: Callable[..., Any]) -> None:
    """``wrapper(start, spec, ...)`` is called in place of ``start(spec, ...)``."""
    manager = _plugin(config, "dsession").nodemanager
    manager.setup_node = partial(wrapper, manager.setup_node)


def wrap_worker_restart(config: pytest.Config, wrapper: Callable[..., Any]) -> None:
    """``wrapper(restart, node)`` is called in place of ``restart(node)`` for one that crashed."""
    session = _plugin(config, "dsession")
    session._clone_node = partial(wrapper, session._clone_node)


def gateway_named(config: pytest.Config, name: str) -> Any:
    return _plugin(config, "dsession").nodemanager.group[name]


def is_down(node: Any) -> bool:
    return bool(node._down)


def is_last_worker(node: Any) -> bool:
    return bool(_plugin(node.config, "dsession")._active_nodes == {node})


def was_refused(node: Any) -> bool:
    """Whether the run goes on, and the scheduler did not accept this worker's tests."""
    session = _plugin(node.config, "dsession")
    accepted = getattr(session.sched, "node2collection", [node])  # Not every scheduler keeps it.
    return node not in accepted and not session.shuttingdown


def all_have_collected(config: pytest.Config) -> bool:
    return bool(_plugin(config, "dsession").sched.collection_is_completed)


def stop_workers(config: pytest.Config, why: str) -> None:
    _plugin(config, "dsession").shouldstop = why


def collections_agree(scheduler: Any) -> bool:
    """If they do not, this also reports how they differ."""
    return bool(scheduler._check_nodes_have_same_collection())


# execnet


def allow_threads(gateway: Any) -> None:
    """On a socket, execnet lets two threads' messages run into each other."""
    lock, write = threading.Lock(), gateway._io.write

    def write_whole(data: bytes) -> None:
        with lock:
            write(data)

    gateway._io.write = write_whole


def disconnect(gateway: Any) -> None:
    """End a connection, so that whatever waits on it fails."""
    steps = ("close_write", "close_read") if hasattr(gateway._io, "sock") else ("kill",)
    for step in steps:
        with suppress(OSError, EOFError, AttributeError):
            getattr(gateway._io, step)()


# pytest-rerunfailures


def keep_reruns_local(config: pytest.Config) -> None:
    """Have it work as it does without xdist, and not look for its controller on 127.0.0.1."""
    if plugin := _plugin(config, "rerunfailures"):
        plugin.ClientStatusDB = lambda *_: plugin.StatusDB()


def _plugin(config: pytest.Config, name: str) -> Any:
    return config.pluginmanager.get_plugin(name)
