"""Open a shell in a task's sandbox, or on a trial's files, and run the checks on leaving."""

from __future__ import annotations

import argparse
import signal
import subprocess
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.results.discovery import MANIFEST
from pytest_agentbench.results.past import read_record, read_stored
from pytest_agentbench.results.rerun import trial_options
from pytest_agentbench.results.run import RECORD

_CONDITIONS = ("noise", "only-repeat", "faults", "internet", "seed", "sandbox", "image")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a task, or RUN/trials/NAME")
    parser.add_argument("--sandbox", metavar="NAME", help="docker, bubblewrap, kubernetes or auto")
    parser.add_argument("--noise", choices=("normal", "low", "medium", "high"))
    parser.add_argument("--faults", choices=("on", "off"))
    parser.add_argument("--seed", type=int, metavar="N", help="of faults and noise")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.validation.project import project_tasks
    from pytest_agentbench.authoring.validation.trials import pytest_command
    from pytest_agentbench.core.scratch import Scratch

    path = options.path.resolve()
    task, given = _of_trial(path) if (path / RECORD).is_file() else (path, {"shell": ""})
    if len(tasks := project_tasks([task]) if task.is_dir() else []) != 1:
        raise ConfigError(
            f"{options.path} is neither one task nor a trial. Name the folder of one."
        )
    given |= {
        name: one for name in _CONDITIONS if (one := getattr(options, name, None)) is not None
    }
    words = [f"--bench-{name}={value}" for name, value in given.items()]
    with Scratch() as scratch:
        quiet = "-qq", "--no-summary", "--bench-agent=shell"
        command = pytest_command(tasks[0].absolute(), scratch, *quiet, *words)
        with subprocess.Popen(command) as child:
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # The child cleans up.
            try:
                return child.wait()
            finally:
                signal.signal(signal.SIGINT, before)


def _of_trial(folder: Path) -> tuple[Path, dict[str, object]]:
    """Its task, and the options that give its conditions."""
    record = read_record(folder)
    if not record.task_path:
        raise ConfigError(f"{folder} never started ({record.reason}). Name its task instead.")
    roots = (find_project(Path.cwd()), Path.cwd(), *folder.parents)
    tasks = (root / record.task_path for root in roots if root)
    if not (task := next((one for one in tasks if one.is_dir()), None)):
        raise ConfigError(f"its task {record.task_path} is not here. Run this in its project.")
    manifest = folder.parent.parent / MANIFEST
    options = trial_options(
        record, read_stored(manifest).get("settings", {}) if manifest.is_file() else {}
    )
    kept = {name: one for name, one in options.items() if name in _CONDITIONS}
    return task, {**kept, **({"only-arm": record.arm} if record.arm else {}), "shell": folder}
