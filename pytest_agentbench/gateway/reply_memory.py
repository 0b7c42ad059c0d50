"""Restoring reasoning and signatures that an agent of another protocol cannot send back."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pytest_agentbench.models.protocols.conversation import (
    Part,
    Reasoning,
    Text,
    Turn,
    calls_of,
    new_id,
    text_of,
)

_PORTABLE_ID = re.compile(r"[\w.:-]{1,40}", re.ASCII)


class ReplyMemory:
    """One trial's replies, found again by a tool call's id or else by their text."""

    def __init__(self) -> None:
        self._by_call: dict[str, list[Part]] = {}
        self._by_text: dict[str, list[Part]] = {}

    def keep(self, parts: list[Part]) -> None:
        """Remember a reply, and replace call ids that are missing, unwieldy or used before."""
        calls = calls_of(parts)
        for call in calls:
            if not _PORTABLE_ID.fullmatch(call.id) or plain_id(call.id) in self._by_call:
                call.id = new_id("call_")
            self._by_call[plain_id(call.id)] = parts
        if not calls and any(map(_is_more_than_text, parts)):
            self._by_text[text_of(parts, "").strip()] = parts
        elif not calls:
            self._by_text.pop(text_of(parts, "").strip(), None)

    def restore(self, turn: Turn) -> None:
        """Put the model's own reasoning in place of the agent's copy of it."""
        calls, kept = calls_of(turn.parts), None
        if calls:
            kept = self._by_call.get(plain_id(calls[0].id))
        elif self._by_text:
            kept = self._by_text.get(text_of(turn.parts, "").strip())
        if kept is None:
            return
        extras = {plain_id(call.id): call.extra for call in calls_of(kept)}
        for call in calls:
            call.extra = extras.get(plain_id(call.id), {})
        # An agent joins a reply's texts into one, which loses where each phase began.
        texts = [part for part in kept if isinstance(part, Text)]
        if any(one.extra for one in texts) and _words(texts) == _words(turn.parts):
            turn.parts = [*texts, *(part for part in turn.parts if not isinstance(part, Text))]
        turn.parts = [part for part in turn.parts if not isinstance(part, Reasoning)]
        for index, part in enumerate(kept):
            if isinstance(part, Reasoning):
                turn.parts.insert(index, part)


def _is_more_than_text(part: Part) -> bool:
    return isinstance(part, Reasoning) or (isinstance(part, Text) and bool(part.extra))


def _words(parts: Sequence[Part]) -> str:
    return "".join(text_of(list(parts)).split())


def plain_id(call_id: str) -> str:
    """The id without its punctuation, which some agents strip."""
    return re.sub("[^A-Za-z0-9]", "", call_id)
