"""A session of Claude Code: a tree of records, one of whose branches the user kept."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from pytest_agentbench.authoring.conversation import Event, LoggedConversation, Said, Touched
from pytest_agentbench.authoring.logs.changes import file_bytes
from pytest_agentbench.authoring.logs.records import Record, load_records, moment, ran, said, texts

FORMAT = "claude-code"
_FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit")
_SURELY_UNCUT = 10_000
_UNSEEN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_NOT_TYPED = re.compile(
    r"\s*(<(command-name|local-command-\w+|bash-\w+|task-notification|ide_\w+|teammate-message)\b"
    r"|\[Request interrupted by user)"
)


def recognises(records: list[Record]) -> bool:
    return any("parentUuid" in one and "uuid" in one for one in records)


def subagent_records(log: Path) -> list[Record]:
    """Subagents change files too, and have logs of their own beside the session's."""
    files = sorted((log.parent / log.stem / "subagents").rglob("agent-*.jsonl"))
    return [one | {"isSidechain": True} for file in files for one in load_records(file)]


def read(records: list[Record]) -> LoggedConversation:
    nodes = {one["uuid"]: one for one in records if "uuid" in one}
    parents = _parents(nodes)
    ordered = _in_order(nodes, parents)
    main = [one for one in ordered if "message" in one and not one.get("isSidechain")]
    kept = set()
    uuid = main[-1]["uuid"] if main else None
    while uuid:
        kept.add(uuid)
        uuid = parents[uuid]

    answered = {part["tool_use_id"] for one in ordered for part in _parts(one, "tool_result")}
    calls: dict[str, Record] = {}
    events: list[Event] = []
    # What an abandoned branch said is gone, but what its tools did is not.
    for record in ordered:
        time = moment(record.get("timestamp"))
        if record["uuid"] in kept:
            events += _said(record, time)
        for call in _parts(record, "tool_use"):
            if call["name"] in _FILE_TOOLS and call["id"] in answered:
                calls[call["id"]] = call
            else:
                events.append(ran(call["name"], call["input"], time))
        for result in _parts(record, "tool_result"):
            if (made := calls.pop(result["tool_use_id"], None)) and not result.get("is_error"):
                events.append(_touched(made, result, record.get("toolUseResult"), time))
    return LoggedConversation(FORMAT, tuple(events), main[0].get("cwd") if main else None)


def _parents(nodes: dict[str, Record]) -> dict[str, str | None]:
    """A record whose parent was not logged follows the one written before it."""
    parents: dict[str, str | None] = {}
    previous: dict[bool, str] = {}
    for uuid, record in nodes.items():
        aside = bool(record.get("isSidechain"))
        parent = record.get("parentUuid") or record.get("logicalParentUuid")
        lost = parent not in nodes and (parent or record.get("subtype") == "compact_boundary")
        parents[uuid] = previous.get(aside) if lost else parent
        previous[aside] = uuid
    return parents


def _in_order(nodes: dict[str, Record], parents: dict[str, str | None]) -> list[Record]:
    """By time, but never ahead of the parent: clocks get set back."""
    children = defaultdict(list)
    for uuid, parent in parents.items():
        children[parent].append(uuid)
    places: dict[str, datetime] = {}
    queue = [(uuid, datetime.min.replace(tzinfo=UTC)) for uuid in children[None]]
    for uuid, earliest in queue:
        places[uuid] = max(earliest, moment(nodes[uuid].get("timestamp")) or earliest)
        queue += [(child, places[uuid]) for child in children[uuid]]
    if len(places) < len(nodes):
        raise ValueError("its parentUuid links form a loop")
    return [nodes[uuid] for uuid in sorted(places, key=places.__getitem__)]


def _parts(record: Record, kind: str) -> list[Record]:
    content = record.get("message", {}).get("content")
    return [one for one in content if one["type"] == kind] if isinstance(content, list) else []


def _said(record: Record, time: datetime | None) -> list[Said]:
    message, attachment = record.get("message", {}), record.get("attachment", {})
    if any(map(record.get, _UNSEEN)) or message.get("model") == "<synthetic>":
        return []
    if record["type"] == "assistant":
        return said("assistant", texts(message["content"]), time)
    if record["type"] == "user" and not _parts(record, "tool_result"):
        content = message["content"]
    elif attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
        content = attachment["prompt"]
    else:
        return []
    return said("user", map(_typed, texts(content)), time)


def _typed(text: str) -> str:
    """A skill's command is a request. Built-in commands begin with their name, and are not."""
    if text.startswith("<command-message>"):
        return " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text))
    return "" if _NOT_TYPED.match(text) else text


def _touched(call: Record, result: Record, details: object, time: datetime | None) -> Touched:
    given, facts = call["input"], details if isinstance(details, dict) else {}
    path = facts.get("filePath") or given.get("file_path") or given["notebook_path"]
    before = file_bytes(facts.get("originalFile", facts.get("original_file")))
    if call["name"] == "Read":
        return Touched("read", path, time, True, _file_read(given, result, facts.get("file")))
    if call["name"] == "Write":
        created = "".join(texts(result.get("content"))).startswith("File created")
        existed = facts["type"] != "create" if "type" in facts else not created
        after = file_bytes(facts.get("content", given["content"]))
        return Touched("write", path, time, existed, before if existed else None, after)
    if call["name"] == "NotebookEdit":
        return Touched("edit", path, time, True, before, file_bytes(facts.get("updated_file")))
    pairs = tuple(
        (facts.get("oldString", one["old_string"]), facts.get("newString", one["new_string"]))
        for one in given.get("edits", [given])
    )
    if len(pairs) == 1 and not pairs[0][0]:
        # This makes a file or fills an empty one, and the log does not say which.
        return Touched("write", path, time, after=file_bytes(pairs[0][1]))
    return Touched("edit", path, time, True, before, replacements=pairs)


def _file_read(given: Record, result: Record, file: Record | None) -> bytes | None:
    if file:
        whole = file.get("startLine") == 1 and file["numLines"] == file["totalLines"]
        return (
            file_bytes(file["content"]) if whole and not file.get("truncatedByTokenCap") else None
        )
    # A subagent's log has only the numbered lines. Few enough of them cannot have been cut short.
    shown = "".join(texts(result.get("content")))
    lines = [line.partition("\t") for line in shown.split("\n")]
    numbered = all(line[0] == str(number) for number, line in enumerate(lines, 1))
    if not numbered or "limit" in given or len(shown) > _SURELY_UNCUT:
        return None
    return file_bytes("\n".join(line[2] for line in lines))
