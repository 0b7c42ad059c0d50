"""Run AI-agent tasks as pytest tests.

The names here, ``pytest_agentbench.testing``, the fixtures and the hooks are the public interface.
They load on first use, because every project that has the plugin installed imports this module.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_agentbench._api import *  # noqa: F403


def __getattr__(name: str) -> object:
    if name[0].isupper() or name in ("__all__", "load_task", "required"):
        host = import_module("pytest_agentbench.core.host")
        if host.is_windows():
            raise ImportError(host.NEEDS_WSL)
        return getattr(import_module("pytest_agentbench._api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
