"""OpenAI's Embeddings protocol. It holds no conversation, so it is never translated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pytest_agentbench.models.protocols import chat
from pytest_agentbench.models.protocols.json_values import Json, count
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress, openai_tokens


class EmbeddingsProgress(ReplyProgress):
    noun = "list of embeddings"

    def _read_body(self, body: Json) -> bool:
        self._raise_error_in(body)
        usage = body.get("usage")
        size = count(usage, "prompt_tokens") or count(usage, "total_tokens")
        self.usage = openai_tokens(size, 0, 0, 0, size)
        return isinstance(body.get("data"), list)

    def _read_chunk(self, chunk: Json) -> None:
        self._read_body(chunk)


def inputs_of(request: Mapping[str, Any]) -> list[Any]:
    """One entry for each vector that is asked for. A list of numbers is one text, in tokens."""
    given = request.get("input")
    is_many = isinstance(given, list) and not (given and isinstance(given[0], int))
    return list(given or ()) if is_many else [given]


PROTOCOL = ModelProtocol(
    "openai-embeddings", "/embeddings", EmbeddingsProgress, chat.error_body, chat.error_event
)
