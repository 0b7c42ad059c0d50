"""OpenClaw."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress

from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts, model_facts
from pytest_agentbench.agents.runtimes import npm_package, ripgrep
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_SMALLEST_CONTEXT = 32_000
# Its default both for the room to keep free and for the history that compaction keeps.
_KEPT_TOKENS = 20_000
_HOME = "/home/agent/.openclaw"
_APIS = {
    "openai-chat": ("openai-completions", "/v1"),
    "openai-responses": ("openai-responses", "/v1"),
    "anthropic": ("anthropic-messages", ""),
}


class OpenClaw:
    name = "openclaw"
    needs_model = True
    told: ModelFacts | None = None

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "2026.7.1-2"
        self._package = npm_package("openclaw", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        told = self.told = model_facts(job.endpoint, self.name, _SMALLEST_CONTEXT)
        name = job.endpoint.model
        api, path = _APIS[job.endpoint.protocol]
        provider = {
            "baseUrl": job.endpoint.url + path,
            "apiKey": job.endpoint.token,
            "api": api,
            "models": [{"id": name, "name": name, **_traits(told)}],
            "timeoutSeconds": WAIT_SECONDS,
        }
        defaults: dict[str, object] = {
            "model": {"primary": f"bench/{name}"},
            "workspace": "/workspace",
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
            "models": {"mode": "replace", "providers": {"bench": provider}},
            "agents": {"defaults": defaults},
            "tools": {"profile": "coding", "exec": shell, "web": web, "media": media},
        }
        sandbox.write(f"{_HOME}/openclaw.json", json.dumps(config))
        sandbox.write(f"{_HOME}/prompt", job.prompt)
        env = {"OPENCLAW_STATE_DIR": _HOME, "OPENCLAW_CONFIG_PATH": f"{_HOME}/openclaw.json"}
        command = [f"{self._package.target}/bin/openclaw", "agent", "--local", "--json"]
        command += [
            "--session-id=bench",
            f"--message-file={_HOME}/prompt",
            f"--timeout={WAIT_SECONDS}",
        ]
        done = sandbox.run(command, env=env, log=job.log)
        if failure := _failure(done.stdout):
            job.log(f"{failure}\n".encode(errors="replace"))
            return done.exit_code or 1
        return done.exit_code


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
