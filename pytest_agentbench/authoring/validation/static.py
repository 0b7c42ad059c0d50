"""What can be told of a task without running it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.authoring.finding import Finding, Topic
from pytest_agentbench.authoring.screening import screen_folder
from pytest_agentbench.authoring.validation.deliverables import deliverables, never_asked_for
from pytest_agentbench.authoring.validation.leaks import leaks
from pytest_agentbench.authoring.validation.project import bench_for
from pytest_agentbench.authoring.validation.visible import VisibleContent
from pytest_agentbench.core.errors import TaskError, describe
from pytest_agentbench.core.text import counted
from pytest_agentbench.tasks.links import link_warnings
from pytest_agentbench.trial.bench import Bench

Note = Callable[[str], None]


def static_findings(task_dir: Path, note: Note = lambda _: None) -> list[Finding]:
    """A bad task never raises; a bad project does. ``note`` hears what could not be looked at."""
    task_dir = Path(os.path.abspath(task_dir))
    bench = bench_for(task_dir)
    findings = []
    for look in (_contents(task_dir, bench), _private_data(task_dir, note)):
        try:
            for topic, text in look:
                findings.append(finding(task_dir, topic, text))
        except Exception as error:
            text = f"it could not be examined to the end: {describe(error)}"
            findings.append(finding(task_dir, "format", text))
    return list(dict.fromkeys(findings))


def finding(task_dir: Path, topic: Topic, text: str) -> Finding:
    """On one line, and with paths that start at the task."""
    return Finding(task_dir.name, topic, " ".join(text.replace(f"{task_dir}/", "").split()))


def _contents(task_dir: Path, bench: Bench) -> Iterator[tuple[Topic, str]]:
    try:
        task = bench.load(task_dir)
    except TaskError as error:
        yield from (("format", text) for text in str(error).split(f"\n{task_dir}/"))
        return
    yield from (("format", text) for text in task.warnings)
    yield from (("leakage", text) for text in link_warnings(task))
    types = bench.registry.check_types
    visible = VisibleContent(task, DocumentCache(bench.registry.readers))
    needed = deliverables(task, types)
    yield from (("fidelity", text) for text in never_asked_for(visible, needed))
    yield from (("leakage", text) for text in leaks(visible, types, needed))


def _private_data(task_dir: Path, note: Note) -> Iterator[tuple[Topic, str]]:
    screening = screen_folder(task_dir)
    values: dict[tuple[str, str], list[str]] = {}
    for hit in screening.hits:
        if hit.path == "task.toml" and "mail" in hit.kind:
            continue  # The format asks for its authors' addresses.
        values.setdefault((hit.path, hit.kind), []).append(hit.masked)
    for (path, kind), (first, *others) in values.items():
        shown = f"{first} and {len(others):,} more" if others else first
        yield "privacy", f"{path} holds what looks like private data ({kind}: {shown}). Replace it."
    gaps: dict[str, list[str]] = {}
    for path, why in screening.unscreened.items():
        gaps.setdefault(why, []).append(path)
    for why, (first, *others) in gaps.items():
        files = f"{first} and {counted(len(others), 'other')} were" if others else f"{first} was"
        note(f"{files} not fully screened for private data: {why}")
