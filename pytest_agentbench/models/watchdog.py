"""Waiting for an endpoint, and telling a slow one from a dead one."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable
from typing import Any, Protocol, TypeVar

from pytest_agentbench.models.failures import PATIENCE_VARIABLE, CallFailed, connection_failure
from pytest_agentbench.models.spec import Model

T = TypeVar("T")

# The longest that a reachable endpoint may send nothing, as a multiple of the patience.
LONGEST_SILENCE = 15


class NoAnswer(CallFailed):
    """The endpoint took the request and sent no answer."""


class Pingable(Protocol):
    model: Model
    patience: float
    connection_errors: tuple[type[Exception], ...]

    async def ping(self) -> None:
        """Ask for the list of models, which uses none of a model's quota. Any answer will do."""


async def is_alive(endpoint: Pingable, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                with contextlib.suppress(*endpoint.connection_errors):
                    await endpoint.ping()
                    return True
                await asyncio.sleep(seconds / 10)
    return False


class AttemptWatchdog:
    """Watches one attempt at a request, and gives up on it if the endpoint stops responding."""

    def __init__(self, endpoint: Pingable) -> None:
        self._endpoint = endpoint
        self._waiting = False
        self.started = self._last_data = self._last_alive = time.monotonic()

    @property
    def silence(self) -> float:
        return time.monotonic() - self._last_data if self._waiting else 0.0

    def data_arrived(self) -> None:
        self._last_data = self._last_alive = time.monotonic()

    async def wait_for(self, work: Awaitable[T]) -> T:
        """Wait for the endpoint as long as it shows signs of life."""
        task = asyncio.ensure_future(work)
        self._waiting = True
        try:
            while not task.done():
                quiet = self._last_alive + self._endpoint.patience / 2 - time.monotonic()
                await asyncio.wait([task], timeout=max(quiet, 0))
                if not task.done():
                    await self._check_on_endpoint(task)
            return task.result()
        except self._endpoint.connection_errors as error:
            raise connection_failure(self._endpoint.model, error) from None
        finally:
            self._waiting = False
            task.cancel()

    async def _check_on_endpoint(self, task: asyncio.Future[Any]) -> None:
        patience = self._endpoint.patience
        if self.silence < patience * LONGEST_SILENCE:
            probe = asyncio.ensure_future(is_alive(self._endpoint, patience / 2))
            try:
                await asyncio.wait([task, probe], return_when=asyncio.FIRST_COMPLETED)
                if task.done() or probe.result():
                    self._last_alive = time.monotonic()
                    return
            finally:
                probe.cancel()
        raise NoAnswer(
            "lasting",
            f"no answer for {self.silence:.0f} s. If it is only slow, raise {PATIENCE_VARIABLE}",
        )
