"""Have a model draft the checks, rubrics, capability flags and domain that a task lacks."""

from __future__ import annotations

import argparse
from pathlib import Path

from pytest_agentbench.core.config import config_here
from pytest_agentbench.core.text import printable
from pytest_agentbench.models.spec import resolve_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", type=Path, help="a folder with an instruction.md")
    parser.add_argument("--model", required=True, help="it is sent the task's files as they are")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.drafting.draft import Draft

    model = resolve_model(options.model, config_here())
    written = Draft(options.task, model, lambda line: print(printable(line), flush=True)).write()
    for name in written:
        print(printable(f"wrote {options.task / name}"))
    if written:
        print("These are model-written. Read them, then run agentbench validate and review.")
    else:
        print("The task lacks nothing. Remove a part to have it drafted again.")
    return 0
