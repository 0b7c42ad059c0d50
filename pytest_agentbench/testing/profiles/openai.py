"""OpenAI's endpoint, with gpt-5.5."""

from __future__ import annotations

from pytest_agentbench.models.spec import EMBEDDINGS, OPENAI_CHAT, OPENAI_RESPONSES
from pytest_agentbench.testing.profiles import openai_chat, openai_responses
from pytest_agentbench.testing.profiles.openai_common import error, failure
from pytest_agentbench.testing.profiles.profile import Profile
from pytest_agentbench.testing.script import Failure

_RULES = {OPENAI_CHAT: openai_chat, OPENAI_RESPONSES: openai_responses}


def _account(status: int, message: str, kind: str, code: str) -> Failure:
    return Failure(status, message=message, body=error(status, message, type=kind, code=code))


PROFILE = Profile(
    protocols=[*_RULES, EMBEDDINGS],
    context_window=922_000,
    error=error,
    refusals=lambda request: _RULES[request.protocol].refusals(request),
    overflow=lambda tokens, limit: failure(
        "Your input exceeds the context window of this model. Please adjust your input and try "
        "again.",
        "input",
        "context_length_exceeded",
    ),
    adapt_reply=lambda request, reply: _RULES[request.protocol].adapt_reply(request, reply),
    accounts={
        "unpaid": _account(
            429,
            "You exceeded your current quota, please check your plan and billing details.",
            "insufficient_quota",
            "insufficient_quota",
        ),
        "region": _account(
            403,
            "Country, region, or territory not supported",
            "request_forbidden",
            "unsupported_country_region_territory",
        ),
    },
    rate_limit_message="Rate limit reached for requests",
)
