"""Claude Code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress

from pytest_agentbench.agents.cli import Cli
from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts
from pytest_agentbench.agents.runtimes import npm_package
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, Sandbox
from pytest_agentbench.tasks.model import Task

# What it assumes of a Claude model behind a gateway, whatever the variables say.
_CLAUDE_CONTEXT = 200_000
_SMALLEST_WINDOW = 100_000
# It compacts when only a reply, of at most this size, and this margin are left.
_RESERVED_REPLY = 20_000
_MARGIN = 13_000
# In a small context, the whole margin would leave little more than its own prompt.
_EARLIEST_COMPACTION = 28_000
_WAITS = ("API_TIMEOUT_MS", "CLAUDE_STREAM_IDLE_TIMEOUT_MS", "CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS")
# Otherwise it asks its maker about each host before it fetches a page.
_SETTINGS = '{"skipWebFetchPreflight": true}'


class ClaudeCode(Cli):
    name = "claude-code"
    pinned = "2.1.212"
    smallest_context = 32_000
    instructions = ".claude/CLAUDE.md"
    skills = ".claude/skills"

    @property
    def _package(self) -> Bundle:
        return npm_package("@anthropic-ai/claude-code", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return (self._package,)

    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        model = endpoint.model
        if _is_claude(model) and told.context > _CLAUDE_CONTEXT:
            model += "[1m]"
        env = {
            "ANTHROPIC_BASE_URL": endpoint.url,
            "ANTHROPIC_API_KEY": endpoint.token,
            "CLAUDE_CODE_SUBAGENT_MODEL": model,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "API_FORCE_IDLE_TIMEOUT": "0",
            "CLAUDE_ENABLE_BYTE_WATCHDOG": "0",
            **dict.fromkeys(_WAITS, str(WAIT_SECONDS * 1000)),
            **{f"ANTHROPIC_DEFAULT_{size}_MODEL": model for size in ("HAIKU", "SONNET", "OPUS")},
            **_limits(endpoint, told),
            **_reasoning(told.effort),
            **({"IS_SANDBOX": "1"} if job.task.container else {}),  # Or it refuses to work as root.
        }
        command = [f"{self._package.target}/bin/claude", "--print", f"--model={model}"]
        command += ["--output-format=stream-json", "--verbose", "--dangerously-skip-permissions"]
        command += ["--settings", _SETTINGS, *["--continue"] * bool(job.earlier)]
        # The search runs at the provider. Without it, the model would make the results up.
        searches = endpoint.web_search and endpoint.protocol == "anthropic"
        if not searches and not told.as_recorded:
            command += ["--disallowedTools=WebSearch"]
        if job.mcp:
            servers = {name: one.to_json() for name, one in job.mcp.items()}
            command += [f"--mcp-config={json.dumps({'mcpServers': servers})}"]
        done = self._launch(sandbox, job, command, env)
        if failure := _failure(done.stdout):
            job.log(f"{failure}\n".encode(errors="replace"))
            return done.exit_code or 1
        return done.exit_code


def _is_claude(model: str) -> bool:
    return "claude-" in model.lower()


def _limits(endpoint: Endpoint, told: ModelFacts) -> dict[str, str]:
    """Only what is stated, since it has figures of its own for the models that it knows."""
    env = {}
    if endpoint.traits.max_output_tokens or told.context < _CLAUDE_CONTEXT:
        env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(told.output)
    if endpoint.traits.context_window:
        reply = min(told.output, _RESERVED_REPLY)
        compacts_at = max(told.context - reply - _MARGIN, _EARLIEST_COMPACTION)
        window = compacts_at + reply + _MARGIN
        env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = str(window)
        if _is_claude(endpoint.model) and window < _SMALLEST_WINDOW:
            share = compacts_at / (_SMALLEST_WINDOW - reply)
            env["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"] = f"{100 * share:.1f}"
    return env


def _reasoning(effort: str | None) -> dict[str, str]:
    if effort == "none":
        return {"MAX_THINKING_TOKENS": "0", "CLAUDE_CODE_EFFORT_LEVEL": "unset"}
    return {"CLAUDE_CODE_EFFORT_LEVEL": "low" if effort == "minimal" else effort} if effort else {}


def _failure(events: str) -> str | None:
    """What the last result says, if it is an error. Its ``subtype`` may still be success."""
    for line in reversed(events.split("\n")):
        with suppress(ValueError):
            event = json.loads(line)
            if isinstance(event, dict) and event.get("type") == "result":
                said = event.get("result") or event.get("subtype")
                return str(said) if event.get("is_error") else None
    return None
