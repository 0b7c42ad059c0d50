"""What one more trivial trial costs, beside a bare container and Harbor."""

from __future__ import annotations

import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from . import harbor, tasks
from .context import Context
from .figures import Figure
from .processes import docker, require
from .project import Project, temporary_project

TARGETS = {"docker": ("<=", 1.5), "bubblewrap": ("<=", 0.35)}
OURS_ON_THEIRS = "docker, on Harbor's task"
HARBORS = {"Harbor": False, "Harbor with init": True}


@dataclass(frozen=True)
class Contender:
    """`seconds` runs that many trials in one process."""

    seconds: Callable[[int], float]
    few: int
    many: int

    def slope_and_start(self) -> tuple[float, float]:
        short, long = self.seconds(self.few), self.seconds(self.many)
        slope = (long - short) / (self.many - self.few)
        return slope, short - slope * self.few


def ours(project: Project, backend: str, trials: int) -> float:
    run = project.run(backend, "--agent=oracle", f"--bench-repeats={trials}", passes=trials)
    faults = [one["faults"] for one in run.trials]
    require(all(one["network"] and one["tools"] for one in faults), "faults were off")
    return run.seconds


def ours_on_harbors_task(project: Project, trials: int) -> float:
    return project.run(
        "docker", "--agent=oracle", f"--bench-repeats={trials}", passes=trials
    ).seconds


def bare(image: str, label: str) -> float:
    started = time.perf_counter()
    container = docker("run", "-d", "--network=none", f"--label={label}", image, "sleep", "600")
    docker("exec", container, "bash", "-c", "echo 42 >/tmp/answer.md")
    answer = docker("exec", container, "cat", "/tmp/answer.md")
    docker("rm", "-f", container)
    require(answer == "42", f"the bare container answered {answer!r}")
    return time.perf_counter() - started


def measure(context: Context) -> Iterator[Figure]:
    label = f"agentbench-benchmark={uuid.uuid4().hex}"
    sizes = context.size({"docker": 17, "bubblewrap": 42}, quick={"docker": 4, "bubblewrap": 6})
    rounds: dict[str, list[tuple[float, float]]] = defaultdict(list)
    bares: list[float] = []
    with temporary_project(context) as project, temporary_project(context) as theirs:
        project.add_task("trivial", tasks.trivial())
        contenders, image = {}, None
        for backend in filter(context.uses, TARGETS):
            warm_up = project.run(backend, "--agent=oracle", passes=1)
            contenders[backend] = Contender(partial(ours, project, backend), 2, sizes[backend])
            if backend == "docker":
                image = warm_up.trials[0]["sandbox"]["image"]
        if image:
            theirs.add_task("trivial", harbor.task(image, label, init=True))
            seconds = partial(ours_on_harbors_task, theirs)
            seconds(1)
            contenders[OURS_ON_THEIRS] = Contender(seconds, 2, sizes["docker"])
        if image and (program := context.options.harbor):
            harbor.warm_up(program, context.scratch)
            for name, init in HARBORS.items():
                seconds = partial(harbor.seconds, program, context.scratch, image, label, init)
                contenders[name] = Contender(seconds, 1, 2)
        try:
            for _ in range(context.size(3, quick=1)):
                for name, contender in contenders.items():
                    if image:
                        bares += [bare(image, label) for _ in range(context.size(2, quick=1))]
                    rounds[name].append(contender.slope_and_start())
        finally:
            if image and (left := docker("ps", "-aq", f"--filter=label={label}").split()):
                docker("rm", "-f", *left)
    yield from figures(median(bares) if bares else None, rounds)


def figures(
    baseline: float | None, rounds: dict[str, list[tuple[float, float]]]
) -> Iterator[Figure]:
    yield Figure("bare docker run, two execs and rm", baseline, "s")
    slopes = {}
    for name in (*TARGETS, OURS_ON_THEIRS, *HARBORS):
        slope, start = (
            map(median, zip(*rounds[name], strict=True)) if rounds[name] else (None, None)
        )
        slopes[name] = slope
        ratio = slope / baseline if slope is not None and baseline else None
        yield Figure(f"{name}: a trial", slope, "s")
        yield Figure(f"{name}: a trial over bare", ratio, "x", TARGETS.get(name))
        yield Figure(f"{name}: start-up", start, "s")
    own, harbors = slopes[OURS_ON_THEIRS], slopes["Harbor with init"]
    share = own / harbors if own and harbors else None
    yield Figure(f"{OURS_ON_THEIRS}: a trial over Harbor with init", share, "x", ("<=", 0.2))
