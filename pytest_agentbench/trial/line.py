"""An agent's line to its model: live or replayed, on record, and within its budget."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_agentbench.conditions.network import Storm
from pytest_agentbench.core.protocols import Endpoint, Sandbox
from pytest_agentbench.models.door import door
from pytest_agentbench.models.exchange import Exchange
from pytest_agentbench.models.gateway import Gateway
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.spec import Model
from pytest_agentbench.models.tape.recording import Recorder, Recording
from pytest_agentbench.models.tape.replay import Replayer
from pytest_agentbench.results.record import Status, TrialRecord

RECORDING = "recording.jsonl.gz"
_GATEWAY_PORT = 29171


@dataclass(frozen=True)
class Budget:
    tokens: int | None = None
    cost: float | None = None


class Line:
    def __init__(
        self, source: Model | Recording, budget: Budget, storm: Storm, *, internet: bool = True
    ) -> None:
        self._budget = budget
        self._storm = storm
        self._tokens = 0
        self._spent = 0.0
        self._unmetered = False
        self._overdrawn: str | None = None
        self._recorder: Recorder
        self._sandbox: Sandbox
        self.gateway: Gateway | Replayer
        if isinstance(source, Model):
            self.model, self._price = source.name, price_of(source)
            self.gateway = Gateway(source, lambda _: None, on_exchange=self._on_exchange)
        else:
            self.model, self._price = source.model, None
            self.gateway = Replayer(source, self._on_exchange, storm.seek)
        self._protocol = source.protocol
        self._traits = source.traits
        self._web_search = internet if isinstance(source, Model) else source.web_search

    @contextmanager
    def open(
        self, sandbox: Sandbox, folder: Path, redact: Callable[[str], str]
    ) -> Iterator[Endpoint]:
        self._sandbox = sandbox
        with ExitStack() as stack:
            self._recorder = Recorder(
                folder / RECORDING,
                model=self.model,
                protocol=self._protocol,
                redact=redact,
                traits=self._traits,
                web_search=self._web_search,
            )
            stack.enter_context(closing(self._recorder))
            stack.enter_context(self.gateway)
            sandbox.serve(_GATEWAY_PORT, self._accept)
            host_url = stack.enter_context(door(self._accept))
            self._storm.restart()  # Starting the gateway must not use up the first fault.
            url = f"http://127.0.0.1:{_GATEWAY_PORT}"
            yield Endpoint(
                url,
                self.gateway.token,
                self.model,
                self._protocol,
                host_url,
                self._traits,
                self._web_search,
            )

    @property
    def cut(self) -> tuple[Status, str] | None:
        """Why the agent cannot go on, if it cannot."""
        if self._overdrawn:
            return "over_budget", self._overdrawn
        if self.gateway.failure:
            return "error", self.gateway.failure
        if isinstance(self.gateway, Replayer) and self.gateway.divergence:
            return "diverged", self.gateway.divergence
        return None

    @property
    def cost(self) -> float | None:
        return round(self._spent, 8) if self._price and not self._unmetered else None

    @property
    def notes(self) -> list[str]:
        notes = list(self.gateway.notes)
        if not self.gateway.calls and not self.cut:
            notes.append("the agent got no reply from its model")
        if self._recorder.trouble:
            notes.append(f"the recording is incomplete: {self._recorder.trouble}")
        return notes

    def written_into(self, record: TrialRecord) -> TrialRecord:
        """The record, with what the model's calls used."""
        return replace(
            record,
            replayed=isinstance(self.gateway, Replayer),
            tokens=self.gateway.tokens,
            cost=self.cost,
            model_calls=self.gateway.calls,
            model_seconds=round(self.gateway.model_seconds, 3),
            notes=[*self.notes, *record.notes],
            versions={**record.versions, "model": self.model},
        )

    def _accept(self, connection: socket.socket) -> None:
        if self._overdrawn:
            connection.close()
        else:
            self.gateway.accept(connection)

    def _on_exchange(self, exchange: Exchange) -> None:
        tokens = exchange.tokens
        cost = self._price.cost(tokens) if self._price and tokens else None
        self._recorder.add(exchange, self._storm.time_of(exchange.ended), cost)
        self._tokens += tokens.total if tokens else 0
        self._spent += cost or 0
        self._unmetered |= tokens is None and exchange.status == 200
        if not self._overdrawn and (limit := self._limit_passed()):
            self._overdrawn = f"stopped at the limit of {limit}"
            # Before the reply is whole, so that what the agent still gets done is not a race.
            self._sandbox.stop()

    def _limit_passed(self) -> str | None:
        if self._budget.tokens and self._tokens > self._budget.tokens:
            return f"{self._budget.tokens:,} tokens"
        if self._budget.cost and self._spent > self._budget.cost:
            return f"${self._budget.cost:g}"
        return None
