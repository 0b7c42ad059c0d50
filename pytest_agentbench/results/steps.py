"""Reading what an agent said and did from its trajectory."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Step = Mapping[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """``result`` is the text that the agent gave its model, or None if it gave none.

    Arguments that are not a JSON object are ``{"input": TEXT}``.
    """

    name: str
    arguments: dict[str, Any]
    result: str | None = None

    def __str__(self) -> str:
        return f"{self.name}({json.dumps(self.arguments, ensure_ascii=False)})"


def replies(steps: Sequence[Step]) -> list[Step]:
    """The steps that a model made."""
    return [one for one in steps if one["source"] == "agent" and one.get("llm_call_count") != 0]


def tool_calls(steps: Sequence[Step], turn: int | None = None) -> list[ToolCall]:
    chosen = (one for one in steps if turn in (None, one.get("extra", {}).get("turn", 1)))
    return [call for step in chosen for call in _calls_in(step)]


def _calls_in(step: Step) -> Iterator[ToolCall]:
    results = list(step.get("observation", {}).get("results", ()))
    for call in step.get("tool_calls", ()):
        # A result has no id where the agent rewrote it, and then only the order tells.
        own = [one for one in results if one.get("source_call_id") == call["tool_call_id"]]
        result = next(iter(own or (one for one in results if "source_call_id" not in one)), None)
        if result is not None:
            results.remove(result)
        yield ToolCall(call["function_name"], call["arguments"], result and result.get("content"))


def last_reply(steps: Sequence[Step]) -> str:
    """The text of the main conversation's last reply, unless that only calls tools."""
    for step in reversed(replies(steps)):
        if not step.get("extra", {}).get("side") and (
            step["message"].strip() or step.get("tool_calls")
        ):
            return str(step["message"]) if step["message"].strip() else ""
    return ""


def spelled(arguments: object) -> str:
    """A call's arguments for a reader. A lone one, such as a command, stands without its name."""
    if isinstance(arguments, dict) and len(arguments) == 1:
        return str(*arguments.values())
    return json.dumps(arguments, ensure_ascii=False)


def strike_in(event: Mapping[str, Any]) -> dict[str, Any] | None:
    """The fault that struck the agent, if this line of a fault log tells of one."""
    if event.get("event") != "met" and not event.get("fault_injected"):
        return None
    return {
        "kind": event["kind"],
        "t": event["t"],
        "target": event.get("host") or event.get("tool"),
    }
