"""Registers the built-in back ends, and chooses among them."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pytest_agentbench.core.errors import ConfigError, SandboxError, did_you_mean
from pytest_agentbench.core.hookspecs import hookimpl
from pytest_agentbench.core.protocols import Backend
from pytest_agentbench.sandbox.bubblewrap import Bubblewrap
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.sandbox.kubernetes.backend import Kubernetes


@hookimpl(trylast=True)
def pytest_agentbench_backends() -> Mapping[str, Callable[[], Backend]]:
    return {"docker": Docker, "bubblewrap": Bubblewrap, "kubernetes": Kubernetes}


def choose_backend(name: str, backends: Mapping[str, Callable[[], Backend]]) -> Backend:
    if name == "auto":
        try:
            return backends["docker"]()
        except SandboxError:
            return backends["bubblewrap"]()
    if name not in backends:
        raise ConfigError(
            f"unknown sandbox {name!r}.{did_you_mean(name, backends)} "
            f"Choose from auto, {', '.join(sorted(backends))}."
        )
    return backends[name]()
