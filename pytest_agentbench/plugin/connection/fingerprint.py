"""Making sure that a worker on another machine would run the same experiment."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pytest_agentbench
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.task_search import find_tasks

_MOST_NAMED = 5


def fingerprint(bench: Bench, paths: Sequence[str]) -> dict[str, str]:
    """A task's files can be large, so they are compared only when its turn comes."""
    root = bench.config.root
    places = (root / path.partition("::")[0] for path in paths)
    tasks = find_tasks(place for place in places if place.exists())
    above = {root, *(one for task in tasks for one in task.parents if one.is_relative_to(root))}
    conftests = filter(Path.is_file, (folder / "conftest.py" for folder in above))
    source = Path(pytest_agentbench.__file__).parent
    own = (one for one in source.rglob("*.py") if "_bundled" not in one.relative_to(source).parts)
    return {
        "pytest-agentbench": _digest(sorted(own)),
        **{bench.config.relative(file): _digest([file]) for file in conftests},
        **{f"agent {name!r}": str(agent.version) for name, agent in bench.agents.items()},
        **{f"model {name!r}": bench.model(name).name for name in bench.live_models},
        **{f"task {bench.config.relative(task)}": "" for task in tasks},
    }


def require_same(ours: Mapping[str, str], controllers: Mapping[str, str]) -> None:
    differing = sorted({name for name, _ in ours.items() ^ controllers.items()})
    if differing:
        more = f" and {len(differing) - _MOST_NAMED} more" if differing[_MOST_NAMED:] else ""
        raise ConfigError(
            f"it differs from the controller in {', '.join(differing[:_MOST_NAMED])}{more}. "
            "Give it the same checkout and release, and name that folder with //chdir=."
        )


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
