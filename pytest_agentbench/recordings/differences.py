"""Saying how a request differs from the recorded one."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import zip_longest

from pytest_agentbench.core.text import printable
from pytest_agentbench.models.protocols.json_values import mappings
from pytest_agentbench.recordings.common_text import common_start
from pytest_agentbench.recordings.messages import Message
from pytest_agentbench.recordings.outline import PromptText, RequestOutline
from pytest_agentbench.recordings.packing import unmarked

Compared = dict[tuple[int, int], tuple[Message, Message]]
"""Pairs of messages by their ids. They are kept, so that no id is used again."""

_KINDS = {
    "system": "the system prompt",
    "user": "a user message",
    "assistant": "an assistant message",
    "tool": "a tool's output",
}


def excerpt(text: str, start: int = 0, length: int = 60) -> str:
    part = printable(" ".join(text[start : start + length].split()))
    return f'"{"..." * (start > 0)}{part}{"..." * (len(text) > start + length)}"'


def _contrast(old: str, new: str) -> str:
    start = max(common_start(old, new) - 20, 0)
    return f"{excerpt(old, start)} is now {excerpt(new, start)}"


def _tools(outline: RequestOutline) -> str:
    tools = [unmarked(tool) for tool in mappings(outline.request.get("tools"))]
    return json.dumps(tools, sort_keys=True, ensure_ascii=False)


def differences(
    old: RequestOutline, new: RequestOutline, compared: Compared
) -> Iterator[tuple[str, str]]:
    """Each kind of change with its place, in the order of the request.

    Later requests repeat these messages, so a pair that is in ``compared`` is passed over.
    """
    if old.protocol != new.protocol:
        yield "the protocol", f"{old.protocol} is now {new.protocol}"
    if old.streams != new.streams:
        yield "streaming", f"it is now {'on' if new.streams else 'off'}"
    if old.tools != new.tools:
        changes = [f"+{name}" for name in sorted(new.tools - old.tools)]
        changes += [f"-{name}" for name in sorted(old.tools - new.tools)]
        yield "the tool list", excerpt(" ".join(changes))
    elif (before := _tools(old)) != (after := _tools(new)):
        yield "the tool list", _contrast(before, after)
    pairs = zip_longest(old.messages(), new.messages())
    for number, (was, now) in enumerate(pairs, 1):
        if was is None or now is None or was.role != now.role:
            roles = [f"from the {one.role}" if one else "absent" for one in (was, now)]
            yield "the list of messages", f"message {number} was {roles[0]} and is now {roles[1]}"
            return
        if (key := (id(was), id(now))) in compared:
            continue
        compared[key] = was, now
        if was != now and was.said != now.said:
            kind = (
                "a timestamp or id"
                if PromptText(was.said).same(PromptText(now.said))
                else _KINDS[now.role]
            )
            yield kind, f"message {number}, {_contrast(was.said, now.said)}"
