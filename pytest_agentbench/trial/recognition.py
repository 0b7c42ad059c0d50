"""Matching the digests that the first release stored against the tasks as they are now."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.task_version import TaskVersion, named
from pytest_agentbench.results.past import began, read_records, tell
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.versions import version_fields, version_of
from pytest_agentbench.tasks.digest import Snapshot, snapshot
from pytest_agentbench.tasks.layout import find_seed


def read_for_comparing(source: Path, project: Path) -> list[TrialRecord]:
    """The trials of a run or a summary.json, with the present digests of the unchanged tasks."""
    records = recognised(
        read_records(source), source.parent if source.is_file() else source, project
    )
    unmatched = {(one.task, one.task_path) for one in records if not one.task_files}
    for name, path in sorted(one for one in unmatched if one[1]):
        with suppress(TaskError):
            now = snapshot(project / str(path))
            if files := now.changes_from(TaskVersion(None), began(source)):
                tell(f"task {name!r} was written to after {source} was made{named(files)}.")
    return records


def recognised(records: Iterable[TrialRecord], run: Path, project: Path) -> list[TrialRecord]:
    """Where such a record's task is unchanged, add the digest and the listing that it has now."""
    records = list(records)
    groups: dict[tuple[str | None, str | None], list[TrialRecord]] = {}
    for record in records:
        if record.task_path and record.task_digest and not record.task_files:
            groups.setdefault((record.task_path, record.task_digest), []).append(record)
    found = {}
    for (path, digest), group in groups.items():
        with suppress(TaskError):
            if _matches(now := snapshot(project / str(path)), group, run):
                aliases = sorted({now.digest, *now.version.aliases} - {str(digest)})
                found[path, digest] = replace(now.version, digest=digest, aliases=aliases)
    return [
        replace(one, **version_fields(version))
        if (version := found.get((one.task_path, one.task_digest)))
        else one
        for one in records
    ]


def _matches(now: Snapshot, records: list[TrialRecord], run: Path) -> bool:
    if now.version.same_as(version_of(records[0])):
        return True
    # Once `git status` has rewritten a seed's index, only the saved workspaces hold the old one.
    seed = find_seed(now.path)
    indexes = [name for name in now.git_indexes if seed in (now.path / name).parents]
    for record in records if seed and indexes else ():
        workspace = run / record.path / "workspace"
        copies = {name: workspace / (now.path / name).relative_to(str(seed)) for name in indexes}
        if any(one == record.task_digest for one in now.released_digests(copies)):
            return True
    return False
