"""Plain chat JSON: messages with a role and content."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any, Literal

from pytest_agentbench.authoring.conversation import Event, LoggedConversation
from pytest_agentbench.authoring.logs.records import Record, moment, ran, said, texts

FORMAT = "chat"
_ROLES: dict[str, Literal["user", "assistant"]] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "agent": "assistant",
    "ai": "assistant",
    "model": "assistant",
}
_UNSEEN = ("system", "developer", "tool", "function")
_TIMES = ("ts", "timestamp", "time", "created_at")


def _messages(records: list[Record]) -> Any:
    return records[0].get("messages", records) if len(records) == 1 else records


def recognises(records: list[Record]) -> bool:
    messages = _messages(records)
    return isinstance(messages, list) and any(
        isinstance(one, dict) and "role" in one for one in messages
    )


def read(records: list[Record]) -> LoggedConversation:
    placed: list[tuple[datetime, list[Event]]] = []
    place = datetime.min.replace(tzinfo=UTC)
    for message in _messages(records):
        time = moment(next((message[key] for key in _TIMES if key in message), None))
        # A message without a time stays behind the one before it.
        place = time or place
        placed.append((place, _events(message, time)))
    placed.sort(key=lambda one: one[0])
    return LoggedConversation(FORMAT, tuple(event for _, events in placed for event in events))


def _events(message: Record, time: datetime | None) -> list[Event]:
    role = str(message["role"]).lower()
    if role in _UNSEEN:
        return []
    if role not in _ROLES:
        raise ValueError(f"the role {role!r:.60} is none of {', '.join([*_ROLES, *_UNSEEN])}")
    content = message.get("content", message.get("parts", message.get("text")))
    events: list[Event] = [*said(_ROLES[role], texts(content), time)]
    for call in message.get("tool_calls") or ():
        function = call.get("function", call)
        events.append(ran(function["name"], function.get("arguments"), time))
    for part in content if isinstance(content, list) else ():
        if isinstance(part, dict) and part.get("type") == "tool_use":
            events.append(ran(part["name"], part.get("input"), time))
    return events
