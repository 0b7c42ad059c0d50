"""The gateway's connection to the real endpoint."""

from __future__ import annotations

import io
import ssl
from collections.abc import Callable, Mapping
from functools import partial

import aiohttp
from aiohttp.http import HttpProcessingError

from pytest_agentbench.models.endpoint_state import SharedState
from pytest_agentbench.models.protocols import messages
from pytest_agentbench.models.protocols.by_name import PROTOCOLS
from pytest_agentbench.models.protocols.json_values import Json, encode
from pytest_agentbench.models.proxy_and_tls import proxy_for, tls_context
from pytest_agentbench.models.spec import Model, key_header


class Upstream:
    connection_errors: tuple[type[Exception], ...] = (
        aiohttp.ClientError,
        HttpProcessingError,
        OSError,
    )

    def __init__(
        self,
        model: Model,
        patience: float,
        state: SharedState,
        proxy: str | None,
        tls: ssl.SSLContext | None,
    ) -> None:
        self.state = state
        self.model = model
        self.patience = patience
        self._headers = {"Content-Type": "application/json"}
        self.protocol = PROTOCOLS[model.protocol]
        if self.protocol is messages.PROTOCOL:
            self._url = f"{model.base_url}/v1"
            self._headers["anthropic-version"] = messages.VERSION
        else:
            self._url = model.base_url
        if model.api_key:
            self._headers |= key_header(model.protocol, model.api_key)
        # Not trust_env: with it, an entry in ~/.netrc clashes with the key.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls or True),
            timeout=aiohttp.ClientTimeout(total=None, connect=patience / 4),
            proxy=proxy,
        )

    @classmethod
    def prepared(cls, model: Model, patience: float, state: SharedState) -> Callable[[], Upstream]:
        """A factory to call on the loop. Files are read here, since other trials share the loop."""
        url = model.base_url
        tls = tls_context() if url.lower().startswith("https:") else None
        return partial(cls, model, patience, state, proxy_for(url), tls)

    async def post(
        self, body: Json, headers: Mapping[str, str] | None = None, query: str = "", path: str = ""
    ) -> aiohttp.ClientResponse:
        return await self._session.post(
            self._url + self.protocol.path + path + (f"?{query}" if query else ""),
            data=io.BytesIO(encode(body)),
            headers={**self._headers, **(headers or {})},
            allow_redirects=False,
        )

    async def ping(self) -> None:
        url = f"{self._url}/models"
        (await self._session.get(url, headers=self._headers, allow_redirects=False)).close()

    async def close(self) -> None:
        await self._session.close()
