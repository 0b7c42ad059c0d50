"""The scripted model's embeddings, in which texts that share words lie close together."""

from __future__ import annotations

import base64
import math
import re
import struct
import zlib

from pytest_agentbench.models.protocols.embeddings import inputs_of
from pytest_agentbench.testing.script import Request
from pytest_agentbench.testing.wire import Json

_DIMENSIONS = 64
_MOST_INPUTS = 2048


def objection(request: Request) -> str | None:
    inputs, size = inputs_of(request.body), request.body.get("dimensions", _DIMENSIONS)
    if not 0 < len(inputs) <= _MOST_INPUTS or not all(inputs):
        return f"input must hold 1 to {_MOST_INPUTS} texts, and none may be empty."
    if request.body.get("encoding_format", "float") not in ("float", "base64"):
        return "encoding_format must be float or base64."
    return None if isinstance(size, int) and 0 < size <= 3072 else "dimensions is out of range."


def whole(request: Request) -> Json:
    """Each word counts as one token."""
    texts = [re.findall(r"\w+", str(one).lower()) for one in inputs_of(request.body)]
    data = [
        {"object": "embedding", "index": index, "embedding": _vector(words, request)}
        for index, words in enumerate(texts)
    ]
    usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(map(len, texts)))
    return {"object": "list", "data": data, "model": request.body.get("model"), "usage": usage}


def _vector(words: list[str], request: Request) -> list[float] | str:
    counts = [0] * request.body.get("dimensions", _DIMENSIONS)
    for word in words or [""]:
        counts[zlib.crc32(word.encode(errors="replace")) % len(counts)] += 1
    length = math.hypot(*counts)
    vector = [count / length for count in counts]
    if request.body.get("encoding_format") == "base64":
        return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
    return vector
