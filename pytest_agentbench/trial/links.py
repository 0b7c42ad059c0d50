"""The agent's links, which are stored as copies and are links again where its code runs."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Mapping

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.results.files import LINKS, TrialFiles, task_path

_ROOTS = ("workspace", "outputs")
_MOST_HOPS = 40  # As many as Linux follows.
_MAKE_LINKS = """
import json, os, sys
for path, target in json.load(sys.stdin).items():
    os.makedirs(os.path.dirname(path), exist_ok=True)
    os.symlink(target, path)
"""


def links_to_restore(files: TrialFiles) -> dict[str, str]:
    """The target of each link that stays inside /workspace and /outputs, by its path there."""
    file = files.trial_dir / LINKS
    links: dict[str, str] = json.loads(file.read_bytes()) if file.is_file() else {}

    def is_stored(path: str) -> bool:
        return os.path.exists(f"{files.trial_dir}{path}")

    return {
        path: target
        for path, target in links.items()
        if task_path(path) not in files.added
        and (end := _destination(path, links))
        # The limits of collection may have cut the target and spared the copy.
        and (is_stored(end) or not is_stored(path))
    }


def restore_links(sandbox: Sandbox, links: Mapping[str, str]) -> None:
    if not links:
        return
    command = ["python3", "-I", "-S", "-X", "utf8", "-c", _MAKE_LINKS]
    done = sandbox.run(command, stdin=json.dumps(links))
    if done.exit_code:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise SandboxError(f"cannot make the agent's links again: {cause}")


def _destination(path: str, links: Mapping[str, str]) -> str | None:
    """Where a link leads, unless a step on the way is outside the two folders.

    A check's sandbox has other things there than the agent's had, such as /evaluator.
    """
    place, pending, hops = "/", path.split("/")[::-1], 0
    while pending:
        step = posixpath.normpath(posixpath.join(place, pending.pop()))
        if step != "/" and step.split("/")[1] not in _ROOTS:
            return None
        if step not in links:
            place = step
        elif (hops := hops + 1) > _MOST_HOPS:
            return None
        else:
            place = "/" if links[step].startswith("/") else place
            pending += reversed(links[step].split("/"))
    return None if place == "/" else place
