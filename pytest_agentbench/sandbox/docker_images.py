"""Finding, pulling and building images."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import bundled
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.sandbox.caching import exclusively, short_digest

if TYPE_CHECKING:
    from docker import APIClient

_BASE = "python:3.12-slim"


def _base() -> str:
    return os.environ.get("AGENTBENCH_BASE_IMAGE") or _BASE


def own_tag() -> str:
    recipe = (bundled("images") / "Dockerfile").read_text("utf-8")
    return f"agentbench:{short_digest(recipe, _base())}"


def ensure_image(api: APIClient, name: str | None, progress: Progress) -> tuple[str, str]:
    """Return the name and id of an image; with no name, of the paper's."""
    tag = name or own_tag()
    if not has_image(api, tag):
        with exclusively(f"image-{short_digest(tag)}"):
            if name and not has_image(api, tag):
                _pull(api, name, progress)
            elif not has_image(api, tag):
                _build(api, tag, _base(), progress)
    return tag, api.inspect_image(tag)["Id"]


def has_image(api: APIClient, tag: str) -> bool:
    from docker.errors import ImageNotFound

    try:
        api.inspect_image(tag)
    except ImageNotFound:
        return False
    return True


def _pull(api: APIClient, name: str, progress: Progress) -> None:
    progress(f"pulling the image {name}")
    for event in api.pull(name, stream=True, decode=True):
        if "error" in event:
            raise SandboxError(f"cannot pull the image {name}: {event['error']}")


def _build(api: APIClient, tag: str, base: str, progress: Progress) -> None:
    progress(f"building the image {tag} from {base} (once; a few minutes)")
    options: dict[str, Any] = {"buildargs": {"BASE": base}, "rm": True, "forcerm": True}
    if not any(network["Name"] == "bridge" for network in api.networks()):
        options["network_mode"] = "host"
    output: list[str] = []
    for event in api.build(str(bundled("images")), tag, decode=True, **options):
        if "error" in event:
            raise SandboxError(
                f"cannot build the image from {base}: {event['error']} {' | '.join(output[-3:])} "
                "Set AGENTBENCH_BASE_IMAGE to a Debian image with Python that this engine can "
                "get, or pass --bench-sandbox=bubblewrap."
            )
        for line in filter(None, map(str.strip, event.get("stream", "").splitlines())):
            output.append(line)
            if line.startswith(("Step ", "Fetched ", "Need to get", "Successfully built")):
                progress(f"  {line[:90]}")
