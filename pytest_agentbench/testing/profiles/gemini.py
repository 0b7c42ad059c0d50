"""Google's Chat Completions endpoint, with gemini-3.1-pro-preview."""

from __future__ import annotations

import base64
from collections.abc import Iterator

from pytest_agentbench.models.spec import EMBEDDINGS, OPENAI_CHAT
from pytest_agentbench.testing.profiles.profile import Profile
from pytest_agentbench.testing.profiles.reading import at, objects, parts
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

_FIELDS = """audio extra_body max_completion_tokens max_tokens messages modalities model n
    parallel_tool_calls presence_penalty reasoning_effort response_format service_tier stop stream
    stream_options temperature tool_choice tools top_p user web_search_options"""
_EFFORTS = ("high", "low", "medium", "minimal", "none")
_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
# Google documents these two for calls that its model did not make.
_PLACEHOLDERS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
_SIGNED = base64.b64encode(b"scripted thought, ").decode()


def _error(status: int, message: str, **more: object) -> list[Json]:
    name = _STATUSES.get(status, "INTERNAL")
    return [{"error": {"code": status, "message": message, "status": name, **more}}]


def _refusals(request: Request) -> Iterator[Failure]:
    body = request.body
    unknown = [
        f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        for name in body
        if name not in _FIELDS.split()
    ]
    if unknown:
        violations = [{"description": line} for line in unknown]
        kind = "type.googleapis.com/google.rpc.BadRequest"
        details = [{"@type": kind, "fieldViolations": violations}]
        message = "\n".join(unknown)
        yield Failure(400, message=message, body=_error(400, message, details=details))
    for message in (*_about_settings(request), *_about_messages(request)):
        yield Failure(400, message=message)


def _about_settings(request: Request) -> Iterator[str]:
    effort = request.body.get("reasoning_effort")
    if effort == "none":
        yield "Budget 0 is invalid. This model only works in thinking mode."
    if effort not in (None, *_EFFORTS):
        yield f"Invalid reasoning_effort: {effort}. Valid values are: {', '.join(_EFFORTS)}"
    if effort and at(request.body, "extra_body", "google", "thinking_config"):
        yield "Expected one of either `reasoning_effort` or custom `thinking_config`; found both."


def _about_messages(request: Request) -> Iterator[str]:
    for _, message, part in parts(request.body):
        if part.get("type") == "image_url" and message.get("role") != "user":
            yield "Invalid content part type: image_url"
    messages = objects(request.body, "messages")
    last_user = max((index for index, one in messages if one.get("role") == "user"), default=-1)
    for index, message in messages:
        for number, call in objects(message, "tool_calls"):
            signature = at(call, "extra_content", "google", "thought_signature")
            if signature and signature not in _PLACEHOLDERS and not _is_ours(signature):
                yield "Corrupted thought signature."
            if not signature and number == 0 and index > last_user:
                yield (
                    "Function call is missing a thought_signature in functionCall parts. This is "
                    "required for tools to work correctly, and missing thought_signature may lead "
                    "to degraded model performance. Additional data, function call "
                    f"`default_api:{at(call, 'function', 'name')}` , position {index + 1}. Please "
                    "refer to https://ai.google.dev/gemini-api/docs/thought-signatures for more "
                    "details."
                )


def _is_ours(signature: object) -> bool:
    return isinstance(signature, str) and signature[:-8] == _SIGNED


def _adapt_reply(request: Request, reply: Json) -> None:
    message = reply["choices"][0]["message"]
    message.pop("reasoning_content", None)
    if calls := message.get("tool_calls"):
        signature = _SIGNED + base64.b64encode(b"%06d" % request.turn).decode()
        calls[0]["extra_content"] = {"google": {"thought_signature": signature}}


def _overflow(tokens: int, limit: int) -> Failure:
    count = f"The input token count ({tokens})"
    return Failure(400, message=f"{count} exceeds the maximum number of tokens allowed ({limit}).")


def _region() -> Failure:
    message = "User location is not supported for the API use."
    body = [{"error": {"code": 400, "message": message, "status": "FAILED_PRECONDITION"}}]
    return Failure(400, message=message, body=body)


PROFILE = Profile(
    protocols=[OPENAI_CHAT, EMBEDDINGS],
    context_window=1_048_576,
    error=_error,
    refusals=_refusals,
    overflow=_overflow,
    adapt_reply=_adapt_reply,
    accounts={
        "unpaid": Failure(429, message="Your prepayment credits are depleted."),
        "spend-limit": Failure(429, message="Your project has exceeded its monthly spending cap."),
        "region": _region(),
    },
    rate_limit_message=(
        "You exceeded your current quota, please check your plan and billing details."
    ),
)
