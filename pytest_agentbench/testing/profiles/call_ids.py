"""Providers never repeat a call's id. A turn's number repeats once the agent has compacted."""

from __future__ import annotations

import json

from pytest_agentbench.testing.profiles.reading import objects
from pytest_agentbench.testing.script import Request
from pytest_agentbench.testing.wire import Json


def renew_call_ids(request: Request, reply: Json) -> None:
    """Change each id in the reply that the request already holds."""
    history = json.dumps(request.body)
    calls = objects(reply, "content") + objects(reply, "output")
    for _, choice in objects(reply, "choices"):
        calls += objects(choice["message"], "tool_calls")
    for _, call in calls:
        for key in call.keys() & {"id", "call_id"}:
            first, number = call[key], 0
            while f'"{call[key]}"' in history:
                number += 1
                call[key] = f"{first}_{number}"
