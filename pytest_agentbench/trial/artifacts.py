"""The files that a task with its own containers asks to have kept."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_agentbench.core.containers import MAIN, Artifact, Verifier
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox

_ALWAYS = Artifact("/logs/artifacts")


def collect_artifacts(
    verifier: Verifier, containers: Mapping[str, ImageSandbox], folder: Path
) -> list[str]:
    """Run the hooks and copy the artifacts out, the agent's container first. Returns notes."""
    notes = []
    for name, sandbox in containers.items():
        for hook in (one for one in verifier.hooks if one.service.lower() == name):
            user = None if hook.user is None else str(hook.user)
            shell = "bash" if name == MAIN else "sh"
            done = sandbox.execute([shell, "-c", hook.command], user=user, timeout=hook.timeout_sec)
            if done.exit_code:
                notes.append(f"a collect hook in {name} exited with status {done.exit_code}")
        for artifact, source, place in _placed(verifier, containers[MAIN], folder):
            if (artifact.service or MAIN).lower() == name:
                if sandbox.fetch(source, place):
                    notes.append(f"not all of the artifact {source} could be collected")
                _exclude(place, artifact.exclude)
    return notes


def hand_over(verifier: Verifier, main: ImageSandbox, folder: Path, apart: ImageSandbox) -> None:
    """Put each artifact where it came from, in the verifier's own container."""
    for _, source, place in _placed(verifier, main, folder):
        if place.is_dir():
            apart.execute(["find", source, "-mindepth", "1", "-delete"], user="0")
        if place.exists():
            apart.put(place, source)


def _placed(
    verifier: Verifier, main: ImageSandbox, folder: Path
) -> Iterator[tuple[Artifact, str, Path]]:
    """Each artifact, with its whole path in its container and its place on the host."""
    is_listed = any(one.source.rstrip("/") == _ALWAYS.source for one in verifier.artifacts)
    for artifact in (*([] if is_listed else [_ALWAYS]), *verifier.artifacts):
        source = posixpath.join(main.workdir, artifact.source)
        yield artifact, source, folder / (artifact.destination or source.lstrip("/"))


def _exclude(place: Path, patterns: tuple[str, ...]) -> None:
    """As tar matches them: against any run of names at the end of a path."""
    for folder, folders, files in os.walk(place) if patterns else ():
        for path in (Path(folder, name) for name in (*folders, *files)):
            whole = f"/./{path.relative_to(place)}"
            if any(fnmatchcase(whole, f"*/{one.rstrip('/')}") for one in patterns):
                (remove_tree if path.is_dir() else Path.unlink)(path)
