"""DeepSeek's Chat Completions endpoint, with deepseek-v4-pro."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_agentbench.models.spec import OPENAI_CHAT
from pytest_agentbench.testing.profiles.profile import Profile
from pytest_agentbench.testing.profiles.reading import (
    at,
    interrupts_tool_results,
    is_outside,
    objects,
    parts,
)
from pytest_agentbench.testing.profiles.thinking import is_thinking, set_reasoning_content
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

_ROLES = ("system", "user", "assistant", "tool", "latest_reminder")
_RANGES = {"max_tokens": (1, 393_216), "temperature": (0, 2)}


def _error(status: int, message: str) -> Json:
    kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
    kind = kinds.get(status, "unknown_error")
    details = {"message": message, "type": kind, "param": None, "code": "invalid_request_error"}
    return {"error": details}


def _refusals(request: Request) -> Iterator[Failure]:
    for message in (*_about_messages(request), *_about_settings(request)):
        yield Failure(400, message=message)


def _about_messages(request: Request) -> Iterator[str]:
    unreadable = "Failed to deserialize the JSON body into the target type: messages"
    messages = objects(request.body, "messages")
    for index, message in messages:
        if (role := message.get("role")) not in _ROLES:
            known = ", ".join(f"`{name}`" for name in _ROLES)
            yield f"{unreadable}[{index}].role: unknown variant `{role}`, expected one of {known}"
    for index, _, part in parts(request.body):
        if (kind := part.get("type")) != "text":
            yield f"{unreadable}[{index}]: unknown variant `{kind}`, expected `text`"
    if interrupts_tool_results(request.body):
        yield (
            "An assistant message with 'tool_calls' must be followed by tool messages responding "
            "to each 'tool_call_id'. (insufficient tool messages following tool_calls message)"
        )
    replies = [message for _, message in messages if message.get("role") == "assistant"]
    is_tool_turn = replies and messages[-1][1].get("role") == "tool"
    if is_tool_turn and is_thinking(request) and replies[-1].get("reasoning_content") is None:
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."


def _about_settings(request: Request) -> Iterator[str]:
    body = request.body
    for name, (least, most) in _RANGES.items():
        if is_outside(body.get(name), least, most):
            yield f"Invalid {name} value, the valid range of {name} is [{least}, {most}]"
    form = at(body, "response_format", "type")
    if form == "json_schema":
        yield "This response_format type is unavailable now"
    if form == "json_object" and "json" not in str(body.get("messages")).lower():
        yield (
            "Prompt must contain the word 'json' in some form to use 'response_format' of type "
            "'json_object'."
        )
    is_forced = body.get("tool_choice") not in (None, "auto", "none")
    if is_forced and body.get("tools") and is_thinking(request):
        yield "Thinking mode does not support this tool_choice"


def _overflow(tokens: int, limit: int) -> Failure:
    message = (
        f"This model's maximum context length is {limit} tokens. However, you requested {tokens} "
        f"tokens ({tokens} in the messages, 0 in the completion). Please reduce the length of the "
        "messages or completion."
    )
    return Failure(400, message=message)


PROFILE = Profile(
    protocols=[OPENAI_CHAT],
    context_window=1_048_576,
    error=_error,
    refusals=_refusals,
    overflow=_overflow,
    adapt_reply=set_reasoning_content,
    accounts={"unpaid": Failure(402, message="Insufficient Balance")},
    rate_limit_message="Rate Limit Reached",
    extra_roles=["latest_reminder"],
)
