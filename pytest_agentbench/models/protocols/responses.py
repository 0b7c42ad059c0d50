"""The OpenAI Responses protocol's errors and usage, and how to tell that a reply is complete."""

from __future__ import annotations

from pytest_agentbench.models.failures import body_failure
from pytest_agentbench.models.protocols.chat import error_body, error_object
from pytest_agentbench.models.protocols.json_values import Json, count, mapping
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress, openai_tokens
from pytest_agentbench.models.protocols.sse import named_event
from pytest_agentbench.results.record import Tokens

_PREAMBLE = ("response.created", "response.queued", "response.in_progress", "keepalive")
_ENDINGS = ("response.completed", "response.incomplete")


def error_event(status: int, message: str, code: str | None) -> str:
    """Both forms: the SDKs raise on the first, and Codex reads only the second."""
    error = error_object(status, message, code)
    failed = {"id": "resp_failed", "object": "response", "status": "failed", "output": []}
    return named_event(
        "error", sequence_number=0, code=error["code"], message=message, param=None, error=error
    ) + named_event("response.failed", sequence_number=1, response=failed | {"error": error})


class ResponsesProgress(ReplyProgress):
    noun = "finished response"

    def _read_body(self, body: Json) -> bool:
        self.usage = read_usage(body.get("usage")) or self.usage
        self._raise_error_in(body)
        status = body.get("status")
        if status in ("failed", "cancelled"):
            raise body_failure(self._model, f"the response has the status {status}")
        return isinstance(body.get("output"), list) and status not in ("queued", "in_progress")

    def _read_chunk(self, chunk: Json) -> None:
        self._raise_error_in(chunk)
        self._read_body(mapping(chunk.get("response")))
        self.begun = self.begun or chunk.get("type") not in _PREAMBLE
        self.ended = self.finished = chunk.get("type") in _ENDINGS


def read_usage(usage: object) -> Tokens | None:
    details = mapping(usage).get("input_tokens_details")
    return openai_tokens(
        count(usage, "input_tokens"),
        count(details, "cached_tokens"),
        count(details, "cache_write_tokens"),
        count(usage, "output_tokens"),
        count(usage, "total_tokens"),
    )


PROTOCOL = ModelProtocol(
    "openai-responses", "/responses", ResponsesProgress, error_body, error_event
)
