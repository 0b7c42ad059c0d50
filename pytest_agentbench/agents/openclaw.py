"""OpenClaw."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_agentbench.agents.cli import MCP_START_SECONDS, Cli
from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts
from pytest_agentbench.agents.runtimes import npm_package, ripgrep
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, McpServer, Sandbox
from pytest_agentbench.tasks.model import Task

# Its default both for the room to keep free and for the history that compaction keeps.
_KEPT_TOKENS = 20_000
_APIS = {
    "openai-chat": ("openai-completions", "/v1"),
    "openai-responses": ("openai-responses", "/v1"),
    "anthropic": ("anthropic-messages", ""),
}


class OpenClaw(Cli):
    name = "openclaw"
    pinned = "2026.7.1-2"
    smallest_context = 32_000
    skills = ".openclaw/skills"

    @property
    def _package(self) -> Bundle:
        return npm_package("openclaw", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        name, state = endpoint.model, f"{job.home}/.openclaw"
        api, path = _APIS[endpoint.protocol]
        provider = {
            "baseUrl": endpoint.url + path,
            "apiKey": endpoint.token,
            "api": api,
            "models": [{"id": name, "name": name, **_traits(told)}],
            "timeoutSeconds": WAIT_SECONDS,
        }
        defaults: dict[str, object] = {
            "skipBootstrap": True,  # Or it adds files to the workspace.
            "sandbox": {"mode": "off"},
            "compaction": _compaction(told.context),
        }
        if told.effort:
            defaults["thinkingDefault"] = "off" if told.effort == "none" else told.effort
        # It moves /usr/bin to the front, past the task's tools and the task's Python.
        folders = sandbox.run(["printenv", "PATH"]).stdout.strip().split(":")
        shell = {"host": "gateway", "security": "full", "ask": "off", "pathPrepend": folders}
        # Its search needs a plugin and a key of its own.
        web = {"search": {"enabled": told.as_recorded}}
        media = {"image": {"timeoutSeconds": WAIT_SECONDS}}
        config = {
            "update": {"checkOnStart": False},
            "logging": {"file": "/logs/openclaw.log"},
            "diagnostics": {"stuckSessionAbortMs": WAIT_SECONDS * 1000},
            "plugins": {"enabled": False},
            "agents": {"defaults": defaults},
            "tools": {"profile": "coding", "exec": shell, "web": web, "media": media},
        }
        fixed = {
            "models": {"mode": "replace", "providers": {"bench": provider}},
            "agents": {
                "defaults": {"model": {"primary": f"bench/{name}"}, "workspace": job.workdir}
            },
            "mcp": {"servers": {label: _server(one) for label, one in job.mcp.items()}},
        }
        home = self._tuning.home
        own = ["./openclaw.json"] if home and (home / ".openclaw/openclaw.json").is_file() else []
        sandbox.write(f"{state}/defaults.json", json.dumps(config))
        sandbox.write(
            f"{state}/bench.json", json.dumps({"$include": ["./defaults.json", *own], **fixed})
        )
        # It reads standing instructions only from the workspace, which is the task's.
        opening = [] if job.earlier else list(filter(None, [self._tuning.instructions]))
        sandbox.write(f"{state}/prompt", "\n\n".join([*opening, job.prompt]))
        env = {"OPENCLAW_STATE_DIR": state, "OPENCLAW_CONFIG_PATH": f"{state}/bench.json"}
        command = [f"{self._package.target}/bin/openclaw", "agent", "--local", "--json"]
        command += [
            f"--session-id=bench{job.turn - len(job.earlier) - 1 or ''}",
            f"--message-file={state}/prompt",
            f"--timeout={WAIT_SECONDS}",
        ]
        done = self._launch(sandbox, replace(job, prompt=""), command, env)
        if failure := _failure(done.stdout):
            job.log(f"{failure}\n".encode(errors="replace"))
            return done.exit_code or 1
        return done.exit_code


def _server(server: McpServer) -> dict[str, object]:
    common = {"connectTimeout": MCP_START_SECONDS}
    if server.url:
        remote = {"url": server.url, "transport": server.transport, "headers": server.headers}
        return {**common, **remote}
    return {**common, "command": server.command[0], "args": server.command[1:], "env": server.env}


def _traits(told: ModelFacts) -> dict[str, object]:
    traits: dict[str, object] = {
        "contextWindow": told.context,
        "maxTokens": told.output,
        "input": ["text", "image"] if told.images else ["text"],
    }
    if told.effort:
        compat = {"supportsReasoningEffort": True, "supportedReasoningEfforts": [told.effort]}
        traits |= {"reasoning": True, "compat": compat}
    return traits


def _compaction(context: int) -> dict[str, int]:
    """With its defaults, a small context is still too full after compaction, and it gives up."""
    reserve = min(_KEPT_TOKENS, context // 5)
    return {
        "reserveTokens": reserve,
        "reserveTokensFloor": reserve,
        "keepRecentTokens": min(_KEPT_TOKENS, context // 10),
        "timeoutSeconds": WAIT_SECONDS,
    }


def _failure(report: str) -> str | None:
    """It exits with 0 after some errors, such as a context that it could not shorten."""
    with suppress(ValueError):
        match json.loads(report):
            case {"meta": {"error": {"kind": kind, "message": message}}}:
                return f"{kind}: {message}"
    return None
