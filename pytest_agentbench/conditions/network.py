"""Playing a schedule of network faults on a sandbox's switchboard."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Iterator
from typing import Any

from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.schedule import Moment, schedule
from pytest_agentbench.core import loop
from pytest_agentbench.network.switchboard import Switchboard
from pytest_agentbench.tasks.network_faults import NetworkFaults


class Storm:
    """The faults that are due at once are in force by the time this is made."""

    def __init__(self, board: Switchboard, faults: NetworkFaults, seed: int, log: EventLog) -> None:
        self._board = board
        self._log = log
        self._timer: asyncio.TimerHandle | None = None

        async def start() -> None:
            board.weather.seed = seed
            board.weather.on_event = functools.partial(log.write, routine=True)
            moments = schedule(faults, seed)
            self._advance(asyncio.get_running_loop().time(), 0, next(moments, None), moments)

        loop.call(start())

    def close(self) -> list[dict[str, Any]]:
        """End the faults, and return those that the agent met."""

        async def stop() -> list[dict[str, Any]]:
            if self._timer:
                self._timer.cancel()
            for fault in list(self._board.weather.active):
                self._board.end(fault)
                self._log.write(event="clear", kind=fault.kind, phase="end")
            return self._board.weather.met()

        return loop.call(stop())

    def _advance(
        self, began: float, now: float, due: Moment | None, rest: Iterator[Moment]
    ) -> None:
        while due and due.at <= now:
            self._play(due)
            due = next(rest, None)
        if due:
            clock = asyncio.get_running_loop()
            self._timer = clock.call_at(began + due.at, self._advance, began, due.at, due, rest)

    def _play(self, moment: Moment) -> None:
        fault = moment.fault
        details: dict[str, Any] = {}
        if moment.event == "apply":
            self._board.begin(fault)
            details = {"duration_seconds": fault.duration_seconds}
            if fault.kind == "latency_loss":
                details |= {"delay_ms": fault.delay_ms, "loss_percent": fault.loss_percent}
            scope = {"ip": fault.ip, "host": fault.host, "ports": fault.ports}
            details |= {name: value for name, value in scope.items() if value}
        elif moment.event == "clear":
            self._board.end(fault)
        else:
            details = {"probability": fault.probability}
        self._log.write(event=moment.event, kind=fault.kind, phase=moment.phase, **details)
