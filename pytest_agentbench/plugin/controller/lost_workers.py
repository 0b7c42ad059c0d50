"""Going on, or stopping cleanly, when workers cannot start or are lost.

Left alone, xdist ends in an internal error, waits for ever, or restarts a worker without end.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pytest
from execnet import HostNotFound, RemoteError, XSpec

from pytest_agentbench.core.errors import describe
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.connection.setup import START_ERROR


class LostWorkers:
    def __init__(self, config: pytest.Config, workers: int, progress: Progress) -> None:
        self._config = config
        self._workers = workers
        self._progress = progress
        self._nodes: list[Any] = []
        self._collected: set[Any] = set()
        self._silent: set[Any] = set()
        self._errors: dict[Any, object] = {}

    def take_over(self) -> None:
        """Handle the starting and replacing of workers, which is needed when some are remote."""
        compat.wrap_worker_start(self._config, _start)
        compat.wrap_worker_restart(self._config, self._replace)

    def enrol(self, node: Any) -> bool:
        """Say whether it replaces another."""
        self._nodes.append(node)
        return len(self._nodes) > self._workers

    def drop(self, node: Any) -> None:
        """Cut off a worker that has fallen silent, so that xdist sees it crash."""
        self._silent.add(node)
        gateway, via = node.gateway, node.gateway.spec.via
        behind = (one for one in self._nodes if one.gateway.spec.via == via)
        if via and all(one in self._silent or compat.is_down(one) for one in behind):
            gateway = compat.gateway_named(self._config, via)
        compat.disconnect(gateway)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        self._collected.add(node)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        self._errors[node] = error
        is_replacement = node in self._nodes[self._workers :]
        if error is None and is_replacement and compat.was_refused(node):
            why = compat.worker_output(node).get(START_ERROR, "it collected other tests")
            self._give_up(node, why)

    def _replace(self, restart: Callable[[Any], object], node: Any) -> None:
        if node in self._silent:
            self._give_up(node, "it fell silent")
        elif node in self._collected:
            try:
                restart(node)
            except pytest.UsageError as error:
                self._give_up(node, str(error))
        elif node in self._nodes[: self._workers]:
            cause = _last_line(self._errors[node])
            raise pytest.UsageError(
                f"worker {node.gateway.id} ended before it had collected ({cause}). "
                "It needs this plugin, and a copy of the project at its //chdir=."
            )
        else:
            self._give_up(node, _last_line(self._errors[node]))

    def _give_up(self, node: Any, why: str) -> None:
        self._progress(f"worker {node.gateway.id} is lost and not replaced: {why}")
        if compat.is_last_worker(node):
            compat.stop_workers(self._config, "no worker is left")
        elif not compat.all_have_collected(self._config):
            compat.stop_workers(self._config, "a worker was lost before the run began")


def _start(start: Callable[..., Any], spec: XSpec, *more: object) -> Any:
    try:
        return start(spec, *more)
    except (OSError, EOFError, HostNotFound, RemoteError) as error:
        place = spec.ssh or spec.socket or spec.id
        cause = _last_line(describe(error))
        raise pytest.UsageError(
            f"cannot start the worker {place} ({cause}). Check --tx, and that its machine answers."
        ) from None


def _last_line(text: object) -> str:
    return str(text).strip().rpartition("\n")[2]
