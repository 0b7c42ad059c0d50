"""Choosing the recorded reply for a request.

Replies are served as they were recorded, so the model's last turn in a request says which
conversation it is in and how far that has come. Prompts decide only among the calls at that step.
"""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from pytest_agentbench.core.text import counted
from pytest_agentbench.recordings.conversations import PlacedCall, parent_of, place_calls
from pytest_agentbench.recordings.differences import Compared, differences, excerpt
from pytest_agentbench.recordings.exact import RequestComparer
from pytest_agentbench.recordings.messages import MessageReader
from pytest_agentbench.recordings.outline import ALIKE, PromptText, PromptTexts, RequestOutline
from pytest_agentbench.recordings.recording import RecordedCall, Recording
from pytest_agentbench.recordings.sharing import SharedParts

_form = attrgetter("protocol", "streams", "previous", "opens")


class Diverged(Exception):
    """The recording has no reply for a request."""


class Matcher:
    """Gives out each recorded reply once. With ``exact``, only for the request that it answered.

    Only ``notes`` may be used from several threads.
    """

    def __init__(self, recording: Recording, exact: RequestComparer | None = None) -> None:
        self._exact = exact
        entries = self._entries = place_calls(recording)
        self._turns = {entry.said for entry in entries} | {e.outline.turn for e in entries}
        self._ids = {entry.ids for entry in entries} | {e.outline.ids for e in entries}
        self._systems = {entry.outline.system.without_stamps for entry in entries}
        self._served: dict[PlacedCall, RequestOutline] = {}
        self._changes: dict[str, str] = {}
        self._compared: Compared = {}
        self._texts, self._reader = PromptTexts(), MessageReader()
        self.parts = SharedParts()

    @property
    def notes(self) -> list[str]:
        notes = list(self._changes.values())
        if unused := [entry for entry in self._entries if entry not in self._served]:
            notes.append(
                f"the replay left {len(unused)} of {counted(len(self._entries), 'recorded call')}"
                f" unused (first: {unused[0]})"
            )
        return notes

    def take(self, protocol: str, request: Mapping[str, Any]) -> RecordedCall:
        live = RequestOutline(protocol, self.parts.share(request), self._texts, self._reader)
        # An opening that the recording knows is not a changed form of another one.
        known = any(
            entry.outline.opening.same(live.opening) and entry.outline.same_role(live)
            for entry in self._entries
        )
        fitting = [
            entry
            for entry in self._entries
            if entry not in self._served
            and self._same_step(entry.outline, live)
            and self._belongs(entry.outline, live, known)
        ]
        if not fitting and self._exact and (nearest := self._nearest(live)):
            fitting = [nearest]
        if not fitting:
            raise Diverged(self._explain(live))
        if len(fitting) > 1:
            fitting.sort(key=lambda entry: self._rank(entry, live), reverse=True)
        entry = _unchanged(fitting, request, self._exact) if self._exact else fitting[0]
        self._served[entry] = live
        if self._exact:
            return entry.call
        for kind, place in differences(entry.outline, live, self._compared):
            self._changes.setdefault(
                kind, f"{kind} differs from the recording (first in {entry}: {place})"
            )
        return entry.call

    def _same_step(self, old: RequestOutline, live: RequestOutline) -> bool:
        if live.ids != old.ids and live.ids in self._ids:
            return False
        if _form(old) != _form(live):
            return False
        if live.turn in self._turns:
            return live.turn == old.turn
        return live.depth == old.depth and (
            bool(live.ids & old.ids)
            or PromptText(live.turn).likeness(PromptText(old.turn)) >= ALIKE
        )

    def _belongs(self, old: RequestOutline, live: RequestOutline, known: bool) -> bool:
        # An id that only one reply holds outweighs the opening, which compaction rewrites.
        proven = bool(live.previous) or (bool(live.ids) and self._unique(live.ids))
        if known and not proven and not old.opening.same(live.opening):
            return False
        system = old.system.likeness(live.system) >= ALIKE
        if not system and live.system.without_stamps in self._systems:
            return False
        if bool(old.tools) != bool(live.tools):
            return system and old.asks == live.asks and old.latest.likeness(live.latest) >= ALIKE
        if system or old.opening.likeness(live.opening) >= ALIKE:
            return True
        tools = old.tool_likeness(live) >= ALIKE
        return tools and (not live.opens or (bool(live.tools) and not self._any_tools_served()))

    def _unique(self, ids: frozenset[str]) -> bool:
        return sum(entry.ids == ids for entry in self._entries) == 1

    def _any_tools_served(self) -> bool:
        return any(entry.outline.tools for entry in self._served)

    def _rank(self, entry: PlacedCall, live: RequestOutline) -> tuple[bool, bool, float, int]:
        """The sort key of a candidate. Of equal ones, the first recorded wins."""
        old = entry.outline
        due = entry.waits_for is None or entry.waits_for in self._served
        closeness = old.likeness(live), -old.stamps_apart(live)
        return old.history == live.history, due or _same(old, live), *closeness

    def _nearest(self, live: RequestOutline) -> PlacedCall | None:
        """The unused call that is most like the request, among those at its step."""
        parent = parent_of(live, list(self._served))
        peers = [
            entry
            for entry in self._entries
            if entry not in self._served
            and entry.parent is parent
            and entry.outline.protocol == live.protocol
        ]
        return max(peers, key=lambda entry: entry.outline.likeness(live), default=None)

    def _explain(self, live: RequestOutline) -> str:
        served = list(self._served)
        if parent := parent_of(live, served):
            length = sum(entry.conversation == parent.conversation for entry in self._entries)
            where = (
                f"call {parent.position + 1} of conversation {parent.conversation}"
                f" ({counted(length, 'call')} recorded)"
            )
            sequels = [e for e in self._entries if e.parent is parent and e not in self._served]
            nearest = max(sequels, key=lambda e: e.outline.likeness(live), default=None)
        else:
            where = f"call {live.depth + 1} of a new conversation"
            peers = [entry for entry in self._entries if entry.outline.opens == live.opens]
            nearest = max(peers, key=lambda e: e.outline.likeness(live), default=None)
        text = f"the recording has no reply for {where}, which opens {excerpt(live.opening.raw)}."
        if messages := live.messages():
            last = messages[-1]
            text += f" Its last message, from the {last.role}: {excerpt(last.said, length=200)}."
        return f"{text} {self._first_difference(live, parent, nearest)}"

    def _first_difference(
        self, live: RequestOutline, parent: PlacedCall | None, nearest: PlacedCall | None
    ) -> str:
        pairs = [
            (entry, request)
            for entry, request in self._served.items()
            if parent and entry.conversation == parent.conversation
        ]
        compared: Compared = {}
        found = [
            (kind, f"{entry}: {place}")
            for entry, request in [*pairs, *([(nearest, live)] if nearest else [])]
            for kind, place in differences(entry.outline, request, compared)
        ]
        if not found:
            return "Up to there, the requests were as recorded."
        kind, place = min(found, key=lambda change: change[0].startswith("a timestamp"))
        return f"The first difference is in {kind}, against {place}."


def _unchanged(
    candidates: list[PlacedCall], request: Mapping[str, Any], comparer: RequestComparer
) -> PlacedCall:
    first = None
    for entry in candidates:
        if not (difference := comparer.difference(entry.call.request, request)):
            return entry
        first = first or f"{entry} differs from the recording in {difference}"
    raise Diverged(first)


def _same(old: RequestOutline, live: RequestOutline) -> bool:
    return old.tools == live.tools and old.system.same(live.system) and old.latest.same(live.latest)
