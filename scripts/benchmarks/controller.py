"""The controller's memory over a run as large as the paper's."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree import ElementTree

from . import tasks
from .context import Context
from .endpoints import require_judged, scripted_judge
from .figures import MB, Figure
from .processes import require
from .project import temporary_project


def measure(context: Context) -> Iterator[Figure]:
    count, repeats = context.tasks_and_repeats((200, 20), quick=(4, 2))
    trials = count * repeats
    with temporary_project(context) as project, scripted_judge(project) as answered:
        for n in range(count):
            project.add_task(f"task-{n:03}", tasks.realistic(f"task-{n:03}"))
        arguments = "--agent=oracle", "--bench-judge=judge", "--junitxml=junit.xml", "-n3"
        run = project.run(context.backend, *arguments, f"--bench-repeats={repeats}", passes=trials)
        scored = ElementTree.parse(project.root / "junit.xml").findall(".//property[@name='final']")
    require_judged(run, answered)
    require(len(scored) == trials, f"the JUnit file scores {len(scored)} of {trials} trials")
    yield Figure(f"peak RSS, {trials:,} trials", run.controller["peak_rss"] / MB, "MB", ("<", 500))
    yield Figure("peak RSS, largest worker", max(one["peak_rss"] for one in run.workers) / MB, "MB")
    yield Figure("the process", run.seconds, "s")
