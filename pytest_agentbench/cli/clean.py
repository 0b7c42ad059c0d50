"""Remove what killed runs left behind. Live runs, results and finished installs stay."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.past import tell
from pytest_agentbench.sandbox.docker_engine import connect
from pytest_agentbench.sandbox.leftovers import Leftover, on_the_engine, on_this_machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="list them, and remove nothing")


def run(options: argparse.Namespace) -> int:
    verb = "would remove" if options.dry_run else "removed"
    removed = stuck = 0
    for leftover in _leftovers():
        what = printable(f"{leftover.kind} {leftover.name}")
        try:
            if not options.dry_run:
                leftover.remove()
        except (OSError, SandboxError) as error:
            stuck += 1
            tell(f"cannot remove {what}: {error}")
        else:
            removed += 1
            print(verb, what)
    print(f"{verb} {counted(removed, 'leftover')}" if removed or stuck else "nothing to clean")
    return int(stuck > 0)


def _leftovers() -> Iterator[Leftover]:
    try:
        api = connect()
    except SandboxError:
        tell("no Docker engine answers, so no container is looked at")
    else:
        yield from on_the_engine(api)
    yield from on_this_machine()
