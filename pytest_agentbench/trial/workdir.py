"""The working directory of a task's own image, which stands in for our workspace."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_agentbench.conditions.noise import Manifest
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox

# No score rests on this copy, and an image may keep gigabytes there.
_LIMITS = 2000, 64 << 20
_ASIDE = "/opt/agentbench/distractors"


def copy_workdir(sandbox: ImageSandbox, destination: Path) -> dict[str, str]:
    """Returns what was left out."""
    if sandbox.workdir == "/":
        return {"": "the working directory is the whole system"}
    return sandbox.collect(sandbox.real_path("."), destination, _LIMITS)


@contextmanager
def without_distractors(sandbox: ImageSandbox, added: Manifest) -> Iterator[None]:
    """Those that the agent left as they were are moved away, since no verifier expects them."""
    places = {}
    for number, one in enumerate(added.distractors):
        with suppress(SandboxError):
            if hashlib.sha256(sandbox.read(one.path)).hexdigest() == one.sha256:
                places[one.path] = f"{_ASIDE}-{number}"
    for path, aside in places.items():
        sandbox.execute(["mv", "--", path, aside], user="0")
    yield
    for path, aside in places.items():
        sandbox.execute(["mv", "--", aside, path], user="0")
