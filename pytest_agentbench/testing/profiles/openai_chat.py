"""OpenAI's Chat Completions, with gpt-5.5."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_agentbench.testing.profiles import openai_common as common
from pytest_agentbench.testing.profiles.openai_common import failure, unsupported
from pytest_agentbench.testing.profiles.reading import (
    at,
    interrupts_tool_results,
    is_outside,
    objects,
)
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

_FIELDS = """audio function_call functions logit_bias logprobs max_completion_tokens max_tokens
    messages modalities n prediction reasoning_effort response_format seed stop verbosity
    web_search_options"""
_MAX_TOKENS = 128_000


def refusals(request: Request) -> Iterator[Failure]:
    yield from common.about_fields(request, _FIELDS)
    for rule in (_about_length, _about_sampling, _about_options, _about_messages):
        yield from rule(request)


def adapt_reply(request: Request, reply: Json) -> None:
    reply["choices"][0]["message"].pop("reasoning_content", None)


def _about_length(request: Request) -> Iterator[Failure]:
    if request.body.get("max_tokens") is not None:
        yield unsupported("max_tokens", " Use 'max_completion_tokens' instead.")
    limit = request.body.get("max_completion_tokens")
    if is_outside(limit, float("-inf"), _MAX_TOKENS):
        message = (
            f"max_tokens is too large: {limit}. This model supports at most {_MAX_TOKENS} "
            f"completion tokens, whereas you provided {limit}."
        )
        yield failure(message, "max_tokens", "invalid_value")
    if limit == 1:
        message = (
            "Could not finish the message because max_tokens or model output limit was reached. "
            "Please try again with higher max_tokens."
        )
        yield failure(message, None)


def _about_sampling(request: Request) -> Iterator[Failure]:
    body = request.body
    effort = body.get("reasoning_effort")
    if effort not in common.EFFORTS:
        message = f"Unsupported value: 'reasoning_effort' does not support '{effort}' with this "
        message += f"model. {common.SUPPORTED_EFFORTS}"
        yield failure(message, "reasoning_effort", "unsupported_value")
    if effort not in (None, "none") and body.get("tools"):
        message = (
            f"Function tools with reasoning_effort are not supported for {body.get('model')} in "
            "/v1/chat/completions. Please use /v1/responses instead."
        )
        yield failure(message, "reasoning_effort")
    if effort != "none" and body.get("temperature") not in (None, 1):
        message = (
            f"Unsupported value: 'temperature' does not support {body['temperature']} with this "
            "model. Only the default (1) value is supported."
        )
        yield failure(message, "temperature", "unsupported_value")
    if effort != "none" and body.get("top_p") not in (None, 1):
        yield unsupported("top_p")
    if body.get("stop"):
        yield unsupported("stop")


def _about_options(request: Request) -> Iterator[Failure]:
    body = request.body
    if body.get("stream_options") is not None and not body.get("stream"):
        message = "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        yield failure(message, "stream_options")
    for name in ("tool_choice", "parallel_tool_calls"):
        if body.get(name) is not None and not body.get("tools"):
            message = f"'{name}' is only allowed when 'tools' are specified."
            yield failure(f"Invalid value for '{name}': {message}", name)
    for index, tool in objects(body, "tools"):
        if tool.get("type") == "function":
            yield from common.about_function(f"tools[{index}].function", tool.get("function"))
    yield from common.about_format("response_format", at(body, "response_format", "json_schema"))


def _about_messages(request: Request) -> Iterator[Failure]:
    for index, message in objects(request.body, "messages"):
        where, role = f"messages[{index}]", message.get("role")
        for number, call in objects(message, "tool_calls"):
            yield from common.about_length(f"{where}.tool_calls[{number}].id", call.get("id"), 40)
        for number, part in objects(message, "content"):
            if role == "developer" and "cache_control" in part:
                yield common.unknown(f"{where}.content[{number}].cache_control")
            if role != "user" and part.get("type") == "image_url":
                text = (
                    f"Invalid '{where}'. Image URLs are only allowed for messages with role "
                    f"'user', but this message with role '{role}' contains an image URL."
                )
                yield failure(text, where, "invalid_value")
    if interrupts_tool_results(request.body):
        text = (
            "An assistant message with 'tool_calls' must be followed by tool messages responding "
            "to each 'tool_call_id'."
        )
        yield failure(text, "messages")
