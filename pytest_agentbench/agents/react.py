"""A minimal agent with a shell and a task's MCP tools, for comparing models with no install."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Sequence
from typing import Any

from pytest_agentbench.agents.mcp_client import McpClient, McpError
from pytest_agentbench.agents.shell import run_command
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.gateway.plain_chat import complete
from pytest_agentbench.models.protocols.json_values import parse_object
from pytest_agentbench.tasks.model import Task

_SYSTEM = "Do the user's task with the bash tool. When it is done, answer without calling a tool."
_MCP_SYSTEM = _SYSTEM.replace("the bash tool", "your tools")
_SKILLS = " Each folder in {} is a skill of yours, which its SKILL.md describes."
_DESCRIPTION = "Run a bash script in {}, and get its output and exit status."
_BASH: dict[str, Any] = {
    "parameters": {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
    },
}
_MOST_TURNS = 200
_HALF_OUTPUT = 8000
_TRIES, _SECONDS_BETWEEN_TRIES = 6, 2


class React:
    name = "react"
    version = "1"
    needs_model = True
    mcp_transports = ("streamable-http",)

    def __init__(self, version: str | None = None) -> None:
        self._messages: list[dict[str, Any]] = []
        self._functions: list[dict[str, Any]] = []
        self._remote: dict[str, tuple[McpClient, str]] = {}

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return ()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        system = _MCP_SYSTEM if job.mcp else _SYSTEM
        system += _SKILLS.format(job.task.skills_dir) if job.task.skills_dir else ""
        self._messages = [{"role": "system", "content": system}]
        about = {"name": "bash", "description": _DESCRIPTION.format(job.workdir)}
        self._functions = [{**about, **_BASH}]
        for name, server in job.mcp.items():
            try:
                self._add_server(name, McpClient(sandbox, server))
            except McpError as error:
                job.log(f"MCP server {name}: {error}\n".encode(errors="replace"))
                return 1
        return self.resume(sandbox, job)

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        messages = self._messages
        messages.append({"role": "user", "content": job.prompt})
        tools = [{"type": "function", "function": one} for one in self._functions]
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
                result = self._answer(call.get("function") or {}, sandbox, job)
                messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": result})
        job.log(f"gave up after {_MOST_TURNS} turns\n".encode())
        return 1

    def _add_server(self, server: str, client: McpClient) -> None:
        for tries_left in reversed(range(_TRIES)):
            try:
                offered = client.tools()
                break
            except McpError:
                if not tries_left:
                    raise
                time.sleep(_SECONDS_BETWEEN_TRIES)
        for tool in offered:
            name = re.sub(r"[^\w-]", "_", f"{server}__{tool.get('name')}", flags=re.ASCII)[-64:]
            self._remote[name] = client, tool.get("name", "")
            about = {
                "description": tool.get("description") or "",
                "parameters": tool.get("inputSchema"),
            }
            self._functions = [*self._functions, {"name": name, **about}]

    def _answer(self, function: dict[str, Any], sandbox: Sandbox, job: Job) -> str:
        if not (remote := self._remote.get(str(function.get("name")))):
            return _run_bash(function, sandbox, job)
        if (arguments := parse_object(function.get("arguments") or "{}")) is None:
            return "The arguments must be a JSON object."
        try:
            return _shortened(remote[0].call(remote[1], arguments))
        except McpError as error:
            return f"Error: {error}"


def _shortened(output: str) -> str:
    if len(output) <= 2 * _HALF_OUTPUT:
        return output
    return f"{output[:_HALF_OUTPUT]}\n[...]\n{output[-_HALF_OUTPUT:]}"


def _run_bash(function: dict[str, Any], sandbox: Sandbox, job: Job) -> str:
    try:
        command = json.loads(function["arguments"])["command"]
    except (ValueError, KeyError, TypeError):
        command = None
    if function.get("name") != "bash" or not isinstance(command, str):
        return 'The only tool is bash, and it takes {"command": "..."}.'
    status, output = run_command(sandbox, job, command)
    return f"{_shortened(output)}\n[exit status {status}]"
