"""A user's project in a temporary folder, and real pytest runs in it."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .context import Context
from .processes import Finished, execute, require

PROGRAMS = Path(__file__).with_name("programs")
NOT_INHERITED = ("PYTEST_", "OPENAI_", "ANTHROPIC_", "AGENTBENCH_JUDGE_CACHE")
Files = Mapping[str, str | bytes]


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass(frozen=True)
class Run:
    """`controller` and `workers` are what programs/probe.py saw in each process."""

    seconds: float
    folder: Path
    trials: list[dict[str, Any]]
    controller: dict[str, Any]
    workers: list[dict[str, Any]]

    @property
    def durations(self) -> list[float]:
        return [stop - start for start, stop in self.controller["spans"].values()]

    @property
    def last_end(self) -> float:
        return max(stop for _, stop in self.controller["spans"].values())

    @property
    def span(self) -> float:
        return self.last_end - min(start for start, _ in self.controller["spans"].values())


class Project:
    def __init__(self, home: Path, cache: Path) -> None:
        self.root, self.tmp, self.cache = home / "project", home / "tmp", cache
        self._probes = home / "probes"
        self.tmp.mkdir()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)} | {
            "AGENTBENCH_CACHE": str(cache),
            "TMPDIR": str(self.tmp),
            "BENCHMARK_PROBES": str(self._probes),
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        probe = (PROGRAMS / "probe.py").read_text()
        write_files(self.root, {"agentbench.toml": "", "pytest.ini": "", "conftest.py": probe})

    def configure(self, table: str, **values: str) -> None:
        lines = [f"[{table}]", *(f"{key} = {json.dumps(value)}" for key, value in values.items())]
        with (self.root / "agentbench.toml").open("a") as file:
            file.write("\n".join(lines) + "\n")

    def add_task(self, name: str, files: Files) -> None:
        write_files(self.root / "benchmark_tasks" / name, files)

    def pytest(self, *arguments: str, timeout: float = 600) -> Finished:
        shutil.rmtree(self._probes, ignore_errors=True)
        self._probes.mkdir()
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        return execute(command, cwd=self.root, env=self.env, timeout=timeout)

    def run(self, backend: str, *arguments: str, passes: int) -> Run:
        """Run trials, of which there must be `passes`, all passed."""
        summaries = ".agentbench/runs/*/summary.json"
        earlier = set(self.root.glob(summaries))
        finished = self.pytest(f"--bench-sandbox={backend}", *arguments, timeout=900 + 5 * passes)
        new = {path.resolve() for path in self.root.glob(summaries)} - set(
            map(Path.resolve, earlier)
        )
        require(len(new) == 1, f"expected one new run directory:\n{finished.output[-3000:]}")
        summary = new.pop()
        trials = json.loads(summary.read_text())["trials"]
        passed = sum(one["status"] == "finished" and one["complete"] for one in trials)
        require(
            passed == len(trials) == passes,
            f"{passed} of {len(trials)} trials finished and passed, not {passes}",
        )
        probes = {path.stem: json.loads(path.read_text()) for path in self._probes.iterdir()}
        controller = probes.pop("controller")
        require(len(controller["spans"]) == passes, "pytest did not report each trial once")
        return Run(finished.seconds, summary.parent, trials, controller, list(probes.values()))


@contextmanager
def temporary_project(context: Context) -> Iterator[Project]:
    with tempfile.TemporaryDirectory(dir=context.scratch) as home:
        yield Project(Path(home), context.scratch / "cache")
