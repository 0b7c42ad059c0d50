"""The Chat Completions protocol's errors and usage, and how to tell that a reply is complete."""

from __future__ import annotations

import json

from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.protocols.json_values import Json, count, mapping, mappings
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress, openai_tokens
from pytest_agentbench.results.record import Tokens

DONE = "data: [DONE]\n\n"
# Finish reasons with which a provider owns up to a reply that it cut short.
_FAILED_FINISHES = ("error", "network_error", "insufficient_system_resource")


def error_object(status: int, message: str, code: str | None) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"message": message, "type": kind, "param": None, "code": code or kind}


def error_body(status: int, message: str, code: str | None) -> str:
    return json.dumps({"error": error_object(status, message, code)})


def error_event(status: int, message: str, code: str | None) -> str:
    return f"data: {error_body(status, message, code)}\n\n"


class ChatProgress(ReplyProgress):
    noun = "chat completion"
    closing = DONE
    _has_choices = False

    def _read_done(self) -> None:
        self.ended, self.finished = True, self._has_choices

    def _read_chunk(self, chunk: Json) -> None:
        self._read_body(chunk)
        self.begun = True

    def _read_body(self, body: Json) -> bool:
        choices = mappings(body.get("choices"))
        for holder in (*choices, body):
            self.usage = read_usage(holder.get("usage")) or self.usage
            self._raise_error_in(holder)
        for choice in choices:
            reason = choice.get("finish_reason")
            if reason in _FAILED_FINISHES:
                raise CallFailed("passing", f"the reply ended with finish_reason {reason}")
            self._has_choices = True
            self.finished = self.finished or bool(reason)
        return self._has_choices


def read_usage(usage: object) -> Tokens | None:
    details = mapping(usage).get("prompt_tokens_details")
    cached = (
        count(details, "cached_tokens")
        or count(usage, "prompt_cache_hit_tokens")
        or count(usage, "cached_tokens")
    )
    written = (
        count(details, "cache_write_tokens")
        or count(details, "cache_creation_input_tokens")
        or count(usage, "cache_creation_input_tokens")
    )
    prompt, output = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    return openai_tokens(prompt, cached, written, output, count(usage, "total_tokens"))


PROTOCOL = ModelProtocol("openai-chat", "/chat/completions", ChatProgress, error_body, error_event)
