"""Finding and pulling images, and building the paper's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import bundled
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.sandbox.caching import exclusively, short_digest
from pytest_agentbench.sandbox.docker_engine import has_bridge
from pytest_agentbench.sandbox.image_names import renamed

if TYPE_CHECKING:
    from docker import APIClient

_BASE = "python:3.12-slim"


def _base(images: Mapping[str, str]) -> str:
    return os.environ.get("AGENTBENCH_BASE_IMAGE") or renamed(_BASE, images)


def own_tag(images: Mapping[str, str]) -> str:
    recipe = (bundled("images") / "Dockerfile").read_text("utf-8")
    return f"agentbench:{short_digest(recipe, _base(images))}"


def ensure_own_image(api: APIClient, images: Mapping[str, str], progress: Progress) -> str:
    """Return its tag."""
    if not has_image(api, tag := own_tag(images)):
        with exclusively(f"image-{short_digest(tag)}"):
            if not has_image(api, tag):
                _build(api, tag, _base(images), progress)
    return tag


def ensure_image(api: APIClient, name: str, progress: Progress) -> str:
    """Return its id."""
    if not has_image(api, name):
        with exclusively(f"image-{short_digest(name)}"):
            if not has_image(api, name):
                _pull(api, name, progress)
    return str(api.inspect_image(name)["Id"])


def has_image(api: APIClient, tag: str) -> bool:
    from docker.errors import ImageNotFound

    try:
        api.inspect_image(tag)
    except ImageNotFound:
        return False
    return True


def _pull(api: APIClient, name: str, progress: Progress) -> None:
    from docker.errors import APIError

    progress(f"pulling the image {name}")
    try:
        events = api.pull(name, stream=True, decode=True)
        cause = next((event["error"] for event in events if "error" in event), None)
    except APIError as error:
        cause = error.explanation
    if cause:
        raise SandboxError(
            f"cannot pull the image {name}: {cause}. Check the name, or map it to one that this "
            f"engine can get, under [images] in {FILE_NAME}."
        )


def _build(api: APIClient, tag: str, base: str, progress: Progress) -> None:
    progress(f"building the image {tag} from {base} (once; a few minutes)")
    options: dict[str, Any] = {"buildargs": {"BASE": base}, "rm": True, "forcerm": True}
    if not has_bridge(api):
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
