"""What a reply says, whether it came whole or as a stream."""

from __future__ import annotations

from collections import defaultdict

from pytest_agentbench.models.protocols.base import Json, mapping
from pytest_agentbench.models.protocols.sse import EventSplitter
from pytest_agentbench.recordings.messages import Message, objects, parse, read_items, string
from pytest_agentbench.recordings.recording import RecordedCall


def read_reply(call: RecordedCall) -> tuple[str, Message]:
    """The reply's id, and the assistant's turn."""
    if call.streamed:
        splitter = EventSplitter()
        events = splitter.feed(call.reply.encode(errors="replace")) + splitter.feed(b"")
        gather = {"anthropic": _anthropic, "openai-responses": _responses}.get(call.protocol, _chat)
        body = gather([mapping(parse(event.field("data"))) for event in events])
    else:
        body = mapping(parse(call.reply))
    if call.protocol == "openai-responses":
        items = objects(body.get("output"))
    elif call.protocol == "anthropic":
        items = [body]
    else:
        items = [mapping(choice.get("message")) for choice in objects(body.get("choices"))[:1]]
    turns = read_items([{**item, "role": "assistant"} for item in items])
    turn = next((turn for turn in turns if turn.role == "assistant"), Message("assistant"))
    return string(body.get("id")), turn


def _extend(whole: Json, delta: Json, *keys: str) -> None:
    for key in keys:
        if more := string(delta.get(key)):
            whole[key] = string(whole.get(key)) + more


def _chat(events: list[Json]) -> Json:
    message: Json = {}
    calls: list[Json] = []
    slots: dict[str, Json] = {}
    for choice in (choice for event in events for choice in objects(event.get("choices"))):
        delta = {} if choice.get("index") else mapping(choice.get("delta"))
        _extend(message, delta, "content", "refusal", "reasoning_content", "reasoning")
        for part in objects(delta.get("tool_calls")):
            slot, function = str(part.get("index")), mapping(part.get("function"))
            # Some servers give every call the same index, or none.
            if slot not in slots or (
                function.get("name") and part.get("id") not in (None, "", slots[slot]["id"])
            ):
                slots[slot] = {"id": part.get("id")}
                calls.append(slots[slot])
            slots[slot]["name"] = function.get("name") or slots[slot].get("name")
            _extend(slots[slot], function, "arguments")
    return {"choices": [{"message": {**message, "tool_calls": calls}}]}


def _anthropic(events: list[Json]) -> Json:
    blocks: dict[str, Json] = defaultdict(dict)
    for event in events:
        if string(event.get("type")).startswith("content_block_"):
            block = blocks[str(event.get("index"))]
            block.update(mapping(event.get("content_block")))
            _extend(block, mapping(event.get("delta")), "text", "thinking", "partial_json")
    return {"content": [{**b, "arguments": b.get("partial_json")} for b in blocks.values()]}


def _responses(events: list[Json]) -> Json:
    body: Json = {}
    for event in events:
        body.update(mapping(event.get("response")))
    done = [e.get("item") for e in events if e.get("type") == "response.output_item.done"]
    text = "".join(
        string(e.get("delta")) for e in events if e.get("type") == "response.output_text.delta"
    )
    return {**body, "output": body.get("output") or done or [{"content": text}]}
