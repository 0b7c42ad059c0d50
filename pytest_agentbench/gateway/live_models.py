"""The gateways to all the models that one agent may call."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core import loop
from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.gateway.gateway import Gateway, refusal
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.spec import ANTHROPIC, EMBEDDINGS, Model, for_embeddings
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.replay import Replayer

if TYPE_CHECKING:
    from pytest_agentbench.gateway.dispatch import Dispatcher


class LiveModels:
    """``others`` are by the name that the agent asks for. Any other name goes to ``main``.

    Raises ModelError if an earlier trial found that one of them refuses every call.
    """

    def __init__(
        self,
        main: Model,
        others: Mapping[str, Model],
        meter: Meter,
        on_exchange: Callable[[Exchange], None],
        shared: Path | None,
        **options: bool,
    ) -> None:
        self.log = CallLog()
        self._others = others
        self._on_exchange = on_exchange
        self._gateways: dict[tuple[str, bool], Gateway] = {}
        self._dispatcher: Dispatcher | None = None
        for model in dict.fromkeys([main, *others.values()]):
            if refused := refusal(model, shared):
                raise ModelError(refused)
            label = None if model == main else model.label
            part = meter.part(label, price_of(model))
            settings: dict[str, Any] = {"meter": part, "shared": shared, "log": self.log, **options}
            settings["on_exchange"] = partial(self._note, label, part)
            self._gateways[model.label, False] = Gateway(model, lambda _: None, **settings)
            if model.protocol != ANTHROPIC:
                vectors = for_embeddings(model)
                self._gateways[model.label, True] = Gateway(vectors, lambda _: None, **settings)
        self.main = self._gateways[main.label, False]
        self.token = self.main.token

    @contextmanager
    def serving(self, replayer: Replayer | None) -> Iterator[None]:
        # Slow to import, and a run without a model never needs it.
        from pytest_agentbench.gateway.dispatch import Dispatcher

        async def start() -> Dispatcher:
            names = [self.main.model.name, *self._others]
            return Dispatcher(names, self.token, self._choose, replayer)

        dispatcher = self._dispatcher = loop.call(start())
        try:
            with ExitStack() as stack:
                for gateway in self._gateways.values():
                    stack.enter_context(gateway)
                yield
        finally:
            self._dispatcher = None
            loop.call(dispatcher.disconnect())

    def accept(self, sock: socket.socket) -> None:
        """Serve HTTP on a connected socket, which is then ours. Never blocks."""
        if dispatcher := self._dispatcher:
            loop.submit(dispatcher.serve(sock))
        else:
            sock.close()

    @property
    def failure(self) -> str | None:
        return next((one.failure for one in self._gateways.values() if one.failure), None)

    @property
    def is_in_trouble(self) -> bool:
        servers = filter(None, (one.server for one in self._gateways.values()))
        return any(server.is_in_trouble for server in servers)

    @property
    def cost_of_probes(self) -> float:
        return sum(one.probes.cost or 0 for one in self._gateways.values())

    def _choose(self, name: str, protocol: str) -> Gateway:
        label = self._others.get(name, self.main.model).label
        return self._gateways.get((label, protocol == EMBEDDINGS)) or self._gateways[label, False]

    def _note(self, label: str | None, meter: Meter, exchange: Exchange) -> None:
        cost = meter.cost_of(exchange.tokens) if exchange.tokens else None
        self._on_exchange(replace(exchange, model=label, cost=cost))
