"""How near the ideal four workers finish trials of very unequal length."""

from __future__ import annotations

import random
from collections.abc import Iterator

from . import tasks
from .context import Context
from .figures import Figure
from .project import temporary_project

WORKERS = 4
SLEEPS = (12, 9, 7, 5, 4, 3, 3, 2, 2, 1.5, 1.5, 1, 1, 1, *[0.5] * 5, *[0.2] * 5)
RUNS = (
    ("first run", (), None),
    ("second run", (), ("<=", 10)),
    ("--dist worksteal", ("--dist=worksteal",), None),
)


def measure(context: Context) -> Iterator[Figure]:
    sleeps = context.size(list(SLEEPS), quick=[one / 10 for one in SLEEPS[::3]])
    random.Random(0).shuffle(sleeps)
    with temporary_project(context) as project:
        for n, sleep in enumerate(sleeps):
            project.add_task(f"task-{n:02}", tasks.trivial(f"sleep {sleep}"))
        for name, options, target in RUNS:
            arguments = ("--agent=oracle", f"-n{WORKERS}", *options)
            run = project.run(context.backend, *arguments, passes=len(sleeps))
            ideal = max(*run.durations, sum(run.durations) / WORKERS)
            yield Figure(f"{name}: over the ideal", 100 * (run.span / ideal - 1), "%", target)
