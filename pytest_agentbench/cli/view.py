"""Serve the project's runs to a browser on this machine, and follow those under way."""

from __future__ import annotations

import argparse
import os
import socket
import sys
from pathlib import Path

from pytest_agentbench.core.config import find_project
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import printable
from pytest_agentbench.results.discovery import is_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shown", metavar="RUN", nargs="?", type=Path, help="open on this run")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(options: argparse.Namespace) -> int:
    import webbrowser

    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.report.trial_folder import home_of
    from pytest_agentbench.report.viewer.runs import ServedRuns
    from pytest_agentbench.report.viewer.server import address_of, serve

    shown = options.shown and home_of(options.shown)
    if shown and not is_run(shown):
        raise ConfigError(f"{shown} is not a run. Name a folder with run.json and trials/.")
    runs, readers = ServedRuns(find_project(Path.cwd()) or Path.cwd(), shown), project_readers()
    try:
        listener = socket.create_server(("127.0.0.1", options.port))
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"port {options.port} cannot be used ({error}). Choose another."
        ) from None
    page = address_of(next(iter(runs.by_name()))) if shown else "/"
    address = f"http://127.0.0.1:{listener.getsockname()[1]}{page}"
    print(printable(f"Serving {address} until you press Ctrl-C."), flush=True)
    # With no screen, Python would start a text browser in this very terminal.
    has_screen = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if has_screen and sys.stdout.isatty() and not options.no_browser:
        webbrowser.open(address)
    serve(listener, runs, readers)
    return 0
