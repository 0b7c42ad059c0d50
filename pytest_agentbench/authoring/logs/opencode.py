"""The output of ``opencode export``."""

from __future__ import annotations

import re
from datetime import datetime

from pytest_agentbench.authoring.conversation import Event, LoggedConversation, Touched
from pytest_agentbench.authoring.logs.changes import file_bytes, hunks
from pytest_agentbench.authoring.logs.records import Record, moment, ran, said

FORMAT = "opencode"
_FILE_TOOLS = ("read", "write", "edit", "apply_patch")
_WHOLE_FILE = re.compile(r"<content>\n((?:\d+: .*\n)*)\n*\(End of file - total (\d+) lines\)")


def recognises(records: list[Record]) -> bool:
    first = records[0]
    return len(records) == 1 and "messages" in first and "directory" in (first.get("info") or ())


def read(records: list[Record]) -> LoggedConversation:
    session = records[0]["info"]
    events: list[Event] = []
    for message in sorted(records[0]["messages"], key=lambda one: one["info"]["time"]["created"]):
        info, parts = message["info"], message["parts"]
        time = moment(info["time"]["created"])
        # A user's message has a summary too, of its changes. Only True marks a compaction.
        seen = "parentID" not in session and info.get("summary") is not True
        if seen and info["role"] == "user":
            events += said("user", map(_shown, parts), time)
        for part in parts:
            if part["type"] == "tool":
                ended = moment(part["state"].get("time", {}).get("end"))
                events += _tool(part["tool"], part["state"], ended or time)
            elif seen and info["role"] == "assistant":
                ended = moment(part.get("time", {}).get("end"))
                events += said("assistant", [_shown(part)], ended or time)
    return LoggedConversation(FORMAT, tuple(events), session["directory"])


def _shown(part: Record) -> str:
    return part["text"] if part["type"] == "text" and not part.get("synthetic") else ""


def _tool(tool: str, state: Record, time: datetime | None) -> list[Event]:
    given, facts = state.get("input", {}), state.get("metadata", {})
    if tool in _FILE_TOOLS and state["status"] == "error":
        return []
    if tool not in _FILE_TOOLS or state["status"] != "completed":
        return [ran(tool, given, time)]
    if tool == "apply_patch":
        return [event for file in facts["files"] for event in _patched(file, time)]
    path = given["filePath"]
    if tool == "read":
        if "<type>directory</type>" in state["output"].split("\n")[:2]:
            return [ran(tool, given, time)]
        return [Touched("read", path, time, True, _file_read(state["output"]))]
    if tool == "write":
        after = file_bytes(given["content"])
        return [Touched("write", path, time, facts.get("exists"), after=after)]
    old, new = given["oldString"], given["newString"]
    if not old:
        return [Touched("write", path, time, after=file_bytes(new))]
    # The tool also accepts a near match, and then ``old`` is not what the file held.
    replaced = "".join(one for one, _ in hunks(facts.get("diff", "")))
    exact = "".join(old.split()) in "".join(replaced.split())
    return [Touched("edit", path, time, True, replacements=((old, new),) if exact else ())]


def _file_read(output: str) -> bytes | None:
    """The tool shows numbered lines, and not how they end: a line feed is assumed."""
    shown = _WHOLE_FILE.search(output)
    if not shown or shown[1].count("\n") != int(shown[2]) or "(line truncated to" in shown[1]:
        return None
    return file_bytes(re.sub(r"(?m)^\d+: ", "", shown[1]))


def _patched(file: Record, time: datetime | None) -> list[Touched]:
    path = file["filePath"]
    changed = hunks(file.get("patch") or file.get("diff") or "")
    if file["type"] == "add":
        return [Touched("write", path, time, after=file_bytes("".join(new for _, new in changed)))]
    if file["type"] == "update":
        return [Touched("edit", path, time, True, replacements=changed)]
    moved = [Touched("write", file["movePath"], time)] if file.get("movePath") else []
    return [Touched("delete", path, time, True), *moved]
