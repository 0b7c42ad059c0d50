"""A minimal agent with one tool, a shell, for comparing models without installing anything."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from pytest_agentbench.agents.shell import run_command
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.gateway.plain_chat import complete
from pytest_agentbench.tasks.model import Task

_SYSTEM = "Do the user's task with the bash tool. When it is done, answer without calling a tool."
_BASH = {
    "name": "bash",
    "description": "Run a bash script in /workspace, and get its output and exit status.",
    "parameters": {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
    },
}
_MOST_TURNS = 200
_HALF_OUTPUT = 8000


class React:
    name = "react"
    version = "1"
    needs_model = True

    def __init__(self, version: str | None = None) -> None:
        pass

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return ()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        messages: list[dict[str, Any]] = [
            {"role": "system", "content": _SYSTEM},
            {"role": "user", "content": job.prompt},
        ]
        tools = [{"type": "function", "function": _BASH}]
        for _ in range(_MOST_TURNS):
            body = {"model": job.endpoint.model, "messages": messages, "tools": tools}
            status, text = complete(job.endpoint.host_url, job.endpoint.token, body)
            if status != 200:
                job.log(f"HTTP {status}: {text}\n".encode())
                return 1
            # Kept whole, since some models need their reasoning and signatures back.
            message = json.loads(text)["choices"][0]["message"]
            messages.append(message)
            job.log(f"{message.get('content') or ''}\n".encode(errors="replace"))
            if not message.get("tool_calls"):
                return 0
            for call in message["tool_calls"]:
                result = _answer(call.get("function") or {}, sandbox, job)
                messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": result})
        job.log(f"gave up after {_MOST_TURNS} turns\n".encode())
        return 1


def _answer(function: dict[str, Any], sandbox: Sandbox, job: Job) -> str:
    try:
        command = json.loads(function["arguments"])["command"]
    except (ValueError, KeyError, TypeError):
        command = None
    if function.get("name") != "bash" or not isinstance(command, str):
        return 'The only tool is bash, and it takes {"command": "..."}.'
    status, output = run_command(sandbox, job, command)
    if len(output) > 2 * _HALF_OUTPUT:
        output = f"{output[:_HALF_OUTPUT]}\n[...]\n{output[-_HALF_OUTPUT:]}"
    return f"{output}\n[exit status {status}]"
