"""The gateway, which holds the model's key, meters calls and knows when the endpoint failed."""

from __future__ import annotations

import asyncio
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pytest_agentbench.core import loop
from pytest_agentbench.gateway.adjusting.adjuster import RequestAdjuster
from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.models.endpoint_state import SharedState
from pytest_agentbench.models.failures import CallFailed, explain, resolve_patience
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.spec import EMBEDDINGS, MAP_EMBEDDINGS, Model
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.results.record import Tokens

if TYPE_CHECKING:
    from pytest_agentbench.gateway.server import GatewayServer


def refusal(model: Model, shared: Path | None = None) -> str | None:
    """Why an earlier trial found that no call to this model can succeed, if one did."""
    reason = SharedState(model, shared).read().refusal
    return reason and explain(model, reason)


class Gateway:
    """Serves one trial's model calls.

    ``on_failure`` is called at most once, in a thread of its own, when the endpoint fails for
    good while the trial runs. Read ``failure`` after leaving the context: a trial that ends
    during an outage sets it only then, with no call.

    ``on_exchange`` is called on the shared loop, so it must be quick. It gets each call that the
    agent has an answer to, once that is metered and before its last bytes reach the agent.

    ``built_in`` says that we set the agent up ourselves. ``shared`` is the folder in which the
    run's processes tell each other of rate limits and refusals. The gateways of a trial that has
    several models share one ``log``.
    """

    def __init__(
        self,
        model: Model,
        on_failure: Callable[[str], None],
        *,
        patience: float | None = None,
        on_exchange: Callable[[Exchange], None] | None = None,
        meter: Meter | None = None,
        built_in: bool = False,
        internet: bool = True,
        shared: Path | None = None,
        log: CallLog | None = None,
    ) -> None:
        self.model = model
        self.token = f"sk-agentbench-{secrets.token_hex(16)}"
        self.failure: str | None = None
        self.meter = meter or Meter()
        self.probes = Meter(self.meter.price)
        """The requests that found out whose fault a refusal was."""
        self._on_failure = on_failure
        self._on_exchange = on_exchange or (lambda _: None)
        self._patience = resolve_patience(patience)
        self._state = SharedState(model, shared)
        self._adjuster = RequestAdjuster(model, built_in=built_in, internet=internet)
        self._log = log or CallLog()
        self.server: GatewayServer | None = None

    @property
    def tokens(self) -> Tokens:
        return self.meter.tokens

    @property
    def calls(self) -> int:
        """The calls that the model answered, in whole or in part, or was working on."""
        return self.meter.calls

    @property
    def notes(self) -> list[str]:
        return self._log.notes

    @property
    def settings(self) -> dict[str, Any]:
        """What the endpoint was last sent, and the changes that it made lasting."""
        changed = list(dict.fromkeys(change.note for change in self._adjuster.learned))
        effort = {"reasoning_effort": self._adjuster.effort} if self._adjuster.last_accepted else {}
        return {**effort, "extra_body": dict(self.model.extra_body), "changes": changed}

    @property
    def waited_seconds(self) -> float:
        """Wall time lost to failed attempts, the pauses after them, and rate limits."""
        return self._log.waited_seconds

    @property
    def model_seconds(self) -> float:
        """Wall time with a call in flight, less ``waited_seconds``. Overlaps count once."""
        return self._log.model_seconds

    def __enter__(self) -> Self:
        # These are slow to import, and a run without a model never needs them.
        from pytest_agentbench.gateway.server import GatewayServer
        from pytest_agentbench.gateway.upstream import Upstream

        connect = Upstream.prepared(self.model, self._patience, self._state)

        async def start() -> GatewayServer:
            parts = self.token, self._adjuster, self.meter, self._log
            return GatewayServer(connect(), *parts, self._give_up, self._on_exchange)

        self.server = loop.call(start())
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        server, self.server = self.server, None
        if server and (reason := loop.call(server.close(None if kind else self.probes))):
            self.failure = self.failure or explain(self.model, reason)

    def accept(self, sock: socket.socket) -> None:
        """Serve HTTP on a connected socket, which the gateway then owns. Never blocks."""
        if (server := self.server) is None:
            sock.close()
        else:
            loop.submit(server.serve(sock))

    async def _give_up(self, failure: CallFailed) -> None:
        reason = explain(self.model, failure)
        if self.model.protocol == EMBEDDINGS and failure.status == 404:
            reason += f". It was asked for embeddings. {MAP_EMBEDDINGS}"
        if failure.kind == "key":
            with self._state.edit() as state:
                state.refusal = state.refusal or f"{failure} (check its key and account)"
                reason = explain(self.model, state.refusal)
        if self.failure is None:
            self.failure = reason
            await asyncio.to_thread(self._on_failure, reason)
