"""The reasoning_content of Z.ai and DeepSeek, whose models think unless they are told not to."""

from __future__ import annotations

from pytest_agentbench.testing.profiles.reading import at
from pytest_agentbench.testing.script import Request
from pytest_agentbench.testing.wire import Json


def is_thinking(request: Request) -> bool:
    is_off = at(request.body, "thinking", "type") == "disabled"
    return not is_off and request.body.get("reasoning_effort") != "none"


def set_reasoning_content(request: Request, reply: Json) -> None:
    message = reply["choices"][0]["message"]
    if is_thinking(request):
        message.setdefault("reasoning_content", "Thinking.")
    else:
        message.pop("reasoning_content", None)
