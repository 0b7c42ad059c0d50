"""Reaching a Docker engine, and waiting for one that restarts."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from pytest_agentbench.core.errors import SandboxError

if TYPE_CHECKING:
    from docker import APIClient

LABEL = "pytest-agentbench"
_RESTART_SECONDS = 60


@contextmanager
def engine_errors(purpose: str) -> Iterator[None]:
    from docker.errors import DockerException

    try:
        yield
    except (DockerException, OSError) as error:
        cause = getattr(error, "explanation", None) or error
        hint = " The image must have python3 on its PATH." if '"python3"' in str(cause) else ""
        raise SandboxError(f"Docker cannot {purpose}: {cause}.{hint}") from error


def connect() -> APIClient:
    """Reach the engine that the docker command would: by DOCKER_HOST, or the current context."""
    import docker

    try:
        client = docker.from_env(timeout=10)
    except Exception as error:
        raise SandboxError(
            f"no Docker engine answers ({str(error)[:200]}). Start one, set DOCKER_HOST, or pass "
            "--bench-sandbox=bubblewrap."
        ) from error
    client.api.timeout = 300
    return client.api


def answers(api: APIClient) -> bool:
    with suppress(Exception):
        return bool(api.ping())
    return False


def wait_for_restart(api: APIClient) -> bool:
    deadline = time.monotonic() + _RESTART_SECONDS
    while not (is_back := answers(api)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return is_back


def has_bridge(api: APIClient) -> bool:
    """Without one, a build reaches nothing unless it uses the host's network."""
    return any(network["Name"] == "bridge" for network in api.networks())
