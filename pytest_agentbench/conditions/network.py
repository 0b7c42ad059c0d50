"""Beginning and ending a sandbox's network faults, as their schedule says."""

from __future__ import annotations

import asyncio
import functools
import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.schedule import Moment, first_use, schedule
from pytest_agentbench.core import loop
from pytest_agentbench.network.active_faults import Target
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.tasks.network_faults import HttpFault, NetworkFault, NetworkFaults


class NetworkFaultInjector:
    """The faults that are due at once are in force by the time this is made."""

    def __init__(
        self, router: NetworkRouter, faults: NetworkFaults, seed: int, log: EventLog
    ) -> None:
        self._router = router
        self._log = log
        self.logs = [log]
        self.started = datetime.now(UTC)
        self._timer: asyncio.TimerHandle | None = None

        self._schedule = schedule(faults, seed)
        self._moments: list[Moment] = []
        self._applied = self._logged = 0
        self._zero = 0.0
        self._paused_at: float | None = None
        self._waiting = list(first_use(faults, seed))
        self._begun: dict[asyncio.TimerHandle, NetworkFault] = {}

        async def start() -> None:
            router.active_faults.seed = seed
            router.active_faults.http = faults.http if faults.enabled else ()
            router.active_faults.on_event = functools.partial(log.write, routine=True)
            router.active_faults.on_lookup = self._begin_on_use
            self.seek(0)

        loop.call(start())

    def restart(self) -> None:
        async def rewind() -> None:
            self.seek(0)

        loop.call(rewind())
        self.started = datetime.now(UTC)
        for log in self.logs:
            log.restart()

    def pause(self) -> None:
        """Stop the clock until ``resume``, so that a wait for the user uses up no fault."""

        async def halt() -> None:
            self._paused_at = self._paused_at or time.monotonic()
            if self._timer:
                self._timer.cancel()

        loop.call(halt())

    def resume(self) -> None:
        async def go_on() -> None:
            if self._paused_at is not None:
                for log in self.logs:
                    log.leave_out(time.monotonic() - self._paused_at)
                self.seek(self._paused_at - self._zero)
                self._paused_at = None

        loop.call(go_on())

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Within this there is no fault. The clock stays paused afterwards."""
        faults = self._router.active_faults

        async def put_in_force(
            active: list[NetworkFault], http: Sequence[HttpFault]
        ) -> tuple[list[NetworkFault], Sequence[HttpFault]]:
            for timer in list(self._begun):
                self._end_begun(timer)
            before = list(faults.active), faults.http
            for fault in before[0]:
                self._router.end(fault)
            for fault in active:
                self._router.begin(fault)
            faults.http = http
            return before

        self.pause()
        held = loop.call(put_in_force([], ()))
        try:
            yield
        finally:
            loop.call(put_in_force(*held))

    def time_of(self, monotonic: float) -> float:
        return round(monotonic - self._zero, 3)

    def seek(self, seconds: float) -> None:
        """Set the faults' clock, forwards or back, and let it run on. Call it on the loop."""
        if self._timer:
            self._timer.cancel()
        self._zero = time.monotonic() - seconds
        while self._applied and self._moments[self._applied - 1].at > seconds:
            self._applied -= 1
            self._apply(self._moments[self._applied], forwards=False)
        self._advance(seconds)

    def close(self) -> list[dict[str, Any]]:
        """End the faults, and return those that the agent met."""

        async def stop() -> list[dict[str, Any]]:
            if self._timer:
                self._timer.cancel()
            self._router.active_faults.http = ()
            self._waiting.clear()
            for timer in self._begun:
                timer.cancel()
            for fault in list(self._router.active_faults.active):
                self._router.end(fault)
                self._log.write(event="clear", kind=fault.kind, phase="end")
            return self._router.active_faults.met()

        return loop.call(stop())

    def _begin_on_use(self, target: Target) -> None:
        """One at a time for a host, so that the next meets an agent that outlasts this one."""
        if self._paused_at or any(map(target.is_under, self._begun.values())):
            return
        if fault := next(filter(target.is_under, self._waiting), None):
            self._waiting.remove(fault)
            self._router.begin(fault)
            self._write(Moment(0, "apply", "first_use", fault))
            later = asyncio.get_running_loop().call_later
            timer: asyncio.TimerHandle = later(
                fault.duration_seconds, lambda: self._end_begun(timer)
            )
            self._begun[timer] = fault

    def _end_begun(self, timer: asyncio.TimerHandle) -> None:
        timer.cancel()
        self._router.end(fault := self._begun.pop(timer))
        self._write(Moment(0, "clear", "first_use", fault))

    def _advance(self, now: float) -> None:
        while (due := self._next()) and due.at <= now:
            self._apply(due, forwards=True)
            self._applied += 1
            if self._applied > self._logged:
                self._logged = self._applied
                self._write(due)
        if due:
            wait = self._zero + due.at - time.monotonic()
            self._timer = asyncio.get_running_loop().call_later(wait, self._advance, due.at)

    def _next(self) -> Moment | None:
        if self._applied == len(self._moments):
            self._moments += itertools.islice(self._schedule, 1)
        return self._moments[self._applied] if self._applied < len(self._moments) else None

    def _apply(self, moment: Moment, *, forwards: bool) -> None:
        if moment.event in ("apply", "clear"):
            begins = (moment.event == "apply") == forwards
            (self._router.begin if begins else self._router.end)(moment.fault)

    def _write(self, moment: Moment) -> None:
        fault = moment.fault
        details: dict[str, Any] = {}
        if moment.event == "apply":
            details = {"duration_seconds": fault.duration_seconds}
            if fault.kind == "latency_loss":
                details |= {"delay_ms": fault.delay_ms, "loss_percent": fault.loss_percent}
            scope = {"ip": fault.ip, "host": fault.host, "ports": fault.ports}
            details |= {name: value for name, value in scope.items() if value}
        elif moment.event != "clear":
            details = {"probability": fault.probability}
        self._log.write(event=moment.event, kind=fault.kind, phase=moment.phase, **details)
