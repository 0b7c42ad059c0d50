"""Carrying one TCP connection under the faults that are in force."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pytest_agentbench.network.active_faults import ActiveFaults, Target
from pytest_agentbench.network.upstream import Streams

# Under latency, this much gets through in each round trip.
_WINDOW = 1 << 16
_UNAVAILABLE = re.compile(rb"HTTP/1\.[01] (5\d\d|429)\b")


class Connection:
    """``note`` hears why the far side failed, or None when it answers."""

    def __init__(
        self,
        target: Target,
        active_faults: ActiveFaults,
        reset: Callable[[], None],
        note: Callable[[str | None], None],
    ) -> None:
        self._note = note
        self.target = target
        self._active_faults = active_faults
        self._reset = reset
        self._chances = {way: active_faults.chance(target.host, way) for way in ("out", "in")}
        self._slowed = False
        self._task = asyncio.current_task()

    def cut(self) -> None:
        self._reset()
        if self._task:
            self._task.cancel()

    async def carry(self, near: Streams, dial: Callable[[], Awaitable[Streams]]) -> None:
        far = None
        try:
            await self._round_trip("out")
            try:
                far = await dial()
            except (OSError, EOFError) as error:
                self._note(f"the connection failed: {str(error) or 'it timed out'}")
                raise
            async with asyncio.TaskGroup() as both:
                both.create_task(self._copy(near[0], far[1], "out", far[0]))
                both.create_task(self._copy(far[0], near[1], "in", near[0]))
        except* (OSError, EOFError):
            self._reset()
        finally:
            if far:
                far[1].close()

    async def _round_trip(self, way: str) -> None:
        chance = self._chances[way]
        self._slowed |= await self._active_faults.round_trip(
            self.target, chance, first=not self._slowed
        )

    async def _copy(
        self,
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        way: str,
        receiver: asyncio.StreamReader,
    ) -> None:
        is_first = True
        while data := await self._read(source, way):
            if way == "in" and ((status := _UNAVAILABLE.match(data)) or is_first):
                self._note(f"it answered HTTP {status[1].decode()}" if status else None)
            is_first = False
            # A request and its answer are one round trip, so only bulk is slowed on the way out.
            if way == "in" or len(data) >= _WINDOW:
                await self._round_trip(way)
            sink.write(data)
            await sink.drain()
            # Only a service's proxy can tell its answer from a fault of ours.
            if way == "in" and not receiver.at_eof() and not self.target.is_service:
                self._active_faults.answered(self.target.host)
        if way == "in" and is_first and not receiver.at_eof():
            self._note("it closed the connection with no answer")
        with suppress(OSError, NotImplementedError):
            sink.write_eof()

    async def _read(self, source: asyncio.StreamReader, way: str) -> bytes:
        try:
            return await source.read(_WINDOW if self._active_faults.active else 4 * _WINDOW)
        except OSError as error:
            if way == "in":
                self._note(f"the connection broke: {error}")
            raise
