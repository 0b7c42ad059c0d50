"""The tokens of a call, where the endpoint does not report them."""

from __future__ import annotations

import json

from pytest_agentbench.models.meter import Usage
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.results.record import Tokens

_BYTES_PER_TOKEN = 4
_TOKENS_PER_ATTACHMENT = 1600
_PROMPT = ("system", "instructions", "messages", "input", "tools")
_OPAQUE = ("signature", "encrypted_content", "extra_content")


def estimate_tokens(body: Json) -> int:
    """The rough size of a request in any of the protocols."""
    pending = [body.get(name) for name in _PROMPT]
    size = 0
    while pending:
        value = pending.pop()
        if _is_attachment(value):
            size += _TOKENS_PER_ATTACHMENT * _BYTES_PER_TOKEN
        elif isinstance(value, dict):
            pending += [value[key] for key in value if key not in _OPAQUE]
        elif isinstance(value, list):
            pending += value
        elif value is not None:
            size += len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return size // _BYTES_PER_TOKEN + 1


def estimate_usage(request: Json, written: str, so_far: Tokens | None = None) -> Usage:
    """Estimate a call from the text that the model wrote, and any count from before its end."""
    known = so_far or Tokens()
    prompt = known.input or estimate_tokens(request)
    output = max(known.output, -(-len(written.encode(errors="replace")) // _BYTES_PER_TOKEN))
    return Usage(Tokens(prompt, known.cached, output, prompt + output, known.cache_write), True)


def _is_attachment(value: object) -> bool:
    if isinstance(value, dict):
        return value.get("type") in ("base64", "input_audio")
    return isinstance(value, str) and value.startswith("data:") and ";base64," in value[:200]
