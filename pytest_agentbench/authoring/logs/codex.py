"""A rollout of Codex: what the model was sent, beside events that say what the user saw."""

from __future__ import annotations

import re
from datetime import datetime

from pytest_agentbench.authoring.conversation import Event, LoggedConversation, Said, Touched
from pytest_agentbench.authoring.logs.changes import file_bytes, hunks
from pytest_agentbench.authoring.logs.records import Record, moment, ran, said, texts

FORMAT = "codex"
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_PATCH_HEADER = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")


def recognises(records: list[Record]) -> bool:
    return any(one.get("type") == "session_meta" and "payload" in one for one in records)


def read(records: list[Record]) -> LoggedConversation:
    session = next(one["payload"] for one in records if one["type"] == "session_meta")
    items = [
        (one["payload"].get("item", one["payload"]), moment(one.get("timestamp")))
        for one in sorted(records, key=lambda one: one.get("ordinal", 0))
        if one["type"] in ("event_msg", "response_item")
    ]
    settled = {item.get("call_id", item.get("id")) for item, _ in items if _settles_patch(item)}
    events: list[Event] = []
    # Only events are read for messages. The model's copy has injected text in the user's name.
    for item, time in items:
        kind = item["type"]
        if kind in ("UserMessage", "user_message"):
            events += said("user", texts(item.get("content", item.get("message"))), time)
        elif kind == "AgentMessage":
            events += said("assistant", (part["text"] for part in item["content"]), time)
        elif kind == "agent_message" and "message" in item:
            events += said("assistant", [item["message"]], time)
        elif kind == "thread_rolled_back":
            events = _rolled_back(events, item["num_turns"])
        elif _is_applied_patch(item):
            for path, change in item["changes"].items():
                events += _changed(path, change, time)
        elif kind in _CALLS and item.get("call_id", "") not in settled:
            events += _called(item, time)
    return LoggedConversation(FORMAT, tuple(events), session.get("cwd"))


def _is_applied_patch(item: Record) -> bool:
    if item["type"] not in ("FileChange", "patch_apply_end") or "changes" not in item:
        return False
    return bool(item.get("success") or item.get("status") == "completed")


def _settles_patch(item: Record) -> bool:
    """Whether the log says all that a call did: it applied a patch, or was refused outright."""
    refused = str(item.get("output")).startswith("apply_patch verification failed")
    return refused or _is_applied_patch(item)


def _called(item: Record, time: datetime | None) -> list[Event]:
    given = item.get("arguments") or item.get("action") or {"command": item.get("input")}
    call = ran(item.get("name", item["type"]), given, time)
    # A patch whose outcome is not logged may have changed any file that it names.
    paths = _PATCH_HEADER.findall(call.command)
    return [call, *(Touched("edit", path.strip(), time) for path in paths)]


def _changed(path: str, change: Record, time: datetime | None) -> list[Touched]:
    content = file_bytes(change.get("content"))
    if change["type"] == "add":
        # Adding a file overwrites one that is there, and the log does not say so.
        return [Touched("write", path, time, after=content)]
    if change["type"] == "delete":
        return [Touched("delete", path, time, True, content)]
    if target := change.get("move_path"):
        return [Touched("delete", path, time, True), Touched("write", target, time)]
    return [Touched("edit", path, time, True, replacements=hunks(change["unified_diff"]))]


def _rolled_back(events: list[Event], turns: int) -> list[Event]:
    """Going back takes messages away, and leaves the files as they are."""
    asked = [at for at, one in enumerate(events) if isinstance(one, Said) and one.role == "user"]
    start = asked[-turns:][0] if asked and turns > 0 else len(events)
    return events[:start] + [one for one in events[start:] if not isinstance(one, Said)]
