"""OpenAI's Responses API, with gpt-5.5."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from pytest_agentbench.testing.profiles import openai_common as common
from pytest_agentbench.testing.profiles.openai_common import failure
from pytest_agentbench.testing.profiles.reading import at, is_outside, objects
from pytest_agentbench.testing.responses import ENCRYPTED, reasoning_item
from pytest_agentbench.testing.script import Failure, Request, is_from_model
from pytest_agentbench.testing.wire import Json

# The SDK does not list client_metadata, but Codex sends it.
_FIELDS = """access_programs background background_options client_metadata context_management
    conversation image include input instructions max_output_tokens max_tool_calls
    previous_response_id prompt reasoning storage_routing text truncation"""
_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc"}


def refusals(request: Request) -> Iterator[Failure]:
    yield from common.about_fields(request, _FIELDS)
    yield from _about_settings(request)
    items = objects(request.body, "input")
    for index, item in items:
        yield from _about_item(f"input[{index}]", item)
    for (index, item), (_, following) in pairwise([*items, (0, {})]):
        if item.get("type") == "reasoning":
            yield from _about_reasoning(request, f"input[{index}]", item, following)


def adapt_reply(request: Request, reply: Json) -> None:
    output = reply["output"]
    thought = output.pop(0) if output[0]["type"] == "reasoning" else None
    if output[0]["type"] == "message":
        output[0]["phase"] = "commentary" if len(output) > 1 else "final_answer"
    if at(request.body, "reasoning", "effort") != "none":
        thought = thought or reasoning_item(request, "Thinking.")
        if not at(request.body, "reasoning", "summary"):
            thought["summary"] = []
        output.insert(0, thought | {"encrypted_content": ENCRYPTED})


def _about_settings(request: Request) -> Iterator[Failure]:
    body = request.body
    effort = at(body, "reasoning", "effort")
    if effort not in common.EFFORTS:
        message = f"Unsupported value: '{effort}' is not supported with the '{body.get('model')}' "
        message += f"model. {common.SUPPORTED_EFFORTS}"
        yield failure(message, "reasoning.effort", "unsupported_value")
    for name in ("temperature", "top_p"):
        if effort != "none" and body.get(name) not in (None, 1):
            yield common.unsupported(name)
    if is_outside(limit := body.get("max_output_tokens"), 16):
        message = (
            "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, "
            f"but got {limit} instead."
        )
        yield failure(message, "max_output_tokens", "integer_below_min_value")
    for index, tool in objects(body, "tools"):
        if tool.get("type") == "function":
            yield from common.about_function(f"tools[{index}]", tool)
    yield from common.about_format("text.format.schema", at(body, "text", "format"))


def _about_item(where: str, item: Json) -> Iterator[Failure]:
    if "tool_calls" in item:
        yield common.unknown(f"{where}.tool_calls")
    yield from common.about_length(f"{where}.call_id", item.get("call_id"), 64)
    prefix, name = _PREFIXES.get(str(item.get("type"))), item.get("id")
    if prefix and name is not None and not str(name).startswith(prefix):
        message = f"Invalid '{where}.id': '{name}'. Expected an ID that begins with '{prefix}'."
        yield failure(message, f"{where}.id", "invalid_value")
    kinds = ["input_text", "input_image", "input_file"]
    if item.get("role") == "assistant":
        kinds = ["output_text", "refusal"]
    for number, part in objects(item, "content") if "role" in item else ():
        if "cache_control" in part:
            yield common.unknown(f"{where}.content[{number}].cache_control")
        if part.get("type") not in kinds:
            known = f"{', '.join(map(repr, kinds[:-1]))} and {kinds[-1]!r}"
            message = f"Invalid value: '{part.get('type')}'. Supported values are: {known}."
            yield failure(message, f"{where}.content[{number}]", "invalid_value")


def _about_reasoning(
    request: Request, where: str, item: Json, following: Json
) -> Iterator[Failure]:
    name, encrypted = item.get("id"), item.get("encrypted_content")
    if content := objects(item, "content"):
        message = (
            f"Invalid '{where}.content': array too long. Expected an array with maximum length 0, "
            f"but got an array with length {len(content)} instead."
        )
        yield failure(message, f"{where}.content", "array_above_max_length")
    if encrypted and encrypted != ENCRYPTED:
        message = f"The encrypted content for item {name} could not be verified."
        yield failure(message, None, "invalid_encrypted_content")
    if name and not encrypted and request.body.get("store") is False:
        message = (
            f"Item with id '{name}' not found. Items are not persisted when `store` is set to "
            "false. Try again with `store` set to true, or remove this item from your input."
        )
        yield failure(message, "input", status=404)
    if name and not is_from_model(following):
        message = f"Item '{name}' of type 'reasoning' was provided without its required following "
        yield failure(f"{message}item.", "input")
