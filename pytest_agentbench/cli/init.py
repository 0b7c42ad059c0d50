"""Lay out the bundled tasks, an agentbench.toml and a .gitignore entry. Nothing is overwritten."""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.files import bundled, write_atomically
from pytest_agentbench.tasks.discovery import is_task

_RUNS = ".agentbench/"
_MODELS = """
# The model that applies the rubrics. Without one, only the checks are scored.
# judge = "openai/NAME"

# [models.local]
# protocol = "openai-chat"
# name = "my-model"
# base_url = "http://127.0.0.1:8000/v1"
# api_key_env = "LOCAL_KEY"

# Your own agent: pytest --agent=mine --model=openai/NAME
"""
_AGENT = """\
[agents.mine]
files = "."                           # is copied to /agent in the sandbox,
gitignore = true                      # without what git ignores
# install = "pip install /agent"      # or "uv sync"
command = "python3 /agent/main.py"    # gets the prompt on standard input
"""
_TASK = {
    "instruction.md": """\
Add up the approved refunds in refunds.csv. Write the total to /outputs/total.txt, and say it in
your answer too.
""",
    "workspace_seed/refunds.csv": """\
order,amount,status
A-17,120,approved
A-18,75,rejected
A-19,233,approved
""",
    "task.yaml": """\
# The agent is given instruction.md, and finds workspace_seed/ at /workspace.
tags: [example]              # pytest -k matches these
agent:
  timeout_sec: 300
environment:
  allow_internet: false      # the model can always be reached
""",
    "evaluator/checks.yaml": """\
# The trial passes if every check does. The agent never sees this folder.
checks:
  - id: total
    type: number_near
    required: true                   # one failure is enough to fail a gate
    args: {file: run_outputs/total.txt, value: 353}
  - id: answer
    type: contain                    # on what the agent said, and not on a file of its own
    args: {file: run_logs/answer.md, keywords: ["353"]}
  # - id: looked_first
  #   type: tool_called
  #   args: {name: read_file, arguments: {path: refunds.csv}}
""",
    "solution/solve.sh": """\
# What --agent=oracle runs, to show that the task can be done. What it prints is its answer.
awk -F, '$3 == "approved" {sum += $2} END {print sum}' refunds.csv | tee /outputs/total.txt
""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: this one")
    parser.add_argument(
        "--minimal", action="store_true", help="write one commented task and an agent table instead"
    )


def run(options: argparse.Namespace) -> int:
    tasks = options.folder / "benchmark_tasks"
    tasks.mkdir(parents=True, exist_ok=True)
    if not options.minimal:
        _copy_bundled(tasks)
    elif _is_new(tasks / "refunds"):
        for name, text in _TASK.items():
            write_atomically(tasks / "refunds" / name, text.encode())
    if _is_new(options.folder / FILE_NAME):
        lines = _AGENT.splitlines(keepends=True)
        agent = _AGENT if options.minimal else "".join(f"# {line}" for line in lines)
        config = f'tasks = ["{tasks.name}"]\n{_MODELS}{agent}'
        (options.folder / FILE_NAME).write_text(config, "utf-8")
    _ignore_runs(options.folder / ".gitignore")
    print("Next: pytest --agent=oracle")
    return 0


def _copy_bundled(tasks: Path) -> None:
    for task in sorted(filter(is_task, bundled("benchmark_tasks").iterdir())):
        if _is_new(tasks / task.name):
            shutil.copytree(task, tasks / task.name, ignore=shutil.ignore_patterns("__pycache__"))


def _ignore_runs(file: Path) -> None:
    old = file.read_bytes() if file.exists() else b""
    if _RUNS.strip("/").encode() in (line.strip().strip(b"/") for line in old.splitlines()):
        print(f"kept    {file}")
        return
    print(f"{'updated' if file.exists() else 'created'} {file}")
    ending = b"\r\n" if b"\r\n" in old else b"\n"
    with file.open("ab") as end:
        end.write(ending * (old[-1:] not in (b"", b"\n")) + _RUNS.encode() + ending)


def _is_new(path: Path) -> bool:
    print(f"{'kept   ' if path.exists() else 'created'} {path}")
    return not path.exists()
