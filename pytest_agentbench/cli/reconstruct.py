"""Turn a request from a logged conversation into a task, with the workspace as it was then."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "log", metavar="LOG", type=Path, help="from Claude Code, OpenCode or Codex; ATIF; chat JSON"
    )
    add("--workspace", metavar="DIR", type=Path, help="where the agent worked, as it is now")
    add("--out", metavar="TASK", type=Path, help="a folder that does not exist yet")
    add("--request", metavar="N[-M]", help="cut before N, and merge N to M; default: list them")
    add("--model", help="have this model word the instruction, and propose the request")
    add("--allow-thin", action="store_true", help="take a conversation with little in it")
    for option, value, meaning in (
        ("--drop", "PATH", "leave out this file, folder or glob"),
        ("--keep", "PATH", "take the nearest version where the one at the cut is not proven"),
        ("--redact", "WORD", "also replace this name or word"),
    ):
        add(option, metavar=value, action="append", default=[], help=f"{meaning}; repeatable")


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.reconstruction.command import reconstruct

    reconstruct(options)
    return 0
