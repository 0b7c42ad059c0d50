"""One question, asked with each protocol's own SDK."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import anthropic
import openai
import pydantic

from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES, Model

SYSTEM = "Answer in one sentence."
MESSAGES: Any = [
    {"role": "user", "content": "What is the capital of Italy?"},
    {"role": "assistant", "content": "The capital of Italy is Rome."},
    {"role": "user", "content": "What is the capital of France?"},
]
LONGEST_REPLY = 24
ITEMS = [{"type": "message", **message} for message in MESSAGES]


class Answer(NamedTuple):
    text: str
    input: int
    cached: int
    output: int


class Level(pydantic.BaseModel, extra="forbid"):
    level: Literal["zq-low", "zq-high"]


def connect(protocol: str, origin: str, key: str = "none") -> Any:
    package: Any = anthropic if protocol == ANTHROPIC else openai
    return package.Client(
        base_url=model_at(origin, protocol).base_url,
        api_key=key,
        max_retries=0,
        http_client=package.DefaultHttpxClient(trust_env=False),
    )


def ask(protocol: str, origin: str, key: str, stream: bool, system: str = SYSTEM) -> Answer:
    askers = {OPENAI_CHAT: ask_chat, OPENAI_RESPONSES: ask_responses, ANTHROPIC: ask_messages}
    with connect(protocol, origin, key) as client:
        return askers[protocol](client, stream, system)


def enforces_schemas(protocol: str, origin: str) -> bool:
    """Whether the server obeys a schema that the SDK itself has put in the request."""
    with connect(protocol, origin) as client:
        try:
            if protocol == OPENAI_CHAT:
                client.chat.completions.parse(model="m", messages=MESSAGES, response_format=Level)
            elif protocol == OPENAI_RESPONSES:
                client.responses.parse(model="m", input=ITEMS, text_format=Level)
            else:
                client.messages.parse(
                    model="m", messages=MESSAGES, max_tokens=48, output_format=Level
                )
        except pydantic.ValidationError:
            return False
    return True


def ask_chat(client: Any, stream: bool, system: str) -> Answer:
    messages = [{"role": "system", "content": system}, *MESSAGES]
    options = {"model": "m", "messages": messages, "max_tokens": LONGEST_REPLY}
    if not stream:
        reply = client.chat.completions.create(**options)
        text, usage = reply.choices[0].message.content, reply.usage
    else:
        options |= {"stream": True, "stream_options": {"include_usage": True}}
        chunks = list(client.chat.completions.create(**options))
        text = "".join(one.delta.content or "" for chunk in chunks for one in chunk.choices)
        usage = chunks[-1].usage
    cached = usage.prompt_tokens_details.cached_tokens
    return Answer(text, usage.prompt_tokens, cached, usage.completion_tokens)


def ask_responses(client: Any, stream: bool, system: str) -> Answer:
    reply = client.responses.create(
        model="m", instructions=system, input=ITEMS, max_output_tokens=LONGEST_REPLY, stream=stream
    )
    if stream:
        events = list(reply)
        text = "".join(one.delta for one in events if one.type == "response.output_text.delta")
        usage = events[-1].response.usage
    else:
        text, usage = reply.output_text, reply.usage
    cached = usage.input_tokens_details.cached_tokens
    return Answer(text, usage.input_tokens, cached, usage.output_tokens)


def ask_messages(client: Any, stream: bool, system: str) -> Answer:
    options = {"model": "m", "system": system, "messages": MESSAGES, "max_tokens": LONGEST_REPLY}
    if stream:
        with client.messages.stream(**options) as events:
            reply = events.get_final_message()
    else:
        reply = client.messages.create(**options)
    usage = reply.usage
    cached, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    text = "".join(block.text for block in reply.content)
    return Answer(text, usage.input_tokens + cached + written, cached, usage.output_tokens)


def model_at(origin: str, protocol: str) -> Model:
    return Model("llama", protocol, "m", origin if protocol == ANTHROPIC else f"{origin}/v1")
