"""Sixteen workers whose agents mostly wait for a slow model."""

from __future__ import annotations

import io
import resource
from collections.abc import Iterator
from contextlib import suppress
from statistics import median

import docx
import openpyxl
import psutil

from . import tasks
from .context import Context
from .endpoints import paced_model, require_calls, require_judged, scripted_judge
from .figures import MB, Figure
from .processes import every_second, require
from .project import Files, temporary_project

CALLS = 3
PIECES_A_SECOND = 20
OFFICE_CHECKS = tasks.check(
    "contain", "run_outputs/memo.docx", keywords=["Region 99"]
) + tasks.check(
    "excel_cell_value", "run_outputs/orders.xlsx", matches=[{"row": 500, "col": "C", "value": 1000}]
)


def office_files() -> Files:
    memo, setup = docx.Document(), openpyxl.Workbook()
    for n in range(100):
        memo.add_paragraph(f"Region {n} is within its budget for the quarter.")
    for n in range(1, 501):
        setup.worksheets[0].append([f"order-{n}", n, f"=B{n}*2"])
    memo.save(word := io.BytesIO())
    setup.save(excel := io.BytesIO())
    return {
        "workspace_seed/memo.docx": word.getvalue(),
        "workspace_seed/orders.xlsx": excel.getvalue(),
    }


def descendants_rss() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(context: Context) -> Iterator[Figure]:
    workers, each, reply_seconds = context.size((16, 3, 6.0), quick=(2, 2, 0.3))
    totals = [0]
    with (
        temporary_project(context) as project,
        paced_model(project, seconds=reply_seconds, pieces=int(reply_seconds * PIECES_A_SECOND)),
        scripted_judge(project, seconds=reply_seconds / 6) as answered,
    ):
        steps = f"python3 client.py {CALLS} chat/completions:50", "cp *.docx *.xlsx /outputs"
        project.configure("agents.waiting", command=" && ".join([*steps, tasks.SOLVE]))
        seed = {**tasks.CLIENT, **office_files()}
        for n in range(workers * each):
            project.add_task(
                f"task-{n:02}", {**tasks.realistic(f"task-{n}", OFFICE_CHECKS), **seed}
            )
        arguments = "--agent=waiting", "--model=paced", "--bench-judge=judge", f"-n{workers}"
        before = children_cpu()
        with every_second(lambda: totals.append(descendants_rss())):
            run = project.run(context.backend, *arguments, passes=workers * each)
        cpu = children_cpu() - before
    require_calls(run, CALLS)
    require_judged(run, answered)
    require(len(run.workers) == workers, f"{len(run.workers)} of {workers} workers reported")
    peaks = [one["peak_rss"] / MB for one in run.workers]
    ideal = each * CALLS * reply_seconds
    early = sum(moment < run.last_end for moment in answered) / len(answered)
    yield Figure(f"peak RSS, largest of {workers} workers", max(peaks), "MB", ("<", 150))
    yield Figure("peak RSS, median worker", median(peaks), "MB")
    yield Figure("peak RSS, all processes together", max(totals) / MB, "MB")
    yield Figure("ideal: the model's time alone", ideal, "s")
    yield Figure("first start to last end, over the ideal", run.span / ideal, "x", ("<=", 1.15))
    yield Figure("the process, over the ideal", run.seconds / ideal, "x")
    yield Figure("CPU time", cpu, "s")
    yield Figure("cores busy, on average", cpu / run.seconds)
    yield Figure("verdicts before the last trial ended", 100 * early, "%", (">", 0))
