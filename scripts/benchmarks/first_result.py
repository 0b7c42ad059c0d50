"""The demo in a fresh clone of the last commit, with an empty home and no Docker."""

from __future__ import annotations

import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .context import Context
from .figures import Figure
from .processes import execute, require
from .project import NOT_INHERITED, PROGRAMS

ROOT = Path(__file__).resolve().parents[2]
PYTHON = str(Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}"))
OF_THIS_SETUP = ("AGENTBENCH_", "DOCKER_", "PIP_CACHE_DIR", "PYTHON", "UV_CACHE_DIR", "XDG_CACHE")


def fresh_clone(home: Path) -> tuple[Path, dict[str, str]]:
    home.mkdir()
    execute(["git", "clone", "--quiet", str(ROOT), str(home / "clone")])
    env = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED + OF_THIS_SETUP)}
    return home / "clone", env | {"HOME": str(home), "DOCKER_HOST": f"unix://{home}/no-docker"}


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def demo(home: Path, arguments: list[str]) -> Iterator[Figure]:
    clone, env = fresh_clone(home)
    conftest = clone / "conftest.py"
    conftest.write_text((PROGRAMS / "probe.py").read_text() + conftest.read_text())
    env["BENCHMARK_PROBES"] = str(home)
    started, cpu = time.time(), cpu_seconds()
    done = execute([PYTHON, "scripts/demo.py", *arguments], cwd=clone, env=env, timeout=1800)
    cpu = cpu_seconds() - cpu
    ends = [end for _, end in json.loads((home / "controller.json").read_text())["spans"].values()]
    tasks = len(arguments or list(clone.glob("benchmark_tasks/*/instruction.md")))
    require(f" {tasks} passed" in done.output, f"not all {tasks} passed:\n{done.output[-3000:]}")
    yield Figure("the first graded task", min(ends) - started, "s", ("<=", 42))
    yield Figure(f"the whole demo, of {tasks} tasks", done.seconds, "s", ("<=", 84))
    yield Figure("the whole demo: CPU time", cpu, "s")


def plain_install(home: Path) -> Figure:
    clone, env = fresh_clone(home)
    steps = [PYTHON, "-m", "venv", ".venv"], [".venv/bin/pip", "install", "--quiet", "."]
    seconds = sum(execute(step, cwd=clone, env=env, timeout=1800).seconds for step in steps)
    return Figure("venv and pip install alone, with no task", seconds, "s")


def measure(context: Context) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(dir=context.scratch) as scratch:
        arguments = context.size([], quick=["benchmark_tasks/field-day-lunch-order"])
        yield from demo(Path(scratch, "demo"), arguments)
        if not context.options.quick:
            yield plain_install(Path(scratch, "pip"))
