"""An agent's connection to its model: live or replayed, on record, and within its budget."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.model_facts import ModelFacts
from pytest_agentbench.conditions.network import NetworkFaultInjector
from pytest_agentbench.core.protocols import Endpoint, Sandbox
from pytest_agentbench.gateway.host_port import host_port
from pytest_agentbench.gateway.live_models import LiveModels
from pytest_agentbench.models.meter import Budget, Meter
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.recordings.exact import RequestComparer
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.recording import Recorder, Recording
from pytest_agentbench.recordings.replay import Replayer
from pytest_agentbench.results.record import ModelUsage, Status, Tokens
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.trial.model_source import ModelSource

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
    by_model: dict[str, ModelUsage] = field(default_factory=dict)
    reused_tokens: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class ModelConnection:
    """The simulated user has one too, with no sandbox and no say in the faults' clock."""

    def __init__(
        self,
        source: ModelSource,
        budget: Budget,
        fault_clock: NetworkFaultInjector,
        sandbox: Sandbox | None,
        *,
        internet: bool = True,
    ) -> None:
        self._source = source
        self._fault_clock = fault_clock
        self._internet = internet
        main = source.main
        self._web_search = main.web_search if isinstance(main, Recording) else internet
        price = price_of(source.live) if source.live else None
        self.meter = Meter(price, budget, self._stop_for_budget)
        self._is_open = self._is_stopped = self._has_had_reply = False
        self._live: LiveModels | None = None
        self._replayer: Replayer | None = None
        self._server: LiveModels | Replayer
        self._recorder: Recorder
        self._sandbox = sandbox
        self.exchanges = 0
        self.on_exchange: Callable[[Exchange, float], object] = lambda *_: None

    @contextmanager
    def open(
        self, file: Path, redact: Callable[[str], str], *, built_in: bool
    ) -> Iterator[Endpoint]:
        """``file`` is for the recording, in the trial's folder."""
        source, main = self._source, self._source.main
        serving = self._connect(file.parent, redact, built_in)
        with ExitStack() as stack:
            self._recorder = Recorder(
                file,
                model=source.name,
                protocol=main.protocol,
                redact=redact,
                traits=main.traits,
                web_search=self._web_search,
                other_models=source.other_names,
            )
            stack.enter_context(closing(self._recorder))
            stack.enter_context(serving)
            host_url = stack.enter_context(host_port(self._accept))
            if self._sandbox:
                self._sandbox.serve(_GATEWAY_PORT, self._accept)
            url, token = f"http://127.0.0.1:{_GATEWAY_PORT}", self._server.token
            self._is_open = True
            try:
                yield Endpoint(
                    url, token, source.name, main.protocol, host_url, main.traits, self._web_search
                )
            finally:
                self._is_open = False

    def _connect(
        self, folder: Path, redact: Callable[[str], str], built_in: bool
    ) -> AbstractContextManager[object]:
        source = self._source
        if source.recording:
            exact = None if source.ignored is None else RequestComparer(source.ignored, redact)
            seek = self._fault_clock.seek if self._sandbox else lambda _: None
            self._replayer = Replayer(source.recording, self._on_exchange, seek, self.meter, exact)
        if not source.live:
            assert self._replayer
            self._server = self._replayer
            return self._replayer
        # Named for this pytest run, so that a resumed one tries a refused model again.
        session = os.environ.get("PYTEST_XDIST_TESTRUNUID")
        shared = RunDirectory(folder.parents[1]).work / f"models-{session}" if session else None
        self._server = self._live = LiveModels(
            source.live,
            source.others,
            self.meter,
            self._on_exchange,
            shared,
            built_in=built_in,
            internet=self._internet,
        )
        return self._live.serving(self._replayer)

    def recording(self) -> Recording:
        return self._recorder.so_far()

    @property
    def is_in_trouble(self) -> bool:
        """Whether a call has failed or been refused, and closing would tell whose fault that is."""
        return bool(self._live and self._live.is_in_trouble)

    @property
    def waited_seconds(self) -> float:
        """The time lost to an endpoint's failures and rate limits, which is not the agent's."""
        return self._live.log.waited_seconds if self._live else 0.0

    @property
    def stop_reason(self) -> tuple[Status, str] | None:
        """Why the agent cannot go on, if it cannot. Closing the connection can add a reason."""
        if self._live and (failure := self._live.failure) and not self._is_stopped:
            return "error", failure
        if self.meter.overdrawn:
            return "over_budget", f"stopped at the limit of {self.meter.overdrawn}"
        if self._replayer and self._replayer.divergence and not self._live:
            return "diverged", self._replayer.divergence
        return None

    def use(self, told: object, label: str) -> ModelUse:
        """``told`` is what a built-in CLI was told of the model, with defaults for the unstated."""
        meter, live, replayer = self.meter, self._live, self._replayer
        probes = live.cost_of_probes if live else None
        settings = asdict(self._source.main.traits) | (live.main.settings if live else {})
        if isinstance(told, ModelFacts):
            limits = {"context_window": told.context, "max_output_tokens": told.output}
            settings["told_to_cli"] = {**limits, "images": told.images}
        names = {**self._source.other_names, label: self._source.name}
        return ModelUse(
            name=self._source.name,
            replayed=bool(replayer and not (live and replayer.divergence)),
            tokens=meter.tokens,
            cost=round(meter.cost + probes, 8) if meter.cost is not None and probes else meter.cost,
            calls=meter.calls,
            estimated_calls=meter.estimated_calls,
            seconds=round(live.log.model_seconds, 3) if live else 0.0,
            by_model={
                key or label: ModelUsage(
                    names.get(key or label, ""), part.calls, part.tokens, part.cost
                )
                for key, part in meter.parts.items()
                if part.calls
            },
            reused_tokens=replayer.reused if live and replayer else None,
            settings=settings,
            notes=tuple(self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        if self._live:
            yield from self._live.log.notes
        if self._replayer and self._live and self._replayer.divergence:
            yield f"the live model took over: {' '.join(self._replayer.divergence.split())}"
        elif self._replayer:
            yield from self._replayer.notes
        if self._sandbox and not (self._has_had_reply or self.stop_reason):
            yield "the agent got no reply from its model"
        if self._recorder.trouble:
            yield f"the recording is incomplete: {self._recorder.trouble}"

    def _accept(self, connection: socket.socket) -> None:
        if self.meter.overdrawn:
            connection.close()
        else:
            self._server.accept(connection)

    def _on_exchange(self, exchange: Exchange) -> None:
        self.exchanges += 1
        self._has_had_reply |= exchange.status == 200
        at = self._fault_clock.time_of(exchange.ended)
        self._recorder.add(exchange, at, exchange.cost)
        self.on_exchange(exchange, at)

    def _stop_for_budget(self) -> None:
        """Before the reply is whole, so that what the agent still gets done is not a race."""
        if self._is_open and self._sandbox:
            self._is_stopped = True
            self._sandbox.stop()
