"""The gateway's connection to the real endpoint, and telling a slow one from a dead one."""

from __future__ import annotations

import asyncio
import contextlib
import io
import json
import ssl
import time
from collections.abc import Awaitable
from typing import TypeVar

import aiohttp

from pytest_agentbench.models import chat
from pytest_agentbench.models.failures import (
    LONGEST_SILENCE,
    PATIENCE_VARIABLE,
    CallFailed,
    connection_failure,
)
from pytest_agentbench.models.spec import Model

T = TypeVar("T")


class Upstream:
    def __init__(
        self, model: Model, patience: float, proxy: str | None, tls: ssl.SSLContext | None
    ) -> None:
        self.model = model
        self.patience = patience
        self._headers = {"Content-Type": "application/json"}
        if model.api_key:
            self._headers["Authorization"] = f"Bearer {model.api_key}"
        # Not trust_env: with it, an entry in ~/.netrc clashes with the key.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls or True),
            timeout=aiohttp.ClientTimeout(total=None, connect=patience / 4),
            proxy=proxy,
        )

    async def post(self, body: bytes) -> aiohttp.ClientResponse:
        return await self._session.post(
            self.model.base_url + chat.PATH,
            data=io.BytesIO(body),
            headers=self._headers,
            allow_redirects=False,
        )

    async def is_alive(self, seconds: float) -> bool:
        """Send a request without messages, which a live endpoint rejects at once and for free."""
        body = json.dumps({"model": self.model.name, "messages": []}).encode()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    with contextlib.suppress(aiohttp.ClientError, OSError):
                        (await self.post(body)).close()
                        return True
                    await asyncio.sleep(seconds / 10)
        return False

    async def close(self) -> None:
        await self._session.close()


class Attempt:
    """One request to the endpoint, and how long the model has kept it waiting."""

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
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
                quiet = self._alive + self._upstream.patience / 2 - time.monotonic()
                await asyncio.wait([task], timeout=max(quiet, 0))
                if not task.done():
                    await self._check_on_endpoint(task)
            return task.result()
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise connection_failure(self._upstream.model, error) from None
        finally:
            self._waiting = False
            task.cancel()

    async def _check_on_endpoint(self, task: asyncio.Future[T]) -> None:
        patience = self._upstream.patience
        if self.silence < patience * LONGEST_SILENCE:
            probe = asyncio.ensure_future(self._upstream.is_alive(patience / 2))
            try:
                await asyncio.wait([task, probe], return_when=asyncio.FIRST_COMPLETED)
                if task.done() or probe.result():
                    self._alive = time.monotonic()
                    return
            finally:
                probe.cancel()
        raise CallFailed(
            "lasting",
            f"no answer for {self.silence:.0f} s. If it is only slow, raise {PATIENCE_VARIABLE}",
        )
