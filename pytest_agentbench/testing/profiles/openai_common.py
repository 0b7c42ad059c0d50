"""The errors and rules that OpenAI's two protocols share."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_agentbench.testing.profiles.reading import at, subschemas
from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json

EFFORTS = (None, "none", "low", "medium", "high", "xhigh")
SUPPORTED_EFFORTS = "Supported values are: 'none', 'low', 'medium', 'high', and 'xhigh'."
_FIELDS = """metadata model moderation parallel_tool_calls prompt_cache_key prompt_cache_options
    prompt_cache_retention safety_identifier service_tier store stream stream_options temperature
    tool_choice tools top_logprobs top_p user frequency_penalty presence_penalty"""


def error(status: int, message: str, **fields: str | None) -> Json:
    usual = {
        401: {"code": "invalid_api_key"},
        429: {"type": "requests", "code": "rate_limit_exceeded"},
    }
    kind = "server_error" if status >= 500 else "invalid_request_error"
    details = {"message": message, "type": kind, "param": None, "code": None}
    return {"error": details | usual.get(status, {}) | fields}


def failure(message: str, param: str | None, code: str | None = None, status: int = 400) -> Failure:
    return Failure(status, message=message, body=error(status, message, param=param, code=code))


def unknown(param: str) -> Failure:
    return failure(f"Unknown parameter: '{param}'.", param, "unknown_parameter")


def unsupported(param: str, advice: str = "") -> Failure:
    message = f"Unsupported parameter: '{param}' is not supported with this model.{advice}"
    return failure(message, param, "unsupported_parameter")


def about_fields(request: Request, own: str) -> Iterator[Failure]:
    known = f"{_FIELDS} {own}".split()
    yield from (unknown(name) for name in request.body if name not in known)


def about_length(param: str, value: object, most: int) -> Iterator[Failure]:
    if isinstance(value, str) and len(value) > most:
        message = (
            f"Invalid '{param}': string too long. Expected a string with maximum length {most}, "
            f"but got a string with length {len(value)} instead."
        )
        yield failure(message, param, "string_above_max_length")


def about_function(where: str, function: object) -> Iterator[Failure]:
    name, pattern = at(function, "name"), "^[a-zA-Z0-9_-]+$"
    if not (isinstance(name, str) and re.fullmatch(pattern, name)):
        message = (
            f"Invalid '{where}.name': string does not match pattern. Expected a string that "
            f"matches the pattern '{pattern}'."
        )
        yield failure(message, f"{where}.name", "invalid_value")
    if at(function, "strict") and (fault := _strict_fault(at(function, "parameters"))):
        message = f"Invalid schema for function '{name}': {fault}"
        yield failure(message, f"{where}.parameters", "invalid_function_parameters")


def about_format(param: str, form: object) -> Iterator[Failure]:
    if at(form, "strict") and (fault := _strict_fault(at(form, "schema"))):
        yield failure(f"Invalid schema for response_format '{at(form, 'name')}': {fault}", param)


def _strict_fault(schema: object) -> str | None:
    for path, inner in subschemas(schema):
        if inner.get("type") != "object":
            continue
        if inner.get("additionalProperties") is not False:
            return (
                f"In context={path}, 'additionalProperties' is required to be supplied and to be "
                "false."
            )
        names, required = inner.get("properties"), inner.get("required")
        for name in names if isinstance(names, dict) else ():
            if not isinstance(required, list) or name not in required:
                return (
                    f"In context={path}, 'required' is required to be supplied and to be an array "
                    f"including every key in properties. Missing '{name}'."
                )
    return None
