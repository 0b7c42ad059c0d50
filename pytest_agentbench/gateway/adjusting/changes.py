"""The changes to a request's settings that may make an endpoint take it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.protocols.conversation import ToolUse
from pytest_agentbench.models.protocols.json_values import Json, mapping, mappings, parse_object
from pytest_agentbench.models.protocols.thinking import as_adaptive, as_budget
from pytest_agentbench.models.request_settings import (
    EFFORT_FIELDS,
    OUTPUT_LIMITS,
    effort_of,
    with_effort,
    with_output_limit,
)
from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT

REASONING = ("reasoning", "reasoning_effort", "thinking", "output_config")
_RANGES = {
    "temperature": (0, 2),
    "top_p": (0, 1),
    "top_k": (0, 2**31),
    "frequency_penalty": (-2, 2),
    "presence_penalty": (-2, 2),
    **dict.fromkeys(OUTPUT_LIMITS, (1, 2**31)),
}
# A reply means the same without these, so they may go whichever agent set them.
_TUNING = (
    *_RANGES,
    *REASONING,
    "cache_control",
    "context_management",
    "include",
    "metadata",
    "parallel_tool_calls",
    "prompt_cache_key",
    "prompt_cache_retention",
    "safety_identifier",
    "seed",
    "service_tier",
    "stop",
    "store",
    "stream_options",
    "text",
    "user",
    "verbosity",
)
_ESSENTIAL = ("model", "messages", "input", "system", "instructions", "tools", "stream")
_ESSENTIAL_INSIDE = ("type", "budget_tokens", "format", "function", "name", "json_schema")
# Of messages, their parts, tools and the tools' schemas.
_INNER_FIELDS = (
    "cache_control",
    "reasoning_content",
    "reasoning_details",
    "reasoning",
    "extra_content",
    "phase",
    "status",
    "refusal",
    "annotations",
    "detail",
    "strict",
    "eager_input_streaming",
    "$schema",
    "additionalProperties",
    "propertyNames",
    "patternProperties",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "const",
    "examples",
)
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_NEAREST_EFFORT = {"max": "high", "xhigh": "high", "minimal": "low"}
_NUMBER = re.compile(r"(?<![A-Za-z0-9_.-])(?:\d{1,3}(?:,\d{3})+|\d{3,9})(?![A-Za-z0-9_-])")
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True)
class RequestChange:
    """A change to a request.

    ``note`` follows "N model calls". A ``lasting`` change that helped is made to later calls too.
    """

    note: str
    apply: Callable[[Json], Json]
    lasting: bool = True


def names(refusal: CallFailed, *fields: str) -> bool:
    """Whether the refusal names one of the fields, in snake case or in camel case."""
    either = "|".join(re.escape(field).replace("_", "_?") for field in fields)
    said = f"{refusal.param} {refusal.message[:600]}"
    return bool(re.search(rf"(?<![A-Za-z_])({either})(?![A-Za-z_])", said, re.IGNORECASE))


def optional_settings(body: Json, protocol: str, *, built_in: bool) -> list[str]:
    """The settings that may be left out. An invalid value stays, as the agent's mistake."""
    required = (*_ESSENTIAL, "max_tokens") if protocol == ANTHROPIC else _ESSENTIAL
    return [
        name
        for name in body
        if name not in required and (built_in or (name in _TUNING and _is_valid(name, body[name])))
    ]


def _is_valid(name: str, value: object) -> bool:
    if name in _RANGES and value is not None:
        return isinstance(value, int | float) and _RANGES[name][0] <= value <= _RANGES[name][1]
    if name == "reasoning_effort":
        return value is None or value in _EFFORTS
    return True


def output_limit_changes(body: Json, protocol: str, refusal: CallFailed) -> Iterator[RequestChange]:
    name = next((one for one in OUTPUT_LIMITS if body.get(one) and _is_valid(one, body[one])), None)
    if not name or not names(refusal, *OUTPUT_LIMITS):
        return
    if not refusal.is_overlong:
        numbers = [int(one.replace(",", "")) for one in _NUMBER.findall(refusal.message[:600])]
        # In "[1,128000]", the comma is no separator of thousands.
        numbers += map(int, re.findall(r"\[\d,(\d{3,9})\]", refusal.message[:600]))
        if most := max((one for one in numbers if 256 <= one < body[name]), default=0):
            lower = partial(with_output_limit, most=most)
            yield RequestChange(f"had the output limit lowered to the endpoint's {most:,}", lower)
        if protocol == OPENAI_CHAT and (new := _OTHER_NAME.get(name)):
            yield RequestChange(f"had {name} sent as {new}", partial(_renamed, old=name, new=new))
    if protocol != ANTHROPIC:
        # Some count the limit into the context, which holds for this call alone.
        drop = partial(_without, fields=OUTPUT_LIMITS)
        yield RequestChange(_went_without([name]), drop, lasting=not refusal.is_overlong)


def reasoning_changes(body: Json, protocol: str, refusal: CallFailed) -> Iterator[RequestChange]:
    effort = effort_of(body, protocol)
    if protocol == ANTHROPIC and names(refusal, "adaptive"):
        yield RequestChange("had a budget for thinking sent as adaptive thinking", as_adaptive)
        yield RequestChange("had adaptive thinking sent as a budget", as_budget)
    if effort in _NEAREST_EFFORT and names(refusal, "effort", "reasoning_effort", effort):
        yield _other_effort(protocol, effort, _NEAREST_EFFORT[effort])
    # Some models take tools on Chat Completions only with their reasoning off.
    if not effort and names(refusal, *EFFORT_FIELDS[OPENAI_CHAT]) and names(refusal, "none"):
        yield _other_effort(protocol, None, "none")


def _other_effort(protocol: str, old: str | None, new: str) -> RequestChange:
    def apply(body: Json) -> Json:
        return with_effort(body, protocol, new) if effort_of(body, protocol) == old else body

    return RequestChange(
        f"had the reasoning effort {new}, for the endpoint refused {old or 'its default'}", apply
    )


def named_omissions(
    body: Json, optional: Collection[str], refusal: CallFailed
) -> Iterator[RequestChange]:
    for outer in optional:
        for inner in mapping(body[outer]):
            if (
                inner not in _ESSENTIAL_INSIDE
                and outer != "stream_options"
                and names(refusal, inner)
            ):
                drop = partial(_without_inner, outer=outer, inner=inner)
                yield RequestChange(_went_without([f"{outer}.{inner}"]), drop)
    for name in sorted(optional, key=lambda name: name != refusal.param):
        spellings = {"include": ["encrypted_content"], "stream_options": ["include_usage"]}
        if names(refusal, name, *spellings.get(name, ())):
            yield omission(body, [name])


def omission(body: Json, fields: Collection[str]) -> RequestChange:
    """A change that leaves the fields out, bar any that holds the reply's JSON schema."""
    fields = [name for name in fields if "format" not in mapping(body[name])]
    return RequestChange(_went_without(fields), partial(_without, fields=fields))


def inner_omissions(refusal: CallFailed) -> Iterator[RequestChange]:
    for name in _INNER_FIELDS:
        if names(refusal, name):
            drop = partial(_without_anywhere, name=name)
            yield RequestChange(_went_without([f"{name} in messages and tools"]), drop)


def _as_system(body: Json) -> Json:
    messages = mappings(body.get("messages"))
    changed = [
        one | {"role": "system"} if one.get("role") == "developer" else one for one in messages
    ]
    return body | {"messages": changed} if changed != messages else body


DEVELOPER_AS_SYSTEM = RequestChange("had developer messages sent as system messages", _as_system)


def _with_json_arguments(body: Json) -> Json:
    """Mend tool calls that the output limit cut short, which some servers cannot read back."""

    def mended(value: Any) -> Any:
        if isinstance(value, list):
            return [mended(one) for one in value]
        if not isinstance(value, dict):
            return value
        if isinstance(text := value.get("arguments"), str) and parse_object(text) is None:
            return value | {"arguments": json.dumps(ToolUse("", "", text).input)}
        inner = ("messages", "input", "tool_calls", "function")
        return value | {name: mended(value[name]) for name in inner if name in value}

    return mapping(mended(body))


JSON_ARGUMENTS = RequestChange(
    "had an earlier tool call's arguments made JSON", _with_json_arguments
)


def _went_without(fields: Collection[str]) -> str:
    return f"went without {', '.join(fields)}, which the endpoint refused"


def _renamed(body: Json, old: str, new: str) -> Json:
    return {new if name == old else name: value for name, value in body.items()}


def _without(body: Json, fields: Collection[str]) -> Json:
    return {name: value for name, value in body.items() if name not in fields}


def _without_inner(body: Json, outer: str, inner: str) -> Json:
    if inner not in mapping(body.get(outer)):
        return body
    rest = _without(body[outer], [inner])
    return body | {outer: rest} if rest else _without(body, [outer])


def _without_anywhere(body: Json, name: str) -> Json:
    def cleaned(value: Any) -> Any:
        if isinstance(value, list):
            return [cleaned(one) for one in value]
        if not isinstance(value, dict):
            return value
        return {key: within(key, inner) for key, inner in value.items() if key != name}

    def within(key: str, value: Any) -> Any:
        # A tool's arguments and parameters may have any name.
        if key == "properties" and isinstance(value, dict):
            return {parameter: cleaned(schema) for parameter, schema in value.items()}
        return value if key == "input" else cleaned(value)

    return body | {key: cleaned(body[key]) for key in _ESSENTIAL if key in body}
