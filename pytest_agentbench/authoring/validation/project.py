"""The user's project, as pytest would see it: its settings, and what its plugins register."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import uuid
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType

import pluggy

from pytest_agentbench.agents import builtin as agents
from pytest_agentbench.artifacts import builtin as readers
from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.checks import builtin as check_types
from pytest_agentbench.core import hookspecs
from pytest_agentbench.core.config import find_project, load_config
from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.results.past import tell
from pytest_agentbench.sandbox import builtin as backends
from pytest_agentbench.tasks import discovery
from pytest_agentbench.tasks.discovery import is_task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.settings import Settings
from pytest_agentbench.trial.task_search import find_tasks


def bench_for(task_dir: Path, sandbox: str = "auto") -> Bench:
    """The current folder's project, with its conftests from the root down to the task."""
    root = _root()
    return _bench(root, _conftests(root, [task_dir.parent]), sandbox)


def project_tasks(paths: Sequence[Path]) -> list[Path]:
    """The tasks at these paths, in the project's own formats too."""
    root = _root()
    _bench(root, _conftests(root, []), "auto")
    return find_tasks(paths, tell)


def project_readers() -> Mapping[str, Reader]:
    """Those of a run with no paths. A project that does not load costs only its own readers."""
    root = _root()
    try:
        folders = [root / name for name in load_config(root).tasks]
        return _bench(root, _conftests(root, folders), "auto").registry.readers
    except Exception as error:
        tell(f"only the built-in readers make previews: {describe(error)}")
        return readers.pytest_agentbench_readers()


def _root() -> Path:
    here = Path.cwd()
    # What lies in a run was written by an agent, and is never imported.
    if runs := [one for one in (here, *here.parents) if is_run(one)]:
        here = runs[-1].parent
    tasks_above = [one for one in (here, *here.parents) if is_task(one, strict=True)]
    return find_project(here) or (tasks_above[-1].parent if tasks_above else here)


def _conftests(root: Path, folders: Iterable[Path]) -> tuple[Path, ...]:
    """Those from the root down to each folder."""
    below = (one for end in folders for one in (*reversed(end.parents), end) if root in one.parents)
    files = (
        folder / "conftest.py"
        for folder in dict.fromkeys((root, *below))
        if not is_task(folder, strict=True)
    )
    return tuple(file for file in files if file.is_file())


@cache
def _bench(root: Path, conftests: tuple[Path, ...], sandbox: str) -> Bench:
    manager = _Manager("pytest")
    manager.add_hookspecs(hookspecs)
    plugins: list[object] = [agents, readers, check_types, backends, discovery, *_installed()]
    for file in conftests:
        plugins += _load(file)
    for plugin in plugins:
        if not manager.is_registered(plugin):
            manager.register(plugin, str(id(plugin)))
    discovery.use_formats(manager.hook.pytest_agentbench_task_formats())
    registry = Registry.gather(manager.hook)
    return Bench(Settings(sandbox=sandbox), load_config(root), registry, tell, History())


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        """As in pytest, a hook is known by its name and needs no decorator."""
        if not name.startswith("pytest_agentbench_") or not hasattr(hookspecs, name):
            return None
        return super().parse_hookimpl_opts(plugin, name) or pluggy.HookimplOpts(
            wrapper=False,
            hookwrapper=False,
            optionalhook=False,
            tryfirst=False,
            trylast=False,
            specname=None,
        )


def _installed() -> list[object]:
    if os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        return []
    plugins = []
    for entry in metadata.entry_points(group="pytest11"):
        try:
            plugins.append(entry.load())
        except Exception as error:
            tell(f"the pytest plugin {entry.name} could not be loaded: {describe(error)}")
    return plugins


@cache
def _load(file: Path) -> list[ModuleType]:
    """A conftest, after the modules that its ``pytest_plugins`` names."""
    top = next(one for one in file.parents if not (one / "__init__.py").is_file())
    package = ".".join(file.parent.relative_to(top).parts)
    name = f"{package}.conftest" if package else f"conftest_{uuid.uuid4().hex}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(top))
    try:
        spec.loader.exec_module(module)
        named = getattr(module, "pytest_plugins", ())
        names = named.split(",") if isinstance(named, str) else named
        return [*map(importlib.import_module, names), module]
    except Exception as error:
        raise ConfigError(f"{file} could not be loaded: {describe(error)}") from error
