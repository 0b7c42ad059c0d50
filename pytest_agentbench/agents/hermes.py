"""Hermes Agent."""

from __future__ import annotations

import json
from collections.abc import Sequence

import yaml

from pytest_agentbench.agents.cli import Cli
from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts
from pytest_agentbench.agents.runtimes import python_application, ripgrep
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, McpServer, Sandbox
from pytest_agentbench.models.protocols.json_values import mapping
from pytest_agentbench.models.request_settings import merged
from pytest_agentbench.tasks.model import Task

_MODES = {
    "openai-chat": "chat_completions",
    "openai-responses": "codex_responses",
    "anthropic": "anthropic_messages",
}
_WAITS = (
    "API_TIMEOUT",
    "API_CALL_STALE_TIMEOUT",
    "STREAM_READ_TIMEOUT",
    "STREAM_STALE_TIMEOUT",
    "CODEX_TTFB_TIMEOUT_SECONDS",
    "CODEX_EVENT_STALE_TIMEOUT_SECONDS",
)
_SIDE_CALLS = ("compression", "vision", "web_extract")
# It takes the prompt only as an argument, and the system limits an argument's size. It puts the
# folder of argv[0] on its shell's PATH. In this mode it would switch its own log off, ignore the
# configured effort, start before its MCP servers have, and never resume a session.
_LAUNCHER = """
import functools, json, logging, os, sys
home = os.environ["HERMES_HOME"]
usage = home + "/usage.json"
if not os.path.lexists(home + "/logs"):
    os.makedirs("/logs/hermes", exist_ok=True)
    os.symlink("/logs/hermes", home + "/logs")
logging.disable = lambda level=None: None
prompt, options, own = sys.stdin.buffer.read().decode(), json.loads(sys.argv[1]), sys.argv[2:]
sys.argv = [sys.prefix + "/commands/hermes", "--yolo", "--usage-file=" + usage, *own]
sys.argv.append("--oneshot=" + prompt)
from hermes_cli.main import main
os.environ["HERMES_YOLO_MODE"] = "1"  # It is read on import, which now precedes the flags.
if options["mcp"]:
    from tools.mcp_tool import discover_mcp_tools
    discover_mcp_tools()
if options["effort"]:
    from hermes_constants import parse_reasoning_effort
    from run_agent import AIAgent
    reasoning = parse_reasoning_effort(options["effort"])
    AIAgent.__init__ = functools.partialmethod(AIAgent.__init__, reasoning_config=reasoning)
if options["resume"]:
    from hermes_state import SessionDB
    from run_agent import AIAgent
    def once(name, **more):  # A subagent must not be given the same.
        usual = vars(AIAgent)[name]
        def first(self, *args, **given):
            setattr(AIAgent, name, usual)
            return getattr(self, name)(*args, **more, **given)
        setattr(AIAgent, name, first)
    session, sessions = json.load(open(usage))["session_id"], SessionDB()
    history = sessions.get_messages_as_conversation(session, repair_alternation=True)
    sessions.reopen_session(session)
    once("__init__", session_id=session)
    once("run_conversation", conversation_history=history)
sys.exit(main())
"""


class Hermes(Cli):
    name = "hermes"
    pinned = "0.19.0"
    smallest_context = 64_000
    skills = ".hermes/skills"

    @property
    def _package(self) -> Bundle:
        return python_application("hermes-agent", self.version, "hermes", "anthropic,mcp")

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        provider = {
            "base_url": f"{endpoint.url}/v1",
            "key_env": "BENCH_API_KEY",
            "api_mode": _MODES[endpoint.protocol],
        }
        traits = {"context_length": told.context, "max_tokens": told.output}
        if not told.as_recorded:
            traits["supports_vision"] = told.images
        # Chat Completions allows no picture in a tool's result, so there it asks in a side call.
        pictures = "text" if endpoint.protocol == "openai-chat" else "auto"
        defaults = {
            "model": traits,
            "agent": {"image_input_mode": pictures, "environment_hint": self._tuning.instructions},
            "auxiliary": {call: {"timeout": WAIT_SECONDS} for call in _SIDE_CALLS},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        fixed = {
            "model": {"provider": "custom:bench", "default": endpoint.model},
            "providers": {"bench": provider},
            "terminal": {"backend": "local", "cwd": job.workdir},
            "mcp_servers": {name: _server(one) for name, one in job.mcp.items()},
        }
        own = self._tuning.settings(".hermes/config.yaml", yaml.safe_load)
        config = merged(merged(defaults, own), fixed)
        home = f"{job.home}/.hermes"
        sandbox.write(f"{home}/config.yaml", json.dumps(config, ensure_ascii=False, default=str))
        env = {"HERMES_HOME": home, "BENCH_API_KEY": endpoint.token}
        env |= {f"HERMES_{wait}": str(WAIT_SECONDS) for wait in _WAITS}
        effort = mapping(config["agent"]).get("reasoning_effort") or told.effort
        options = json.dumps(
            {"effort": effort, "mcp": bool(config["mcp_servers"]), "resume": bool(job.earlier)}
        )
        command = [f"{self._package.target}/bin/python", "-I", "-c", _LAUNCHER, options]
        status = self._launch(sandbox, job, command, env).exit_code
        # It exits with 0 whenever it has something to print, even an error.
        gave_up = ["grep", "-qE", '"failed": true|"completed": false', f"{home}/usage.json"]
        return status or int(sandbox.run(gave_up).exit_code == 0)


def _server(server: McpServer) -> dict[str, object]:
    if server.url:
        older = {"transport": "sse"} if server.is_sse else {}
        return {"url": server.url, "headers": server.headers, "skip_preflight": True, **older}
    return {"command": server.command[0], "args": server.command[1:], "env": server.env}
