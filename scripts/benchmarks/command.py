"""The command line: which parts run, and where their figures go."""

from __future__ import annotations

import argparse
import importlib
import json
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from . import machine
from .context import BACKENDS, Context
from .figures import Figure, table
from .processes import RunFailed

DEFAULT = ("trial", "service", "collection", "gateway", "workers", "storage")
# A child inherits its parent's peak memory, so the two parts that read it from getrusage go first.
PARTS = ("report", "workbook", "startup", *DEFAULT, "controller", "soak")
PARTS += ("balance", "repeats", "judge_cache", "replay", "first_result")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measure the harness against its speed targets.")
    add = parser.add_argument
    add(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}. Default: {' '.join(DEFAULT)}"
    )
    add("--harbor", type=Path, metavar="PATH", help="Harbor's program, to run beside `trial`")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    add("--quick", action="store_true", help="tiny sizes, to try the command itself")
    add("--sandbox", choices=BACKENDS, help="use only this back end")
    add("--trials", type=int, help="controller and soak: about this many (4000, 1000)")
    add("--tasks", type=int, help="report: tasks of 16 trials each (250)")
    add("--keep", type=Path, metavar="DIR", help="report: write the run here, and leave it")
    add("--rows", type=int, nargs="+", help="workbook: the sheet's rows (100000)")
    add("--only", choices=("values", "formulas"), help="workbook: one kind of sheet")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"no part is called {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    if options.trials is not None and options.trials < 1:
        parser.error("--trials must be 1 or more")
    if options.harbor and not options.harbor.is_file():
        parser.error(f"--harbor: {options.harbor} is not a file")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    return options


def run_part(name: str, context: Context) -> Iterator[Figure]:
    print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
    started = time.perf_counter()
    try:
        yield from importlib.import_module(f".{name}", __package__).measure(context)
    except RunFailed as error:
        print(error, file=sys.stderr)
        yield Figure("a run did not do its work", None, failed=True)
    print(f"{time.perf_counter() - started:.0f} s", file=sys.stderr)


def main() -> int:
    options = parse()
    # A shell's background job ignores SIGINT, and so would the runs that we stop with it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    chosen = set(options.parts or DEFAULT)
    if "soak" in chosen:
        chosen.add("controller")
    description = machine.describe()
    figures: list[tuple[str, Figure]] = []
    interrupted = False
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        try:
            for name in filter(chosen.__contains__, PARTS):
                figures.extend(
                    (name, one) for one in run_part(name, Context(Path(scratch), options))
                )
        except KeyboardInterrupt:
            interrupted = True
            print("interrupted, so the table is incomplete", file=sys.stderr)
    print(f"\n{description}\n\n{table(figures)}")
    if options.quick or options.trials:
        print("\nThe targets are for the full sizes, not for --quick or --trials.")
    if options.json:
        rows = [{"part": part, **figure.as_json()} for part, figure in figures]
        sizes = {"quick": options.quick, "trials": options.trials}
        result = {"machine": description, **sizes, "figures": rows}
        options.json.write_text(json.dumps(result, indent=2) + "\n")
    return 130 if interrupted else int(any(figure.failed for _, figure in figures))
