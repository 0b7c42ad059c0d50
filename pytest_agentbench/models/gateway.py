"""The model gateway: it holds the key, meters tokens, and knows when the endpoint failed."""

from __future__ import annotations

import asyncio
import secrets
import socket
import ssl
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from pytest_agentbench.core import loop
from pytest_agentbench.models.exchange import Exchange
from pytest_agentbench.models.failures import CallFailed, explain, resolve_patience
from pytest_agentbench.models.ledger import Meter
from pytest_agentbench.models.route import proxy_for, tls_context
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.record import Tokens

if TYPE_CHECKING:
    from pytest_agentbench.models.server import Server

_refusals: dict[Model, str] = {}


def refusal(model: Model) -> str | None:
    """Why this model's key was turned down earlier in this process, if it was."""
    return _refusals.get(model)


class Gateway:
    """One trial's way to its model.

    ``on_failure`` is called at most once, in a thread of its own, when the endpoint fails for
    good while the trial runs. Read ``failure`` after leaving the context: a trial that ends
    during an outage sets it only then, with no call.

    ``on_exchange`` is called on the shared loop, so it must be quick. It gets each call that the
    agent has an answer to, once that is metered and before its last bytes reach the agent.
    """

    def __init__(
        self,
        model: Model,
        on_failure: Callable[[str], None],
        *,
        patience: float | None = None,
        on_exchange: Callable[[Exchange], None] | None = None,
    ) -> None:
        self.model = model
        self.token = f"sk-agentbench-{secrets.token_hex(16)}"
        self.failure: str | None = None
        self._on_failure = on_failure
        self._on_exchange = on_exchange or (lambda _: None)
        self._patience = resolve_patience(patience)
        self._meter = Meter()
        self._server: Server | None = None

    @property
    def tokens(self) -> Tokens:
        return self._meter.tokens

    @property
    def calls(self) -> int:
        """The calls that the model answered, in whole or in part."""
        return self._meter.calls

    @property
    def notes(self) -> list[str]:
        return self._meter.notes

    @property
    def waited_seconds(self) -> float:
        """Wall time lost to failed attempts and the pauses after them."""
        return self._meter.waited_seconds

    @property
    def model_seconds(self) -> float:
        """Wall time with a call in flight, less ``waited_seconds``. Overlaps count once."""
        return self._meter.model_seconds

    def __enter__(self) -> Self:
        # The slow imports and file reads stay off the loop, which other trials share.
        from pytest_agentbench.models.server import Server
        from pytest_agentbench.models.upstream import Upstream

        async def start(proxy: str | None, tls: ssl.SSLContext | None) -> Server:
            upstream = Upstream(self.model, self._patience, proxy, tls)
            return Server(upstream, self.token, self._meter, self._give_up, self._on_exchange)

        url = self.model.base_url
        tls = tls_context() if url.lower().startswith("https:") else None
        self._server = loop.call(start(proxy_for(url), tls))
        return self

    def __exit__(self, *exception: object) -> None:
        server, self._server = self._server, None
        if server is not None and (trouble := loop.call(server.close())):
            reason = explain(self.model, f"{trouble}, and the trial ended before it recovered")
            self.failure = self.failure or reason

    def accept(self, sock: socket.socket) -> None:
        """Serve HTTP on a connected socket, which the gateway then owns. Never blocks."""
        if (server := self._server) is None:
            sock.close()
        else:
            loop.submit(server.serve(sock))

    async def _give_up(self, failure: CallFailed) -> None:
        reason = explain(self.model, failure)
        if failure.kind == "key":
            reason = _refusals.setdefault(self.model, f"{reason} (check its key and account)")
        if self.failure is None:
            self.failure = reason
            await asyncio.to_thread(self._on_failure, reason)
