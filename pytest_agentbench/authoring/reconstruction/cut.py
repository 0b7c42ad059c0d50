"""A conversation's requests, and the cut before one of them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from pytest_agentbench.authoring.conversation import Event, LoggedConversation, Said
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted

_FEWEST_BYTES = 20  # Not characters: a Chinese request says as much in a third of them.


@dataclass(frozen=True)
class Cut:
    """``later`` starts with the first of the ``turns``, which make up the request."""

    earlier: tuple[Event, ...]
    later: tuple[Event, ...]
    turns: tuple[str, ...]

    @property
    def time(self) -> datetime | None:
        return self.later[0].time

    @property
    def history(self) -> list[Said]:
        return [event for event in self.earlier if isinstance(event, Said)]


def requests(events: Iterable[Event]) -> list[str]:
    return [event.text for event in events if isinstance(event, Said) and is_request(event)]


def is_request(event: Event) -> bool:
    return isinstance(event, Said) and event.role == "user" and bool(event.text.strip())


def why_thin(conversation: LoggedConversation) -> str | None:
    asked = requests(conversation.events)
    if sum(len(text.strip().encode(errors="replace")) for text in asked) < _FEWEST_BYTES:
        return "the user wrote only a few words"
    if len(asked) == 1:
        return "it has a single request"
    if all(isinstance(event, Said) for event in conversation.events):
        return "it shows no tool call"
    return None


def parse_span(text: str, count: int) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text.strip()):
        first, last = int(found[1]), int(found[2] or found[1])
        if 1 <= first <= last <= count:
            return first, last
    raise ConfigError(
        f"--request takes N or N-M, from 1 to {count}, not {text!r}: the conversation has "
        f"{counted(count, 'request')}. Leave the option out to list them."
    )


def cut_before(conversation: LoggedConversation, first: int, last: int) -> Cut:
    events = conversation.events
    place = [index for index, event in enumerate(events) if is_request(event)][first - 1]
    return Cut(events[:place], events[place:], tuple(requests(events)[first - 1 : last]))
