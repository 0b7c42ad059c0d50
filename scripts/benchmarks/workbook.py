"""Five checks on a large workbook, through the check runner."""

from __future__ import annotations

import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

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


def five_checks(rows: int) -> tuple[Check, ...]:
    def last(column: str, **wanted: object) -> dict[str, object]:
        return {"matches": [{"row": rows, "col": column, **wanted}]}

    total = (rows % 9 + 1) * price(rows)
    checks = {
        "file_format_valid": {},
        "contain": {"keywords": [f"order-{rows}", price(rows)]},
        "excel_cell_value": last("A", value=f"order-{rows}"),
        "excel_cell_number_tolerance": last("E", value=total, tolerance=0.001),
        "excel_cell_style": last("E", number_format="#,##0.00"),
    }
    file = {"file": "run_outputs/big.xlsx"}
    return tuple(Check(type, type, {**file, **args}) for type, args in checks.items())


def cost(root: Path, rows: int, name: str) -> list[Figure]:
    """Run in a fresh process, whose one child is the reader."""
    task = Task("big", root, "", checks=five_checks(rows))
    trial = Trial(
        task, TrialFiles(root, root / "trial", {}), DocumentCache(pytest_agentbench_readers())
    )
    started, used = time.perf_counter(), time.process_time()
    results = run_checks(task, trial, pytest_agentbench_check_types())
    wall, cpu = time.perf_counter() - started, time.process_time() - used
    if wrong := [one for one in results if one.status != "passed"]:
        raise RunFailed(f"these checks did not pass: {wrong}")
    own, reader = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    if not reader.ru_maxrss:
        raise RunFailed("the reader is still running, so its cost is unknown. Use more rows.")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return [
        Figure(f"{name}: wall", wall, "s"),
        Figure(f"{name}: CPU", cpu + reader.ru_utime + reader.ru_stime, "s"),
        Figure(f"{name}: the runner's peak", own.ru_maxrss // unit, "MB"),
        Figure(f"{name}: the reader's peak", reader.ru_maxrss // unit, "MB"),
    ]


def measure(context: Context) -> Iterator[Figure]:
    options = context.options
    for rows in options.rows or [100_000]:
        for kind in [options.only] if options.only else ["values", "formulas"]:
            with (
                tempfile.TemporaryDirectory(dir=context.scratch) as folder,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
            ):
                (outputs := Path(folder, "trial/outputs")).mkdir(parents=True)
                write_workbook(outputs / "big.xlsx", rows, kind == "formulas")
                yield from pool.submit(
                    cost, Path(folder), rows, f"{rows:,} rows of {kind}"
                ).result()
