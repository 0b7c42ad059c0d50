"""Lay out the bundled tasks and an agentbench.toml. Nothing that exists is changed."""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.files import bundled
from pytest_agentbench.tasks.discovery import is_task

_CONFIG = """\
tasks = ["benchmark_tasks"]

# The model that applies the rubrics. Without one, only the checks are scored.
# judge = "openai/NAME"

# [models.local]
# protocol = "openai-chat"
# name = "my-model"
# base_url = "http://127.0.0.1:8000/v1"
# api_key_env = "LOCAL_KEY"

# Your own agent: pytest --agent=mine --model=local
# [agents.mine]
# files = "./dist"
# command = "python3 /agent/main.py"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: this one")


def run(options: argparse.Namespace) -> int:
    tasks = options.folder / "benchmark_tasks"
    tasks.mkdir(parents=True, exist_ok=True)
    for task in sorted(filter(is_task, bundled("benchmark_tasks").iterdir())):
        if _is_new(tasks / task.name):
            shutil.copytree(task, tasks / task.name, ignore=shutil.ignore_patterns("__pycache__"))
    if _is_new(options.folder / FILE_NAME):
        (options.folder / FILE_NAME).write_text(_CONFIG, "utf-8")
    print("Next: pytest --agent=oracle")
    return 0


def _is_new(path: Path) -> bool:
    print(f"{'kept   ' if path.exists() else 'created'} {path}")
    return not path.exists()
