"""The Agent Trajectory Interchange Format, in which trials are stored too."""

from __future__ import annotations

from pytest_agentbench.authoring.conversation import Event, LoggedConversation
from pytest_agentbench.authoring.logs.records import Record, moment, ran, said, texts

FORMAT = "atif"


def recognises(records: list[Record]) -> bool:
    return len(records) == 1 and str(records[0].get("schema_version")).startswith("ATIF-")


def read(records: list[Record]) -> LoggedConversation:
    events: list[Event] = []
    for step in sorted(records[0]["steps"], key=lambda one: int(one["step_id"])):
        time = moment(step.get("timestamp"))
        extra = step.get("extra") or {}
        aside = extra.get("side") or extra.get("is_sidechain")
        if step["source"] in ("user", "agent") and not aside:
            parts = texts(step.get("message"))
            events += said("user" if step["source"] == "user" else "assistant", parts, time)
        for call in step.get("tool_calls") or ():
            events.append(ran(call["function_name"], call.get("arguments"), time))
    return LoggedConversation(FORMAT, tuple(events))
