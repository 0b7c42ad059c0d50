"""Checks on a large workbook and a large CSV file, through the check runner."""

from __future__ import annotations

import datetime
import json
import multiprocessing
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Check, Task

from .context import Context
from .figures import Figure
from .processes import RunFailed

T = TypeVar("T")

TIMES_THE_PEER = ("<=", 1.5)
CSV_ROWS, CSV_PEAK = 100_000, ("<", 150)
FILE = "run_outputs/big.xlsx"
# On Linux a process inherits ru_maxrss from the one that starts it, but not this figure.
OWN_PEAK = r"int(re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1]) / 1024"
PEER = f"""
import re, sys, time
from python_calamine import CalamineWorkbook
rows = CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).to_python()
assert len(rows) == int(sys.argv[2])
print([time.process_time(), {OWN_PEAK}])
"""


def price(row: int) -> float:
    return (row * 7919 % 100_000 + 1) / 100


def write_workbook(path: Path, rows: int, formulas: bool) -> None:
    """An id, a date, a quantity, a price and their product, in the styles of a one-row file."""
    import openpyxl

    book = openpyxl.Workbook()
    book.worksheets[0]["A1"].number_format = "yyyy-mm-dd"
    book.worksheets[0]["B1"].number_format = "#,##0.00"
    book.save(small := path.with_name("small.xlsx"))
    part = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {part}:
            new.writestr(name, old.read(name))
        with new.open(part, "w") as sheet:
            sheet.write(old.read(part).partition(b"<sheetData>")[0] + b"<sheetData>")
            for n in range(1, rows + 1):
                total = f"<f>C{n}*D{n}</f>" if formulas else f"<v>{(n % 9 + 1) * price(n)}</v>"
                sheet.write(
                    f'<row r="{n}"><c r="A{n}" t="inlineStr"><is><t>order-{n}</t></is></c>'
                    f'<c r="B{n}" s="1"><v>{45000 + n % 730}</v></c>'
                    f'<c r="C{n}"><v>{n % 9 + 1}</v></c><c r="D{n}" s="2"><v>{price(n)}</v></c>'
                    f'<c r="E{n}" s="2">{total}</c></row>'.encode()
                )
            sheet.write(b"</sheetData></worksheet>")


def write_csv(path: Path, numbers: range) -> None:
    with path.open("w") as file:
        file.write("id,date,units,price\n")
        for n in numbers:
            day = datetime.date(2024, 1, 1) + datetime.timedelta(n % 730)
            file.write(f"order-{n},{day},{n % 9 + 1},{price(n):.2f}\n")


def value_checks(rows: int) -> tuple[Check, ...]:
    def last(column: str, **wanted: object) -> dict[str, object]:
        return {"matches": [{"row": rows, "col": column, **wanted}]}

    total = (rows % 9 + 1) * price(rows)
    checks = {
        "file_format_valid": {},
        "contain": {"keywords": [f"order-{rows}", price(rows)]},
        "number_near": {"value": price(rows - 1)},
        "excel_cell_value": last("A", value=f"order-{rows}"),
        "excel_cell_number_tolerance": last("E", value=total, tolerance=0.001),
        "excel_cell_comparator": last("C", comparator="lambda x: int(x) > 0"),
        "excel_cell_style": last("E", number_format="#,##0.00"),
    }
    return tuple(Check(type, type, {"file": FILE, **args}) for type, args in checks.items())


def new_trial(root: Path, checks: tuple[Check, ...] = ()) -> Trial:
    files = TrialFiles(root, root / "trial", {})
    return Trial(
        Task("big", root, "", checks=checks), files, DocumentCache(pytest_agentbench_readers())
    )


def own_peak() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def cost(root: Path, checks: tuple[Check, ...]) -> tuple[float, float, float]:
    """CPU seconds, and the runner's and the reader's peak. Run it in a fresh process."""
    trial, types = new_trial(root, checks), pytest_agentbench_check_types()
    used = time.process_time()
    results = run_checks(trial.task, trial, types)
    cpu = time.process_time() - used
    if wrong := [one for one in results if one.status != "passed"]:
        raise RunFailed(f"these checks did not pass: {wrong}")
    reader = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not reader.ru_maxrss:
        raise RunFailed("the reader is still running, so its cost is unknown. Use more rows.")
    return cpu + reader.ru_utime + reader.ru_stime, own_peak(), reader.ru_maxrss / 1024


def cell_cost(root: Path, calls: int) -> float:
    """Microseconds of CPU for a call, once the file has been read."""
    trial = new_trial(root)
    trial.cell(FILE, "A1")
    used = time.process_time()
    for row in range(1, calls + 1):
        trial.cell(FILE, f"D{row}")
    return (time.process_time() - used) / calls * 1e6


def fresh(function: Callable[..., T], *args: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def peer_cost(path: Path, rows: int) -> list[float]:
    command = [sys.executable, "-W", "ignore", "-c", PEER, str(path), str(rows)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RunFailed(f"python-calamine, of the test group, failed: {done.stderr[-500:]}")
    return list(json.loads(done.stdout))


def medians(runs: int, once: Callable[[], Sequence[float]]) -> list[float]:
    return list(map(statistics.median, zip(*(once() for _ in range(runs)), strict=True)))


def workbook_figures(root: Path, rows: int, kind: str, runs: int) -> Iterator[Figure]:
    write_workbook(path := root / "trial/outputs/big.xlsx", rows, kind == "formulas")
    cpu, runner, reader, peer_cpu, peer_peak = medians(
        runs, lambda: [*fresh(cost, root, value_checks(rows)), *peer_cost(path, rows)]
    )
    name = f"{rows:,} rows of {kind}"
    yield Figure(f"{name}: CPU", cpu, "s")
    yield Figure(f"{name}: python-calamine's CPU", peer_cpu, "s")
    yield Figure(f"{name}: CPU against it", cpu / peer_cpu, "x", TIMES_THE_PEER)
    yield Figure(f"{name}: the runner's peak", runner, "MB")
    yield Figure(f"{name}: the reader's peak", reader, "MB")
    yield Figure(f"{name}: python-calamine's peak", peer_peak, "MB")
    yield Figure(
        f"{name}: both peaks against it", (runner + reader) / peer_peak, "x", TIMES_THE_PEER
    )
    if kind == "values":
        yield Figure(f"{name}: a trial.cell call", fresh(cell_cost, root, min(rows, 10_000)), "µs")


def csv_figures(root: Path) -> Iterator[Figure]:
    write_csv(root / "gold.csv", range(1, CSV_ROWS + 1))
    write_csv(path := root / "trial/outputs/big.csv", range(CSV_ROWS, 0, -1))
    files = {"file": "run_outputs/big.csv", "expected_file": "gold.csv"}
    for how, args in (("exact", {}), ("with a tolerance", {"tolerance": {"price": 0.005}})):
        cpu, runner, reader = fresh(cost, root, (Check("table", "table_match", files | args),))
        name = f"table_match on {path.stat().st_size / 1e6:.1f} MB of CSV, {how}"
        yield Figure(f"{name}: CPU", cpu, "s")
        # The reader has ended before the rows are compared.
        yield Figure(f"{name}: peak", max(runner, reader), "MB", CSV_PEAK)


def measure(context: Context) -> Iterator[Figure]:
    options = context.options
    with tempfile.TemporaryDirectory(dir=context.scratch) as folder:
        (root := Path(folder)).joinpath("trial/outputs").mkdir(parents=True)
        for rows in options.rows or [100_000]:
            runs = context.size(5, quick=1) if rows <= 100_000 else 1
            for kind in [options.only] if options.only else ["values", "formulas"]:
                yield from workbook_figures(root, rows, kind, runs)
        if not options.only:
            yield from csv_figures(root)
