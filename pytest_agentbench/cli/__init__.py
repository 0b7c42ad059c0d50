"""The agentbench command. Each module here is a subcommand, with add_arguments and run."""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from pytest_agentbench.core import host
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.text import printable

_USAGE_ERROR = 4  # The same as pytest's.


def main(arguments: Sequence[str] | None = None) -> int:
    if host.is_windows():
        print(f"agentbench: {host.NEEDS_WSL}", file=sys.stderr)
        return _USAGE_ERROR
    if arguments is None and Path(sys.argv[0]).name == "agentbench" and host.can_restart_in_utf8():
        host.restart_in_utf8()
    parser = argparse.ArgumentParser("agentbench", description="Tools around pytest-agentbench.")
    parser.add_argument(
        "--version", action="version", version=metadata.version("pytest-agentbench")
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in (found.name for found in pkgutil.iter_modules(__path__)):
        command = importlib.import_module(f"{__name__}.{name}")
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
    except BrokenPipeError:  # Whoever read our output, such as head, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BenchError, OSError) as error:
        print(f"agentbench: {printable(str(error))}", file=sys.stderr)
        return _USAGE_ERROR
    return status
