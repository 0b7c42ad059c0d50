"""Anthropic's endpoint, with claude-opus-4-8."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from pytest_agentbench.models.spec import ANTHROPIC
from pytest_agentbench.testing.messages import SIGNATURE
from pytest_agentbench.testing.profiles.profile import Profile
from pytest_agentbench.testing.profiles.reading import at, is_outside, objects, parts
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

_FIELDS = """cache_control container diagnostics inference_geo max_tokens messages metadata model
    output_config service_tier speed stop_sequences stream system temperature thinking tool_choice
    tools top_k top_p"""
_BETA_FIELDS = """billing_policy compaction context_management fallback_credit_token fallbacks
    mcp_servers output_format resumption server_timeout_minutes thread"""
_BLOCK_FIELDS = {
    "text": "type text cache_control citations",
    "image": "type source cache_control transformations",
    "thinking": "type thinking signature",
    "tool_use": "type id name input cache_control caller toolset_name",
    "tool_result": "type tool_use_id content is_error cache_control status toolset_name",
}
_KINDS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_MAX_TOKENS = 128_000
_EXTRA = "Extra inputs are not permitted"


def _error(status: int, message: str) -> Json:
    kind = _KINDS.get(status, "api_error" if status >= 500 else "invalid_request_error")
    error = {"type": kind, "message": message}
    return {"type": "error", "error": error, "request_id": "req_scripted"}


def _refusals(request: Request) -> Iterator[Failure]:
    for rule in (_about_settings, _about_tools, _about_messages, _about_order, _about_cache):
        yield from (Failure(400, message=message) for message in rule(request))


def _about_settings(request: Request) -> Iterator[str]:
    body = request.body
    known = _FIELDS.split() + (_BETA_FIELDS.split() if "anthropic-beta" in request.headers else [])
    yield from (f"{name}: {_EXTRA}" for name in body if name not in known)
    if is_outside(body.get("max_tokens"), float("-inf"), _MAX_TOKENS):
        yield (
            f"max_tokens: {body['max_tokens']} > {_MAX_TOKENS}, which is the maximum allowed "
            f"number of output tokens for {body.get('model')}"
        )
    if at(body, "thinking", "type") == "enabled":
        yield (
            '"thinking.type.enabled" is not supported for this model. Use '
            '"thinking.type.adaptive" and "output_config.effort" to control thinking behavior.'
        )
    if at(body, "output_config", "effort") not in (None, "low", "medium", "high", "xhigh", "max"):
        yield "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'"
    sampling = {
        "temperature": body.get("temperature") not in (None, 1),
        "top_p": is_outside(body.get("top_p"), 0.99),
        "top_k": body.get("top_k") is not None,
    }
    yield from (f"`{name}` is deprecated for this model." for name in sampling if sampling[name])


def _about_tools(request: Request) -> Iterator[str]:
    for index, tool in objects(request.body, "tools"):
        if tool.get("type") not in (None, "custom"):
            continue
        where = f"tools.{index}.custom"
        yield from _unless_matches(f"{where}.name", tool.get("name"), "^[a-zA-Z0-9_-]{1,128}$")
        if not at(tool, "input_schema", "type"):
            yield f"{where}.input_schema.type: Field required"
        if any(at(tool, "input_schema", key) for key in ("oneOf", "allOf", "anyOf")):
            yield (
                f"{where}.input_schema: input_schema does not support oneOf, allOf, or anyOf at "
                "the top level"
            )


def _about_messages(request: Request) -> Iterator[str]:
    for _, block in objects(request.body, "system"):
        if block.get("text") == "":
            yield "system: text content blocks must be non-empty"
    for index, message in objects(request.body, "messages"):
        if message.get("role") != "system":
            extra = (name for name in message if name not in ("role", "content"))
            yield from (f"messages.{index}.{name}: {_EXTRA}" for name in extra)
        if message.get("role") == "user" and not message.get("content"):
            yield f"messages.{index}: user messages must have non-empty content"
        for number, block in objects(message, "content"):
            yield from _about_block(f"messages.{index}.content.{number}", block)


def _about_block(where: str, block: Json) -> Iterator[str]:
    kind = str(block.get("type"))
    if known := _BLOCK_FIELDS.get(kind, "").split():
        yield from (f"{where}.{kind}.{name}: {_EXTRA}" for name in block if name not in known)
    match block:
        case {"type": "text", "text": ""}:
            yield "messages: text content blocks must be non-empty"
        case {"type": "text", "text": str(text)} if text.isspace():
            yield "messages: text content blocks must contain non-whitespace text"
        case {"type": "thinking"} if "signature" not in block:
            yield f"{where}.thinking.signature: Field required"
        case {"type": "thinking"} if block["signature"] != SIGNATURE:
            yield f"{where}: Invalid `signature` in `thinking` block"
        case {"type": "tool_use"}:
            yield from _unless_matches(f"{where}.tool_use.id", block.get("id"), "^[a-zA-Z0-9_-]+$")


def _about_order(request: Request) -> Iterator[str]:
    turns = _turns(request)
    for (index, role, blocks), (next_index, next_role, next_blocks) in pairwise(turns):
        if role == "system" and next_role != "assistant":
            yield (
                f"messages.{index}: role 'system' must precede an 'assistant' message or end the "
                "array"
            )
        results = takewhile(lambda block: block.get("type") == "tool_result", next_blocks)
        answered = [block.get("tool_use_id") for block in results]
        calls = [block.get("id") for block in blocks if block.get("type") == "tool_use"]
        if missing := [str(call) for call in calls if call not in answered]:
            yield (
                f"messages.{next_index}: `tool_use` ids were found without `tool_result` blocks "
                f"immediately after: {', '.join(missing)}. Each `tool_use` block must have a "
                "corresponding `tool_result` block in the next message."
            )
    if turns and turns[-1][1] == "assistant":
        yield (
            "This model does not support assistant message prefill. The conversation must end "
            "with a user message."
        )


def _turns(request: Request) -> list[tuple[int, object, list[Json]]]:
    """The index, role and blocks of each run of messages in one role, which count as one."""
    turns: list[tuple[int, object, list[Json]]] = []
    for index, message in objects(request.body, "messages"):
        if not turns or turns[-1][1] != message.get("role"):
            turns.append((index, message.get("role"), []))
        turns[-1][2].extend([block for _, block in objects(message, "content")] or [{}])
    return turns


def _about_cache(request: Request) -> Iterator[str]:
    body = request.body
    blocks = [block for _, block in objects(body, "tools") + objects(body, "system")]
    blocks += [block for _, _, block in parts(body)]
    if (count := sum(bool(block.get("cache_control")) for block in blocks)) > 4:
        yield f"A maximum of 4 blocks with cache_control may be provided. Found {count}."


def _unless_matches(where: str, value: object, pattern: str) -> Iterator[str]:
    if not (isinstance(value, str) and re.fullmatch(pattern, value)):
        yield f"{where}: String should match pattern '{pattern}'"


def _adapt_reply(request: Request, reply: Json) -> None:
    content = reply["content"]
    thought = content.pop(0)["thinking"] if content and "thinking" in content[0] else "Thinking."
    if at(request.body, "thinking", "type") == "adaptive":
        shown = thought if at(request.body, "thinking", "display") == "summarized" else ""
        content.insert(0, {"type": "thinking", "thinking": shown, "signature": SIGNATURE})


def _overflow(tokens: int, limit: int) -> Failure:
    return Failure(400, message=f"prompt is too long: {tokens} tokens > {limit} maximum")


PROFILE = Profile(
    protocols=[ANTHROPIC],
    context_window=1_000_000,
    error=_error,
    refusals=_refusals,
    overflow=_overflow,
    adapt_reply=_adapt_reply,
    accounts={
        "unpaid": Failure(
            400,
            message="Your credit balance is too low to access the Anthropic API. Please go to "
            "Plans & Billing to upgrade or purchase credits.",
        ),
        "spend-limit": Failure(
            400,
            message="You have reached your specified workspace API usage limits. You will regain "
            "access on 2099-01-01 at 00:00 UTC.",
        ),
        "region": Failure(
            403,
            message="Request not allowed",
            body={"error": {"type": "forbidden", "message": "Request not allowed"}},
        ),
    },
    rate_limit_message="This request would exceed the rate limit for your organization.",
    extra_roles=["system"],
)
