"""OpenCode."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.cli import MCP_START_SECONDS, Cli
from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts
from pytest_agentbench.agents.runtimes import npm_package, ripgrep
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, McpServer, Sandbox
from pytest_agentbench.tasks.model import Task

_CONFIG = ".agentbench/opencode.json"
# It reads this first, so a user's opencode.json beside it has the last word.
_DEFAULTS = ".config/opencode/config.json"
_SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")
_WAITS = ("timeout", "headerTimeout", "chunkTimeout")
_LIBRARIES = {
    "openai-chat": "@ai-sdk/openai-compatible",
    "openai-responses": "@ai-sdk/openai",
    "anthropic": "@ai-sdk/anthropic",
}
# It would download its plugin library into its settings folder, unless that is read-only or, for
# root, seems to have it.
_SCRIPT = """
(mkdir -p ~/.config/opencode/node_modules; cd ~/.config/opencode || exit; touch .gitignore
 echo '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}' >package-lock.json
 chmod 555 .)
exec "$0" run --pure --format json --auto --title bench --dir "$PWD" \
    --print-logs --log-level WARN "$@"
"""


class OpenCode(Cli):
    name = "opencode"
    pinned = "1.18.4"
    smallest_context = 16_000
    instructions = ".config/opencode/AGENTS.md"
    skills = ".config/opencode/skills"

    @property
    def _package(self) -> Bundle:
        return npm_package("opencode-ai", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        provider = {
            "npm": _LIBRARIES[endpoint.protocol],
            "options": {
                "baseURL": f"{endpoint.url}/v1",
                "apiKey": endpoint.token,
                **dict.fromkeys(_WAITS, WAIT_SECONDS * 1000),
            },
            "models": {endpoint.model: _model(told, endpoint.protocol)},
        }
        config = {
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "enabled_providers": ["bench"],
            "model": f"bench/{endpoint.model}",
            "provider": {"bench": provider},
            "mcp": {name: _server(one) for name, one in job.mcp.items()},
        }
        if job.turn == 1 and not (self._tuning.home and (self._tuning.home / _DEFAULTS).is_file()):
            sandbox.write(f"{job.home}/{_DEFAULTS}", json.dumps({"permission": {"*": "allow"}}))
        sandbox.write(file := f"{job.home}/{_CONFIG}", json.dumps(config))
        env = {f"OPENCODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF}
        command = ["bash", "-c", _SCRIPT, f"{self._package.target}/bin/opencode"]
        command += ["--continue"] * bool(job.earlier)
        env["OPENCODE_CONFIG"] = file
        return self._launch(sandbox, job, command, env).exit_code


def _server(server: McpServer) -> dict[str, object]:
    common = {"timeout": MCP_START_SECONDS * 1000}
    if server.url:
        remote = {"type": "remote", "url": server.url, "headers": server.headers, "oauth": False}
        return {**common, **remote}
    return {**common, "type": "local", "command": server.command, "environment": server.env}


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
