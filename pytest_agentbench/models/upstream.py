"""The gateway's connection to the real endpoint."""

from __future__ import annotations

import io
import json
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError

from pytest_agentbench.models import chat
from pytest_agentbench.models.spec import Model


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

    async def ping(self) -> None:
        body = json.dumps({"model": self.model.name, "messages": []})
        (await self.post(body.encode())).close()

    async def close(self) -> None:
        await self._session.close()
