"""A thousand trials in one process, which must not grow or leave anything."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator

from . import tasks
from .context import BACKENDS, Context
from .endpoints import paced_model, require_calls, require_judged, scripted_judge
from .figures import MB, Figure
from .leftovers import adopting_orphans, inventory, left_since
from .processes import require
from .project import Files, Run, temporary_project

CALLS = 2
HOST = "rates.example.com"
NETWORK_FAULTS = (
    {"kind": "dns_fail"},
    {"kind": "block_ip", "host": HOST},
    {"kind": "latency_loss", "delay_ms": 5, "loss_percent": 0},
)
AGENT = f"""
sleep 600 &
date
python3 -c 'import urllib.request as web; web.urlopen("http://{HOST}/", timeout=10).read()'
python3 client.py 1 chat/completions:10 messages:10 && {tasks.SOLVE}
"""


def task(n: int) -> Files:
    network = {**NETWORK_FAULTS[n % len(NETWORK_FAULTS)], "duration_seconds": 60}
    tool = {"kind": "SERVICE_BUSY", "max_injections": 1}
    return {
        **tasks.realistic(f"task-{n}"),
        **tasks.CLIENT,
        f"web/{HOST}/index.html": "<p>The rate is 4.2%.</p>",
        "network_faults.yaml": json.dumps({"startup_faults": [network]}),
        "tool_faults.yaml": json.dumps({"tools": {"date": {"faults": [tool]}}}),
    }


def require_conditions(run: Run) -> None:
    for trial in run.trials:
        layers = {one["layer"] for one in trial["faults"]["met"]}
        require(len(layers) == 2, f"{trial['path']} did not meet both kinds of fault: {layers}")
        require(trial["distractors"], f"{trial['path']} had no noise")


def growth(run: Run, what: str) -> int:
    """A leak lifts the lowest level; work in the background only adds peaks."""
    levels = [one[what] for one in run.controller["levels"]]
    tenth = max(2, len(levels) // 10)
    return min(levels[-tenth:]) - min(levels[tenth : 2 * tenth])


def soak(context: Context, backend: str) -> Iterator[Figure]:
    count, repeats = context.tasks_and_repeats((10, 100), quick=(3, 3))
    with (
        temporary_project(context) as project,
        paced_model(project, seconds=0.01, pieces=5),
        scripted_judge(project) as answered,
        adopting_orphans(),
    ):
        project.env["BENCHMARK_LEVELS"] = "1"
        project.configure("agents.busy", command=AGENT)
        for n in range(count):
            project.add_task(f"task-{n}", task(n))
        arguments = "--agent=busy", "--model=paced", "--bench-judge=judge", "--bench-noise=high"
        # What is made once and kept, such as an install, is made now.
        project.run(backend, *arguments, passes=count)
        answered.clear()
        before = inventory(project, backend)
        run = project.run(backend, *arguments, f"--bench-repeats={repeats}", passes=count * repeats)
        left = left_since(before, project, backend)
    require_calls(run, CALLS)
    require_judged(run, answered)
    require_conditions(run)
    yield Figure(f"{backend}: {count * repeats:,} trials", run.seconds, "s")
    for what in ("descriptors", "threads", "child processes"):
        yield Figure(f"{backend}: {what}, late less early", growth(run, what), target=("<=", 0))
    yield Figure(f"{backend}: RSS, late less early", growth(run, "rss") / MB, "MB")
    for kind, found in left.items():
        if found:
            print(f"{backend} left {kind}:", *list(found)[:5], file=sys.stderr)
        if kind != "containers" or backend == "docker":
            yield Figure(f"{backend}: {kind} left", len(found), target=("<=", 0))


def measure(context: Context) -> Iterator[Figure]:
    for backend in BACKENDS:
        yield from soak(context, backend) if context.uses(backend) else [Figure(backend, None)]
