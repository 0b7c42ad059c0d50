"""Z.ai's endpoint, with glm-5.2."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_agentbench.models.spec import OPENAI_CHAT
from pytest_agentbench.testing.profiles.profile import Profile
from pytest_agentbench.testing.profiles.reading import is_outside, objects, parts
from pytest_agentbench.testing.profiles.thinking import set_reasoning_content
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

_CODES = {400: "1214", 401: "1000", 429: "1302"}
_RANGES = {"max_tokens": (1, 131_072), "temperature": (0, 1)}


def _error(status: int, message: str, code: str | None = None) -> Json:
    return {"error": {"code": code or _CODES.get(status, str(status)), "message": message}}


def _failure(code: str, message: str, status: int = 400) -> Failure:
    return Failure(status, message=message, body=_error(status, message, code))


def _refusals(request: Request) -> Iterator[Failure]:
    for name, (least, most) in _RANGES.items():
        if is_outside(request.body.get(name), least, most):
            limits = f"\N{FULLWIDTH COLON}限制数值范围[{least},{most}]"
            yield _failure("1210", f"The {name} parameter is illegal.{limits}")
    roles = [message.get("role") for _, message in objects(request.body, "messages")]
    if any(role not in ("system", "user", "assistant", "tool") for role in roles):
        yield _failure("1214", "Incorrect role information")
    if "user" not in roles:
        yield _failure("1214", "The messages parameter is illegal. Please check the documentation.")
    if any(part.get("type") != "text" for _, _, part in parts(request.body)):
        yield _failure("1210", "messages.content.type is invalid, allowed values: ['text']")


PROFILE = Profile(
    protocols=[OPENAI_CHAT],
    context_window=1_048_576,
    error=_error,
    refusals=_refusals,
    overflow=lambda tokens, limit: _failure("1261", "Prompt exceeds max length"),
    adapt_reply=set_reasoning_content,
    accounts={
        "unpaid": _failure(
            "1113", "Insufficient balance or no resource package. Please recharge.", 429
        )
    },
    rate_limit_message="Rate limit reached for requests",
)
