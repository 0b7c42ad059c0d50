"""Sorting a recording's calls into conversations."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from pytest_agentbench.recordings.common_text import common_ends
from pytest_agentbench.recordings.messages import Message, MessageReader, reply_message
from pytest_agentbench.recordings.outline import ALIKE, PromptTexts, RequestOutline
from pytest_agentbench.recordings.recording import RecordedCall, Recording


@dataclass(eq=False)
class PlacedCall:
    """A recorded call and its place in a conversation. Numbers start at 1.

    ``parent`` is the call whose reply this one builds on. ``waits_for`` is a call that comes first
    although the model's turns do not show it. ``unseen`` are the messages after the parent's reply.
    """

    call: RecordedCall
    outline: RequestOutline
    reply_id: str
    reply: Message
    parent: PlacedCall | None = None
    waits_for: PlacedCall | None = None
    conversation: int = 0
    position: int = 1

    def __post_init__(self) -> None:
        self.said = self.reply.said
        self.unseen = self.outline.recent
        self.ids = frozenset(call.id for call in self.reply.calls)

    def __repr__(self) -> str:
        return f"call {self.position} of conversation {self.conversation}"


def place_calls(recording: Recording) -> list[PlacedCall]:
    texts, reader = PromptTexts(), MessageReader()
    entries: list[PlacedCall] = []
    for call in (one for one in recording.calls if not one.is_embedding):
        entry = PlacedCall(
            call, RequestOutline(call.protocol, call.request, texts, reader), *reply_message(call)
        )
        entry.parent = parent_of(entry.outline, entries)
        if entry.outline.depth and (not entry.parent or entry.parent.said != entry.outline.turn):
            _find_earlier_parent(entry, entries)
        entry.waits_for = _predecessor(entry, entries)
        entries.append(entry)
    _number(entries)
    return entries


def parent_of(outline: RequestOutline, earlier: list[PlacedCall]) -> PlacedCall | None:
    if outline.opens:
        return None

    def echoed(entry: PlacedCall) -> bool:
        if outline.previous:
            return entry.reply_id == outline.previous
        return entry.said == outline.turn or bool(entry.ids & outline.ids)

    def closeness(entry: PlacedCall) -> tuple[bool, bool, bool, bool, float]:
        return (
            entry.ids == outline.ids,
            entry.said == outline.turn,
            entry.outline.opening.same(outline.opening),
            entry.outline.depth + 1 == outline.depth,
            entry.outline.system.likeness(outline.system),
        )

    answered = [entry for entry in reversed(earlier) if not entry.call.rejected]
    # An agent may also reword the model's turn, or keep only a part of it.
    sources = list(filter(echoed, answered)) or [
        entry
        for entry in answered
        if entry.outline.depth + 1 == outline.depth
        and entry.outline.opening.same(outline.opening)
        and entry.outline.same_role(outline)
    ]
    return max(sources, key=closeness, default=None)


def _find_earlier_parent(entry: PlacedCall, earlier: list[PlacedCall]) -> None:
    """Look past turns that the agent wrote in the model's name, such as a prefill."""
    sources = [entry.parent] if entry.parent else earlier
    replies = {(one.said, one.ids): one for one in sources if not one.call.rejected}
    messages = entry.outline.messages()
    for place, message in reversed(list(enumerate(messages))):
        key = message.said, frozenset(call.id for call in message.calls)
        if message.role == "assistant" and key in replies:
            entry.parent, entry.unseen = replies[key], messages[place + 1 :]
            return


def _predecessor(entry: PlacedCall, earlier: list[PlacedCall]) -> PlacedCall | None:
    """The call that this one waits for, although it is not its parent.

    That is a rejected try at the same step, or the last step of an agent that keeps its history
    inside one prompt.
    """
    new = entry.outline
    taken = {other.waits_for for other in earlier}
    for other in reversed(earlier):
        old = other.outline
        if other.parent is not entry.parent or other in taken or not old.same_role(new):
            continue
        retried = old.opening.same(new.opening) and old.asks == new.asks
        if other.call.rejected and retried:
            return other
        if (
            new.opens
            and old.opens
            and _grew(old.opening.without_stamps, new.opening.without_stamps, other.said)
        ):
            return other
    return None


def _grew(old: str, new: str, reply: str) -> bool:
    head, tail = common_ends(old, new)
    return head + tail == len(old) and len(new) - len(old) > len(reply) * ALIKE


def _number(entries: list[PlacedCall]) -> None:
    """Number the conversations. At a branch, one goes on with the longest of its own kind."""
    length: dict[PlacedCall, int] = {}
    successors: dict[PlacedCall, PlacedCall] = {}
    for entry in reversed(entries):
        length[entry] = 1 + (length[successors[entry]] if entry in successors else 0)
        before = entry.waits_for or entry.parent
        if before is None:
            continue
        old, new = before.outline, entry.outline
        goes_on = old.same_role(new) or (new.tools and old.tools == new.tools) or new.previous
        if goes_on and (before not in successors or length[entry] > length[successors[before]]):
            successors[before] = entry
    count = 0
    for entry in entries:
        if not entry.conversation:
            entry.conversation = count = count + 1
        if successor := successors.get(entry):
            successor.conversation, successor.position = entry.conversation, entry.position + 1


def main_conversations(entries: list[PlacedCall]) -> set[int]:
    """The agent's own loop, with its sequels after a compaction or a handoff."""
    firsts = [entry for entry in entries if entry.position == 1]
    ends = {entry.conversation: entry for entry in entries}
    chain = [lead := _lead(firsts, Counter(entry.conversation for entry in entries))]
    for entry in firsts[firsts.index(lead) + 1 :]:
        last = ends[chain[-1].conversation]
        if (
            entries.index(entry) > entries.index(last)
            and (entry.call.model, entry.outline.tools) == (last.call.model, last.outline.tools)
            and entry.outline.same_role(last.outline)
        ):
            chain.append(entry)
    # Another prompt with other tools takes over where the last tool calls are left open.
    while (last := ends[chain[-1].conversation]).reply.calls:
        if not (heirs := [entry for entry in firsts if entry.parent is last]):
            break
        chain.append(heirs[-1])
    return {entry.conversation for entry in chain}


def _lead(firsts: list[PlacedCall], sizes: Counter[int]) -> PlacedCall:
    """The first conversation with a choice of tools, or else the longest, and of those the last.

    An agent's other models do its side work, and a forced tool is only a form to fill in.
    """
    own = [entry for entry in firsts if entry.call.model is None]
    for entry in (*own, *firsts):
        is_forced = isinstance(choice := entry.call.request.get("tool_choice"), dict) and (
            "name" in choice or "function" in choice
        )
        if entry.outline.tools and not (is_forced and sizes[entry.conversation] == 1):
            return entry
    return max(reversed(own or firsts), key=lambda entry: sizes[entry.conversation])
