"""Telling the run what a trial's agent does, while it does it."""

from __future__ import annotations

import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_agentbench.core.text import shortened
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.spec import EMBEDDINGS
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.messages import reply_message, request_messages
from pytest_agentbench.recordings.recording import RecordedCall
from pytest_agentbench.results.steps import spelled, strike_in
from pytest_agentbench.trial.plan import TrialName
from pytest_agentbench.trial.redaction import Redactor

_EVERY_SECONDS = 0.25
_LONGEST = 4000
_LAST_MESSAGES = 40


class LiveFeed:
    """Exchanges may come from any thread. ``send`` is called only in the trial's own."""

    def __init__(
        self, name: TrialName, folder: Path, redactor: Redactor, send: Callable[[str], object]
    ) -> None:
        self._redact, self._send = redactor.text, send
        self._waiting: deque[tuple[Exchange, float]] = deque()
        self._offsets = {folder / f"logs/{one}_faults.jsonl": 0 for one in ("network", "tool")}
        self._reported: set[str] = set()
        self._sent = 0.0
        send(json.dumps({"trial": asdict(name), "started": time.time()}) + "\n")

    def add(self, exchange: Exchange, at: float) -> None:
        self._waiting.append((exchange, at))

    def publish(self, meter: Meter | None, *, at_once: bool = False) -> None:
        if not at_once and time.monotonic() - self._sent < _EVERY_SECONDS:
            return
        self._sent = time.monotonic()
        timed = list(self._strikes())
        exchanges = [self._waiting.popleft() for _ in range(len(self._waiting))]
        for exchange, at in exchanges:
            with suppress(Exception):  # A request may be malformed in any way.
                timed += self._steps(exchange, at)
        events = [event for _, event in sorted(timed, key=lambda one: one[0])]
        if exchanges and meter:
            usage = {"tokens": meter.tokens.total, "cost": meter.cost, "calls": meter.calls}
            events.append({"usage": usage})
        if events:
            self._send("".join(f"{json.dumps(one)}\n" for one in events))

    def _text(self, text: str) -> str:
        return shortened(self._redact(text), _LONGEST)

    def _steps(self, exchange: Exchange, at: float) -> Iterator[tuple[float, dict[str, Any]]]:
        if exchange.protocol == EMBEDDINGS or exchange.status >= 400:
            return
        seconds = exchange.ended - exchange.started
        key = "messages" if "messages" in exchange.request else "input"
        latest = exchange.request.get(key)
        latest = latest[-_LAST_MESSAGES:] if isinstance(latest, list) else []
        for message in request_messages(exchange.protocol, {key: latest}):
            if message.role == "tool" and message.answers not in self._reported:
                self._reported.add(message.answers)
                yield at - seconds, {"result": self._text(message.text)}
        shared = exchange.protocol, exchange.request, 200, exchange.streamed, exchange.reply
        _, reply = reply_message(RecordedCall(*shared, None, None, at, seconds))
        calls = [
            {"function_name": one.name, "arguments": {"input": self._text(spelled(one.arguments))}}
            for one in reply.calls
        ]
        step = {"t": at, "source": "agent", "message": self._text(reply.text), "tool_calls": calls}
        yield at, {"step": {**step, "extra": {"seconds": seconds}}}

    def _strikes(self) -> Iterator[tuple[float, dict[str, Any]]]:
        for log, offset in self._offsets.items():
            with suppress(OSError, ValueError), log.open("rb") as lines:
                lines.seek(offset)
                for line in (one for one in lines if one.endswith(b"\n")):
                    self._offsets[log] += len(line)
                    if strike := strike_in(json.loads(self._redact(line.decode()))):
                        yield strike["t"], {"strike": strike}
