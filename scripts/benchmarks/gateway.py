"""What the relay and the gateway add before an agent sees the first text of a streamed reply."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from statistics import median, quantiles

from . import tasks
from .context import BACKENDS, Context
from .endpoints import paced_model, require_calls
from .figures import Figure
from .processes import execute
from .project import PROGRAMS, temporary_project

PATHS = {"same protocol": "chat/completions", "translated": "messages"}
KILOBYTES = {"small": 0, "200 KB": 200}
CASES = [f"{path}:{size}" for path, size in product(PATHS.values(), KILOBYTES.values())]
STATISTICS = {"median": median, "p95": lambda times: quantiles(times, n=20, method="inclusive")[-1]}


def measure(context: Context) -> Iterator[Figure]:
    calls = context.size(51, quick=4)
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    firsts: dict[str, list[float]] = defaultdict(list)

    def note(route: str, printed: str) -> None:
        timed = json.loads(printed)
        firsts[route].append(timed[CASES[0]][0])
        for case in CASES:
            seconds[route, case] += timed[case][1:]

    with temporary_project(context) as project, paced_model(project, seconds=0.02, pieces=1) as url:
        arguments = [str(calls), *CASES]
        client = f"python3 client.py {' '.join(arguments)} >/outputs/seconds.json"
        project.configure("agents.client", command=f"{client} && {tasks.SOLVE}")
        project.add_task("stream", {**tasks.trivial(), **tasks.CLIENT})
        direct = project.env | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        for _ in range(context.size(2, quick=1)):
            command = [sys.executable, "-I", str(PROGRAMS / "client.py"), *arguments]
            note("direct", execute(command, env=direct).output)
            for backend in filter(context.uses, BACKENDS):
                run = project.run(backend, "--agent=client", "--model=paced", passes=1)
                require_calls(run, calls * len(CASES))
                note(
                    backend,
                    (run.folder / run.trials[0]["path"] / "outputs/seconds.json").read_text(),
                )

    yield Figure("direct, small: median", 1000 * median(seconds["direct", CASES[0]]), "ms")
    for backend in BACKENDS:
        if not context.uses(backend):
            yield Figure(backend, None)
            continue
        for case, (protocol, size) in zip(CASES, product(PATHS, KILOBYTES), strict=True):
            for name, statistic in STATISTICS.items():
                added = statistic(seconds[backend, case]) - statistic(seconds["direct", case])
                yield Figure(
                    f"{backend}, {protocol}, {size}: {name}", 1000 * added, "ms", ("<", 10)
                )
        added = median(firsts[backend]) - median(firsts["direct"])
        yield Figure(f"{backend}: a process's first call", 1000 * added, "ms")
