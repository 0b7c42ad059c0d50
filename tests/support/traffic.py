"""Traffic in the three protocols, for tests of recordings."""

import json

from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.recording import Recorder, Recording
from pytest_agentbench.results.record import Tokens

CHAT, RESPONSES, ANTHROPIC = PROTOCOLS = ("openai-chat", "openai-responses", "anthropic")
USAGE = Tokens(input=10, cached=4, output=3, total=13, cache_write=2)


class Talk:
    """One conversation, kept as an agent keeps it."""

    def __init__(self, protocol, system, task, tools=("shell",), stream=False):
        self.protocol, self.system, self.tools, self.stream = protocol, system, tools, stream
        self.items = [{"role": "user", "content": task}]

    def request(self):
        body = {"model": "m", "stream": self.stream}
        tools = [{"name": name, "description": f"Runs {name}. " * 40} for name in self.tools]
        if self.protocol == CHAT:
            tools = [{"type": "function", "function": tool} for tool in tools]
            body["messages"] = [{"role": "system", "content": self.system}, *self.items]
        elif self.protocol == RESPONSES:
            body |= {"instructions": self.system, "input": list(self.items)}
        else:
            *earlier, last = self.items
            blocks = last["content"]
            blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
            marked = [{**block, "cache_control": {"type": "ephemeral"}} for block in blocks]
            messages = [*earlier, {**last, "content": marked}]
            body |= {"system": self.system, "max_tokens": 99, "messages": messages}
        return {**body, "tools": tools} if tools else body

    def step(self, text, call=None, output="ok"):
        """The exchange in which the model says ``text`` and makes ``call``: (id, command)."""
        request = self.request()
        turn, result, body, events = _SPEAK[self.protocol](request, text, call, output)
        self.items += turn + ([result] if call else [])
        reply = "".join(map(_event, events)) if self.stream else json.dumps(body)
        return Exchange(self.protocol, request, 200, self.stream, reply, USAGE, 0.0, 0.5)

    def rejection(self):
        reply = json.dumps({"error": {"message": "The context is too long."}})
        return Exchange(self.protocol, self.request(), 400, False, reply, None, 0.0, 0.5)


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _chat(request, text, call, output):
    message = {"role": "assistant", "content": text, "reasoning_content": "Hm."}
    deltas = [{**message, "content": text[:2]}, {"content": text[2:]}]
    if call:
        arguments = json.dumps({"command": call[1]})
        function = {"name": "shell", "arguments": arguments}
        message["tool_calls"] = [{"id": call[0], "type": "function", "function": function}]
        first = {"index": 0, "id": call[0], "function": {**function, "arguments": arguments[:5]}}
        rest = {"index": 0, "function": {"arguments": arguments[5:]}}
        deltas += [{"tool_calls": [first]}, {"tool_calls": [rest]}]
    result = call and {"role": "tool", "tool_call_id": call[0], "content": output}
    events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    return [message], result, {"choices": [{"index": 0, "message": message}]}, events


def _responses(request, text, call, output):
    items = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        },
    ]
    if call:
        function = {"name": "shell", "arguments": json.dumps({"command": call[1]})}
        items.append({"type": "function_call", "call_id": call[0], **function})
    result = call and {"type": "function_call_output", "call_id": call[0], "output": output}
    body = {"instructions": request["instructions"], "tools": request.get("tools"), "output": items}
    events = [
        {"type": "response.created", "response": {**body, "output": []}},
        {"type": "response.completed", "response": body},
    ]
    return items, result, body, events


def _anthropic(request, text, call, output):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    parts = [({"thinking": ""}, {"thinking": "Hm."}), ({"text": ""}, {"text": text})]
    if call:
        arguments = {"command": call[1]}
        blocks.append({"type": "tool_use", "id": call[0], "name": "shell", "input": arguments})
        parts.append(({"input": {}}, {"partial_json": json.dumps(arguments)}))
    events = []
    for index, (block, (empty, delta)) in enumerate(zip(blocks, parts, strict=True)):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
        ]
    message = {"role": "assistant", "content": blocks}
    answer = call and {"type": "tool_result", "tool_use_id": call[0], "content": output}
    return [message], {"role": "user", "content": [answer]}, message, events


_SPEAK = {CHAT: _chat, RESPONSES: _responses, ANTHROPIC: _anthropic}


def record(directory, exchanges, redact=str, cost=0.25):
    """Call number n, from 1, ends at n seconds."""
    path = directory / "recording.jsonl.gz"
    recorder = Recorder(path, model="m", protocol=CHAT, redact=redact)
    for at, exchange in enumerate(exchanges, 1):
        recorder.add(exchange, at, cost if exchange.tokens else None)
    recorder.close()
    assert recorder.trouble is None
    return Recording.open(path)
