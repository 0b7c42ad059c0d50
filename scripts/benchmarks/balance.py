"""How near the ideal four workers finish trials of very unequal length."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from . import tasks
from .context import Context
from .figures import Figure
from .project import temporary_project

WORKERS = 4
ORDERS = 20
SLEEPS = (12, 9, 7, 5, 4, 3, 3, 2, 2, 1.5, 1.5, 1, 1, 1, *[0.5] * 5, *[0.2] * 5)
RUNS = {"first run": (), "second run": (), "--dist worksteal": ("--dist=worksteal",)}


def measure(context: Context) -> Iterator[Figure]:
    over: dict[str, list[float]] = defaultdict(list)
    for order in range(context.size(ORDERS, quick=1)):
        sleeps = context.size(list(SLEEPS), quick=[one / 10 for one in SLEEPS[::3]])
        random.Random(order).shuffle(sleeps)
        with temporary_project(context) as project:
            for n, sleep in enumerate(sleeps):
                project.add_task(f"task-{n:02}", tasks.trivial(f"sleep {sleep}"))
            for name, options in RUNS.items():
                if name == "second run" and order:  # It sorts the trials, so one order will do.
                    continue
                arguments = ("--agent=oracle", f"-n{WORKERS}", *options)
                run = project.run(context.backend, *arguments, passes=len(sleeps))
                ideal = max(*run.durations, sum(run.durations) / WORKERS)
                over[name].append(100 * (run.span / ideal - 1))
    first, second, peer = (fmean(over[name]) for name in RUNS)
    yield Figure("first run: over the ideal", first, "%", ("<=", peer))
    yield Figure("--dist worksteal: over the ideal", peer, "%")
    yield Figure("second run: over the ideal", second, "%", ("<=", 10))
