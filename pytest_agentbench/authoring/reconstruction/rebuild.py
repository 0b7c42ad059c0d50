"""The workspace as it was at the cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentbench.authoring.reconstruction.current_files import is_state, scan
from pytest_agentbench.authoring.reconstruction.cut import Cut
from pytest_agentbench.authoring.reconstruction.evidence import FileEvidence, Unproven
from pytest_agentbench.authoring.reconstruction.paths import WorkspaceRoots, covers
from pytest_agentbench.core.errors import BenchError, ConfigError, did_you_mean


class Unrecoverable(BenchError):
    """The task needs a file whose version at the cut is not known."""


@dataclass
class Seed:
    """``notes`` say what became of each path that is not simply as it is now."""

    files: dict[str, bytes] = field(default_factory=dict)
    executable: set[str] = field(default_factory=set)
    empty_folders: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    warning: str | None = None


def rebuild(
    cut: Cut,
    workspace: Path,
    roots: WorkspaceRoots,
    log: Path,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Seed:
    drop, keep = roots.given(drop), roots.given(keep)
    present = scan(workspace, log, lambda path: covers(drop, path))
    evidence = FileEvidence(cut, workspace, present, roots)
    paths = [*evidence.paths(), *present.others]
    _require_matches([*drop, *keep], [*paths, *present.left_out])
    seed = Seed(notes={path: f"left out: {why}" for path, why in present.left_out.items()})
    if evidence.times.useless:
        seed.warning = (
            f"File times tell nothing here: {evidence.times.useless}. "
            "Changes that the log does not show cannot be noticed."
        )
    lost: dict[str, Unproven] = {}
    for path in paths:
        if is_state(path) or path in present.left_out or covers(drop, path):
            continue
        is_link = covers(present.others, path)
        found = (
            Unproven("links and special files are not taken") if is_link else evidence.at_cut(path)
        )
        if isinstance(found, bytes):
            seed.files[path] = found
            if found != evidence.now(path):
                seed.notes[path] = "restored"
        elif found is None:
            if path in present.files:
                seed.notes[path] = "left out: made after the cut"
        elif found.nearest is not None and covers(keep, path):
            seed.files[path] = found.nearest
            seed.notes[path] = f"kept {found.source}, unproven"
        elif evidence.is_essential(path):
            lost[path] = found
        else:
            seed.notes[path] = f"left out: {found.reason}"
    if lost:
        raise Unrecoverable(_explain(lost, seed.warning))
    seed.executable = {path for path, status in present.files.items() if status.st_mode & 0o100}
    seed.empty_folders = [
        path
        for path, status in present.empty_folders.items()
        if evidence.times.predates_cut(status)
    ]
    return seed


def _require_matches(patterns: Sequence[str], paths: Sequence[str]) -> None:
    for pattern in patterns:
        if not any(covers([pattern], path) for path in paths):
            raise ConfigError(
                f"{pattern!r} matches no file of the workspace or the log. --drop and --keep "
                f"take paths from the workspace.{did_you_mean(pattern, paths)}"
            )


def _explain(lost: dict[str, Unproven], warning: str | None) -> str:
    lines = ["the task needs files that cannot be recovered as they were at the cut:"]
    for path, unproven in lost.items():
        offer = f" (--keep takes it {unproven.source})" if unproven.source else ""
        lines.append(f"  {path}: {unproven.reason}{offer}")
    lines.append(
        "Pass --drop PATH for a file that was not there yet or is not needed, or --keep PATH if "
        "the version named is right. Nothing was written."
    )
    return "\n".join([*lines, warning] if warning else lines)
