"""The gateway's connection to the real endpoint."""

from __future__ import annotations

import io
import ssl
from collections.abc import Mapping

import aiohttp
from aiohttp.http import HttpProcessingError

from pytest_agentbench.models import bodies, messages
from pytest_agentbench.models.passage import WIRES
from pytest_agentbench.models.spec import Model, key_header
from pytest_agentbench.models.wire import Json


class Upstream:
    connection_errors: tuple[type[Exception], ...] = (
        aiohttp.ClientError,
        HttpProcessingError,
        OSError,
    )

    def __init__(
        self, model: Model, patience: float, proxy: str | None, tls: ssl.SSLContext | None
    ) -> None:
        self.model = model
        self.patience = patience
        self._headers = {"Content-Type": "application/json"}
        self.wire = WIRES[model.protocol]
        if self.wire is messages.WIRE:
            self._url = f"{model.base_url}/v1{self.wire.path}"
            self._headers["anthropic-version"] = messages.VERSION
        else:
            self._url = model.base_url + self.wire.path
        if model.api_key:
            self._headers |= key_header(model.protocol, model.api_key)
        # Not trust_env: with it, an entry in ~/.netrc clashes with the key.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls or True),
            timeout=aiohttp.ClientTimeout(total=None, connect=patience / 4),
            proxy=proxy,
        )

    async def post(
        self, body: Json, headers: Mapping[str, str] | None = None, query: str = "", path: str = ""
    ) -> aiohttp.ClientResponse:
        return await self._session.post(
            self._url + path + (f"?{query}" if query else ""),
            data=io.BytesIO(bodies.encode(body)),
            headers={**self._headers, **(headers or {})},
            allow_redirects=False,
        )

    async def ping(self) -> None:
        (await self.post({"model": self.model.name, "messages": []})).close()

    async def close(self) -> None:
        await self._session.close()
