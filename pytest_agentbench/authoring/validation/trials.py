"""The trials that validate a task. pytest runs them, in a process of its own."""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import msgspec

from pytest_agentbench.agents.baselines import Noop, Oracle, WrongSolution
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Agent
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.tasks.loader import load_task
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import find
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.settings import Variant, name_variants

IDLE = Variant("noop")
SOLUTION = Variant("oracle")
DISTURBED = Variant("oracle", noise="high")
OUTCOMES = "outcomes.json"
_LAST_LINES = 30


def wrong_solutions(task: Task) -> dict[str, Variant]:
    scripts = sorted(task.solution_dir.glob("wrong/*.sh")) if task.solution_dir else ()
    return {script.name: Variant(f"wrong@{script.name}") for script in scripts}


def fails_by_faults(task_dir: Path, variant: Variant) -> bool:
    """A wrong solution may be wrong only in how it meets a fault, if the task has its own."""
    files = (f"{kind}_faults.{end}" for kind in ("network", "tool") for end in ("yaml", "yml"))
    return "@" in variant.agent and find(task_dir, *files) is not None


class ValidationBench(Bench):
    """Its agents are always ours, whatever the project calls its own."""

    def plan(self, task_dir: Path) -> None:
        task = load_task(task_dir)
        # A task that brings its own container does not claim to be solvable under our faults.
        right = [SOLUTION] if task.container else [SOLUTION, DISTURBED]
        solved = [*right, *wrong_solutions(task).values()] if task.has_solution else []
        self.variants = name_variants([IDLE, *solved])
        self.agents = {one.agent: self.new_agent(one.agent) for one in self.variants.values()}

    def new_agent(self, label: str) -> Agent:
        if script := label.partition("@")[2]:
            return WrongSolution(script)
        return Oracle() if label == SOLUTION.agent else Noop()


def pytest_command(task: Path, scratch: Path, *options: str) -> list[str]:
    """Runs one task, with the project's conftest.py files but not its choice of tests."""
    return [
        *(sys.executable, "-P", "-m", "pytest", "-p", "agentbench", "-p", "xdist", *options),
        # These undo what the project's addopts may ask for.
        *("-n0", "-k", "", "-m", "", "--capture=no", "-W", "default::UserWarning"),
        *(f"--junitxml={scratch}/junit.xml", "-o", f"cache_dir={scratch}/cache"),
        str(task),
    ]


def run_trials(bench: Bench, task: Task, scratch: Path) -> dict[Variant, list[TrialRecord]]:
    """The project's fixtures may skip a trial, or give it parameters and so several records."""
    options = "--bench-agent=noop", f"--bench-sandbox={bench.backend_name}"
    command = pytest_command(task.path, scratch, *options, f"--bench-validate={scratch}")
    ended = subprocess.run(
        command, cwd=bench.config.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    if not (file := scratch / OUTCOMES).is_file():
        said = ended.stdout.decode(errors="replace").splitlines()[-_LAST_LINES:]
        first = f"pytest could not run {task.name} in this project (status {ended.returncode})."
        raise ConfigError("\n".join([first, *said]))
    records = defaultdict(list)
    for variant, record in json.loads(file.read_text()):
        records[Variant(**variant)].append(msgspec.convert(record, TrialRecord))
    return records
