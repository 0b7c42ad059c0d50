"""Collecting a suite, and one ten times its size."""

from __future__ import annotations

import re
from collections.abc import Iterator
from statistics import median

from . import tasks
from .context import Context
from .figures import Figure
from .processes import require
from .project import Project, temporary_project


def collect(project: Project, count: int) -> tuple[float, float]:
    """The seconds that pytest reports, and those of its process."""
    finished = project.pytest("--agent=oracle", "--collect-only", "--color=no")
    said = re.findall(rf"^{count} tests collected in ([\d.]+)s", finished.output, re.MULTILINE)
    require(said, f"pytest did not collect {count} tasks:\n{finished.output[-1000:]}")
    return float(said[0]), finished.seconds


def measure(context: Context) -> Iterator[Figure]:
    few = context.size(200, quick=3)
    many = 10 * few
    with temporary_project(context) as small, temporary_project(context) as large:
        suites = {few: small, many: large}
        for count, project in suites.items():
            for n in range(count):
                project.add_task(f"task-{n:04}", tasks.realistic(f"task-{n:04}"))
        # A broken task is collected too, and only fails when it runs.
        small.run(context.backend, "--agent=oracle", "-k", "task-0000", passes=1)
        rounds = [
            {count: collect(project, count) for count, project in suites.items()}
            for _ in range(context.size(7, quick=1))
        ]
    reported = {count: median(one[count][0] for one in rounds) for count in suites}
    for count, bound in ((few, 1), (many, 10)):
        yield Figure(f"{count:,} tasks: pytest's time", reported[count], "s", ("<", bound))
        yield Figure(f"{count:,} tasks: the process", median(one[count][1] for one in rounds), "s")
    yield Figure(f"{many:,} tasks over {few:,}", reported[many] / reported[few], "x", ("<", 10))
