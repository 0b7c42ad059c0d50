"""OpenCode."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts, model_facts
from pytest_agentbench.agents.runtimes import npm_package, ripgrep
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_SMALLEST_CONTEXT = 16_000
_CONFIG = "/home/agent/opencode.json"
_SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")
_WAITS = ("timeout", "headerTimeout", "chunkTimeout")
_LIBRARIES = {
    "openai-chat": "@ai-sdk/openai-compatible",
    "openai-responses": "@ai-sdk/openai",
    "anthropic": "@ai-sdk/anthropic",
}
# With its settings folder read-only, it does not download its plugin library there.
_SCRIPT = """
mkdir -p ~/.config/opencode && touch ~/.config/opencode/.gitignore && chmod 555 ~/.config/opencode
exec "$0" run --pure --format json --auto --title bench --dir /workspace \
    --print-logs --log-level WARN
"""


class OpenCode:
    name = "opencode"
    needs_model = True
    told: ModelFacts | None = None

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "1.18.4"
        self._package = npm_package("opencode-ai", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        told = self.told = model_facts(job.endpoint, self.name, _SMALLEST_CONTEXT)
        provider = {
            "npm": _LIBRARIES[job.endpoint.protocol],
            "options": {
                "baseURL": f"{job.endpoint.url}/v1",
                "apiKey": job.endpoint.token,
                **dict.fromkeys(_WAITS, WAIT_SECONDS * 1000),
            },
            "models": {job.endpoint.model: _model(told, job.endpoint.protocol)},
        }
        config = {
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "permission": {"*": "allow"},
            "enabled_providers": ["bench"],
            "model": f"bench/{job.endpoint.model}",
            "provider": {"bench": provider},
        }
        sandbox.write(_CONFIG, json.dumps(config))
        env = {f"OPENCODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF}
        command = ["bash", "-c", _SCRIPT, f"{self._package.target}/bin/opencode"]
        env["OPENCODE_CONFIG"] = _CONFIG
        return sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code


def _model(told: ModelFacts, protocol: str) -> dict[str, object]:
    model: dict[str, object] = {
        "tool_call": True,
        "limit": {"context": told.context, "output": told.output},
        "modalities": {"input": ["text", "image"] if told.images else ["text"], "output": ["text"]},
    }
    if told.effort:
        model |= {"reasoning": True, "options": _reasoning(told.effort, protocol)}
    return model


def _reasoning(effort: str, protocol: str) -> dict[str, object]:
    """The options of that protocol's library."""
    if protocol == "openai-chat":
        return {"reasoningEffort": effort}
    if protocol == "openai-responses":
        # The library leaves the effort out for a model that it does not know, unless forced.
        return {"reasoningEffort": effort, "reasoningSummary": "auto", "forceReasoning": True}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    return {"thinking": {"type": "adaptive"}, "effort": "low" if effort == "minimal" else effort}
