"""Finding out, with requests of our own, whose fault it is that a trial ended on a refusal."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_agentbench.gateway.probe import try_request, try_smallest
from pytest_agentbench.gateway.upstream import Upstream
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.models.spec import EMBEDDINGS, MAP_EMBEDDINGS

TRANSLATION = "the gateway's translation"
SET_UP = "agentbench's set-up of this agent"
_SHORT_TEXT = 200
_TEXT_FIELDS = ("content", "text", "output", "input", "system", "instructions")


@dataclass(frozen=True)
class RefusedCall:
    """A call that was refused.

    ``sent`` is None if it never left. ``shaped_by`` is None if the user's agent wrote it.
    """

    failure: CallFailed
    at: float
    has_tools: bool
    streamed: bool = False
    shaped_by: str | None = TRANSLATION
    sent: Json | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


async def probe_for_refusal(upstream: Upstream, meter: Meter, *, streamed: bool) -> str | None:
    """Send the smallest request, and say why it failed if it did. The run remembers a refusal."""
    if not (failure := await try_smallest(upstream, meter, streamed=streamed)):
        return None
    if not failure.is_refusal:
        return f"a call was refused, and the smallest valid request then failed: {failure}"
    extra = ", and its extra_body" if upstream.model.extra_body else ""
    reason = (
        f"{failure} (it refuses even the smallest valid request, so check the account's balance, "
        f"limits and region, and the model's name{extra})"
    )
    if upstream.model.protocol == EMBEDDINGS:
        reason += f". It was asked for embeddings. {MAP_EMBEDDINGS}"
    with upstream.state.edit() as state:
        state.refusal = reason
    return reason


async def why_not_the_agents_fault(
    call: RefusedCall, upstream: Upstream, meter: Meter, *, is_opening: bool
) -> str | None:
    """Why the refusal must not count against the agent, or None if it does.

    ``is_opening``: the model had not yet answered any call that had tools.
    """
    if call.sent is None:
        return f"{call.failure}. That is no fault of the agent's"
    if reason := await probe_for_refusal(upstream, meter, streamed=call.streamed):
        return reason
    if not call.shaped_by:
        return None
    if not await _is_too_long(call, call.sent, upstream, meter):
        return (
            f"{call.failure} (it takes a smallest request, and the refused one was shaped by "
            f"{call.shaped_by}, so the agent is not to blame)"
        )
    if is_opening and call.shaped_by == SET_UP:
        return (
            f"{call.failure} (the agent's opening request does not fit the model's context, so it "
            "could not start. Give the model a larger context)"
        )
    return None


async def _is_too_long(call: RefusedCall, sent: Json, upstream: Upstream, meter: Meter) -> bool:
    """Whether the request passes with its texts cut short, but not with filler of their length."""
    if call.failure.is_overlong or call.failure.status == 413:
        return True
    short = _with_long_texts(sent, lambda text: text[:_SHORT_TEXT])
    if short == sent or await try_request(upstream, meter, short, call.headers):
        return False
    filled = _with_long_texts(sent, lambda text: "to " * (len(text.encode(errors="replace")) // 3))
    failure = await try_request(upstream, meter, filled, call.headers)
    return failure is not None and failure.kind == "request"


def _with_long_texts(value: Any, change: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, dict) and key != "tools":
        return {name: _with_long_texts(inner, change, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_long_texts(inner, change, key) for inner in value]
    is_long = isinstance(value, str) and key in _TEXT_FIELDS and len(value) > _SHORT_TEXT
    return change(value) if is_long else value
