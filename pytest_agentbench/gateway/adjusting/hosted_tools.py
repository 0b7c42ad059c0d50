"""The tools that run at a provider, and so would reach the internet for an agent that has none."""

from __future__ import annotations

from pytest_agentbench.gateway.adjusting.attachments import replaced
from pytest_agentbench.models.protocols.json_values import Json, mapping, mappings
from pytest_agentbench.models.protocols.requests import tools_of

# These run in the agent, or at the provider with no network. Any other is taken to have one.
_OFFLINE_TOOLS = (
    "function",
    "custom",
    "namespace",
    "bash",
    "text_editor",
    "memory",
    "computer",
    "apply_patch",
    "local_shell",
    "shell",
    "tool_search",
    "file_search",
    "image_generation",
    "code_execution",
    "code_interpreter",
)
# OpenAI, Anthropic, OpenRouter, Qwen and xAI also turn a search on beside the tools.
_ONLINE_FIELDS = (
    "web_search_options",
    "mcp_servers",
    "plugins",
    "enable_search",
    "search_options",
    "search_parameters",
)


def is_only_a_search(body: Json) -> bool:
    """Whether the request has tools, and all of them reach the internet from the provider."""
    tools = tools_of(body)
    return bool(tools) and all(map(_is_online, tools))


def offline(body: Json) -> Json:
    """The request without the tools, settings and addresses that make the provider go online."""
    body = {name: body[name] for name in body if name not in _ONLINE_FIELDS}
    if "tools" in (google := mapping(mapping(body.get("extra_body")).get("google"))):
        body["extra_body"] = {"google": {name: google[name] for name in google if name != "tools"}}
    if isinstance(body.get("input"), list):  # Responses lets an item bring more tools.
        body["input"] = [_with_offline_tools(item) for item in body["input"]]
    body = mapping(_with_offline_tools(body))
    return replaced(body, lambda one: one.is_remote, "this task has no internet")


def _with_offline_tools(holder: object) -> object:
    tools = mappings(mapping(holder).get("tools"))
    if not isinstance(holder, dict) or not (online := [one for one in tools if _is_online(one)]):
        return holder
    kept = [one for one in holder["tools"] if one not in online]
    gone = {str(one[key]) for one in online for key in ("type", "name") if key in one}
    choice = mapping(holder.get("tool_choice"))
    dropped = [] if kept or "type" in holder else ["tools", "tool_choice", "parallel_tool_calls"]
    if gone & {str(choice.get("type")), str(choice.get("name"))}:
        dropped.append("tool_choice")
    return {
        name: value for name, value in (holder | {"tools": kept}).items() if name not in dropped
    }


def _is_online(tool: Json) -> bool:
    if "type" not in tool:  # Anthropic's own functions have none, and neither has Gemini's search.
        return bool(tool) and "name" not in tool and "function" not in tool
    place = mapping(tool.get("environment") or tool.get("container"))
    has_network = mapping(place.get("network_policy")).get("type", "disabled") != "disabled"
    return has_network or not str(tool["type"] or "custom").startswith(_OFFLINE_TOOLS)
