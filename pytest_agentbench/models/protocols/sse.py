"""Reading and writing server-sent events."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

_LINE_END = re.compile(rb"\r\n|\n|\r")


@dataclass(frozen=True)
class ServerEvent:
    lines: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n\n"

    @property
    def is_keep_alive(self) -> bool:
        return not self.field("data") or self.field("event") in ("ping", "keepalive")

    def field(self, name: str) -> str:
        parts = (line.partition(":") for line in self.lines)
        return "\n".join(value.strip(" ") for key, _, value in parts if key == name)


class EventSplitter:
    def __init__(self) -> None:
        self._partial = bytearray()
        self._lines: list[str] = []
        self._after_return = False

    def feed(self, data: bytes) -> list[ServerEvent]:
        """The events that ``data`` completes. Empty data marks the end of the stream."""
        data = data or b"\n\n\n"
        skip = self._after_return and data.startswith(b"\n")
        self._after_return = data.endswith(b"\r")
        *ended, rest = _LINE_END.split(data[1:] if skip else data)
        events = []
        for piece in ended:
            line = (self._partial + piece).decode("utf-8", "replace").removeprefix("\ufeff")
            self._partial.clear()
            if line:
                self._lines.append(line)
            elif self._lines:
                events.append(ServerEvent(tuple(self._lines)))
                self._lines.clear()
        self._partial += rest
        return events


def named_event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
