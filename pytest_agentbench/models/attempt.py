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

# How many times the patience a live endpoint may think before it says a word.
LONGEST_SILENCE = 15


class Silence(CallFailed):
    """The endpoint took the request and said nothing."""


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


class Attempt:
    """One request to the endpoint, and how long the model has kept it waiting."""

    def __init__(self, endpoint: Pingable) -> None:
        self._endpoint = endpoint
        self._waiting = False
        self.started = self._heard = self._alive = time.monotonic()

    @property
    def silence(self) -> float:
        return time.monotonic() - self._heard if self._waiting else 0.0

    def heard(self) -> None:
        self._heard = self._alive = time.monotonic()

    async def wait_for(self, work: Awaitable[T]) -> T:
        """Wait for the endpoint as long as it shows signs of life."""
        task = asyncio.ensure_future(work)
        self._waiting = True
        try:
            while not task.done():
                quiet = self._alive + self._endpoint.patience / 2 - time.monotonic()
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
                    self._alive = time.monotonic()
                    return
            finally:
                probe.cancel()
        raise Silence(
            "lasting",
            f"no answer for {self.silence:.0f} s. If it is only slow, raise {PATIENCE_VARIABLE}",
        )
