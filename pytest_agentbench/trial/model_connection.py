"""An agent's connection to its model: live or replayed, on record, and within its budget."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.model_facts import ModelFacts
from pytest_agentbench.conditions.network import NetworkFaultInjector
from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.core.protocols import Endpoint, Sandbox
from pytest_agentbench.gateway.gateway import Gateway, refusal
from pytest_agentbench.gateway.host_port import host_port
from pytest_agentbench.models.meter import Budget, Meter
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.spec import Model
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.recording import Recorder, Recording
from pytest_agentbench.recordings.replay import Replayer
from pytest_agentbench.results.record import Status, Tokens
from pytest_agentbench.results.run import RunDirectory

RECORDING = "recording.jsonl.gz"
_GATEWAY_PORT = 29171


@dataclass(frozen=True)
class ModelUse:
    """What an agent's model calls came to. The defaults are those of an agent with no model."""

    name: str | None = None
    replayed: bool = False
    tokens: Tokens = field(default_factory=Tokens)
    cost: float | None = None
    calls: int = 0
    estimated_calls: int = 0
    seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class ModelConnection:
    def __init__(
        self,
        source: Model | Recording,
        budget: Budget,
        fault_clock: NetworkFaultInjector,
        *,
        internet: bool = True,
    ) -> None:
        self._source = source
        self._fault_clock = fault_clock
        self._internet = internet
        self.model = source.name if isinstance(source, Model) else source.model
        self._web_search = internet if isinstance(source, Model) else source.web_search
        price = price_of(source) if isinstance(source, Model) else None
        self._meter = Meter(price, budget, self._stop_for_budget)
        self._is_open = self._is_stopped = self._has_had_reply = False
        self._recorder: Recorder
        self._sandbox: Sandbox
        self.gateway: Gateway | Replayer

    @contextmanager
    def open(
        self, sandbox: Sandbox, folder: Path, redact: Callable[[str], str], *, built_in: bool
    ) -> Iterator[Endpoint]:
        self._sandbox, source = sandbox, self._source
        self.gateway = self._connect(folder, built_in)
        with ExitStack() as stack:
            self._recorder = Recorder(
                folder / RECORDING,
                model=self.model,
                protocol=source.protocol,
                redact=redact,
                traits=source.traits,
                web_search=self._web_search,
            )
            stack.enter_context(closing(self._recorder))
            stack.enter_context(self.gateway)
            sandbox.serve(_GATEWAY_PORT, self._accept)
            host_url = stack.enter_context(host_port(self._accept))
            self._fault_clock.restart()  # Starting the gateway must not use up the first fault.
            url, token = f"http://127.0.0.1:{_GATEWAY_PORT}", self.gateway.token
            self._is_open = True
            try:
                yield Endpoint(
                    url,
                    token,
                    self.model,
                    source.protocol,
                    host_url,
                    source.traits,
                    self._web_search,
                )
            finally:
                self._is_open = False

    def _connect(self, folder: Path, built_in: bool) -> Gateway | Replayer:
        if isinstance(self._source, Recording):
            return Replayer(self._source, self._on_exchange, self._fault_clock.seek, self._meter)
        # Named for this pytest run, so that a resumed one tries a refused model again.
        session = os.environ.get("PYTEST_XDIST_TESTRUNUID")
        shared = RunDirectory(folder.parents[1]).work / f"models-{session}" if session else None
        if refused := refusal(self._source, shared):
            raise ModelError(refused)
        return Gateway(
            self._source,
            lambda _: None,
            on_exchange=self._on_exchange,
            meter=self._meter,
            built_in=built_in,
            internet=self._internet,
            shared=shared,
        )

    @property
    def stop_reason(self) -> tuple[Status, str] | None:
        """Why the agent cannot go on, if it cannot. Closing the connection can add a reason."""
        if self.gateway.failure and not self._is_stopped:
            return "error", self.gateway.failure
        if self._meter.overdrawn:
            return "over_budget", f"stopped at the limit of {self._meter.overdrawn}"
        if isinstance(self.gateway, Replayer) and self.gateway.divergence:
            return "diverged", self.gateway.divergence
        return None

    def use(self, told: object) -> ModelUse:
        """``told`` is what a built-in CLI was told of the model, with defaults for the unstated."""
        meter, live = self._meter, self.gateway if isinstance(self.gateway, Gateway) else None
        probes = live.probes.cost if live else None
        settings = asdict(self._source.traits) | (live.settings if live else {})
        if isinstance(told, ModelFacts):
            limits = {"context_window": told.context, "max_output_tokens": told.output}
            settings["told_to_cli"] = {**limits, "images": told.images}
        return ModelUse(
            name=self.model,
            replayed=not live,
            tokens=meter.tokens,
            cost=round(meter.cost + probes, 8) if meter.cost is not None and probes else meter.cost,
            calls=meter.calls,
            estimated_calls=meter.estimated_calls,
            seconds=round(self.gateway.model_seconds, 3),
            settings=settings,
            notes=tuple(self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        yield from self.gateway.notes
        if not (self._has_had_reply or self.stop_reason):
            yield "the agent got no reply from its model"
        if self._recorder.trouble:
            yield f"the recording is incomplete: {self._recorder.trouble}"

    def _accept(self, connection: socket.socket) -> None:
        if self._meter.overdrawn:
            connection.close()
        else:
            self.gateway.accept(connection)

    def _on_exchange(self, exchange: Exchange) -> None:
        cost = self._meter.cost_of(exchange.tokens) if exchange.tokens else None
        self._has_had_reply |= exchange.status == 200
        self._recorder.add(exchange, self._fault_clock.time_of(exchange.ended), cost)

    def _stop_for_budget(self) -> None:
        """Before the reply is whole, so that what the agent still gets done is not a race."""
        if self._is_open:
            self._is_stopped = True
            self._sandbox.stop()
