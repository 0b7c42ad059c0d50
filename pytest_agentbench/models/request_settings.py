"""Reading and setting a request's reasoning effort and output limit, in any protocol."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pytest_agentbench.models.protocols.json_values import Json, mapping
from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES, Model

OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
EFFORT_FIELDS = {
    OPENAI_CHAT: ("reasoning_effort",),
    OPENAI_RESPONSES: ("reasoning", "effort"),
    ANTHROPIC: ("output_config", "effort"),
}


def merged(body: Json, more: Mapping[str, Any]) -> Json:
    """The body with ``more`` laid over it. Tables that both have are merged in turn."""
    return body | {
        name: merged(mapping(body.get(name)), value) if isinstance(value, dict) else value
        for name, value in more.items()
    }


def effort_of(body: Json, protocol: str) -> str | None:
    value: object = body
    for name in EFFORT_FIELDS.get(protocol, ()):
        value = mapping(value).get(name)
    return value if isinstance(value, str) else None


def with_effort(body: Json, protocol: str, effort: str) -> Json:
    outer, *inner = EFFORT_FIELDS[protocol]
    return merged(body, {outer: {inner[0]: effort} if inner else effort})


def with_stated_effort(body: Json, model: Model) -> Json:
    """Add the model's stated effort, unless the request says how to reason."""
    effort, protocol = model.traits.reasoning_effort, model.protocol
    if (
        not effort
        or effort_of(body, protocol)
        or mapping(body.get("thinking")).get("type") == "disabled"
    ):
        return body
    if protocol == ANTHROPIC and effort in ("none", "minimal"):
        return body if effort == "none" else with_effort(body, protocol, "low")
    return with_effort(body, protocol, effort)


def with_stated_limit(body: Json, model: Model) -> Json:
    """Add the model's stated limit, since a Chat Completions default may be far lower."""
    most, context = model.traits.max_output_tokens, model.traits.context_window
    if not most or model.protocol != OPENAI_CHAT or any(map(body.get, OUTPUT_LIMITS)):
        return body
    # Some servers count the limit into the context.
    return body if context and most > context // 2 else body | {"max_tokens": most}


def with_output_limit(body: Json, most: int) -> Json:
    lowered = {name: most for name in OUTPUT_LIMITS if _above(body.get(name), most)}
    # Anthropic wants the budget for thinking to lie below the limit.
    if lowered and _above(mapping(body.get("thinking")).get("budget_tokens"), most - 1):
        return merged(body | lowered, {"thinking": {"budget_tokens": most * 3 // 4}})
    return body | lowered


def _above(value: object, most: int) -> bool:
    return isinstance(value, int) and value > most
