"""Asking a model for JSON from the host, with the same patience as the gateway."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.core import loop
from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.models.attempt import Attempt
from pytest_agentbench.models.breaker import Breaker
from pytest_agentbench.models.failures import CallFailed, Retries, explain, resolve_patience
from pytest_agentbench.models.redaction import redact_reply
from pytest_agentbench.models.sdks import Media, Message, Sdk, connect
from pytest_agentbench.models.spec import Model

_ABOUT_FORMAT = re.compile(
    r"response.format|output.config|(output|text).format|json.(schema|object|mode)"
    r"|structured.output",
    re.IGNORECASE,
)
_ABOUT_LENGTH = re.compile(
    r"HTTP 413|context.(length|size|window)|too (long|large|many tokens)"
    r"|token count|input length|max(imum)? (prompt )?length|token limit"
    r"|too many images|(at most|more than|up to|maximum of) [1-9]\d* image|number of images",
    re.IGNORECASE,
)
_ABOUT_MEDIA = re.compile(r"image|audio|\bvision|modal", re.IGNORECASE)
_NOT_TAKEN = re.compile(
    r"(not|n't|only|no endpoints.*) support|unsupported|not (a |an |allowed|enabled)"
    r"|unknown variant|expected to be|at most 0",
    re.IGNORECASE,
)
_CLOSED = "the run ended before the model had answered"


class TooLong(ModelError):
    """The question does not fit the model."""


class MediaRefused(ModelError):
    """A question with pictures or sound was rejected. ``certain``: it was for their kind."""

    def __init__(self, message: str, certain: bool = False) -> None:
        super().__init__(message)
        self.certain = certain


@dataclass(frozen=True)
class JsonReply:
    """``constrained`` says whether the endpoint took the schema. The text is not validated."""

    text: str
    constrained: bool


class JsonClient:
    """Thread-safe. The SDK is imported on the first question."""

    def __init__(self, model: Model, patience: float | None = None) -> None:
        self._model = model
        self._patience = resolve_patience(patience)
        self._breaker = Breaker(self._patience)
        self._first_format = 0
        self._lock = threading.Lock()
        self._sdk: Sdk | None = None
        self._pending: set[Future[JsonReply]] = set()
        self._closed = False

    def ask(self, system: str, messages: Sequence[Message], schema: Mapping[str, Any]) -> JsonReply:
        """Raises ModelError."""
        with self._lock:
            if self._closed:
                raise ModelError(_CLOSED)
            self._sdk = self._sdk or connect(self._model, self._patience)
            future = loop.submit(self._ask(self._sdk, system, messages, schema))
            self._pending.add(future)
        try:
            return future.result()
        except CancelledError:
            raise ModelError(_CLOSED) from None
        except CallFailed as failure:
            raise self._error(failure, _has_media(messages)) from None
        finally:
            future.cancel()
            with self._lock:
                self._pending.discard(future)

    def close(self) -> None:
        """Questions in flight end at once, with a ModelError."""
        with self._lock:
            self._closed = True
            sdk, self._sdk = self._sdk, None
            for future in self._pending:
                future.cancel()
        if sdk is not None:
            loop.call(sdk.close())

    def _error(self, failure: CallFailed, has_media: bool) -> ModelError:
        message = explain(self._model, failure)
        if failure.kind != "request":
            return ModelError(message)
        if _ABOUT_LENGTH.search(str(failure)):
            return TooLong(message)
        return MediaRefused(message, _refuses_media(failure)) if has_media else ModelError(message)

    async def _ask(
        self, sdk: Sdk, system: str, messages: Sequence[Message], schema: Mapping[str, Any]
    ) -> JsonReply:
        may_retry = self._breaker.admit()
        retries = Retries(self._patience)
        formats = sdk.formats(schema)
        choice = self._first_format
        format_was_blamed = False
        while True:
            attempt = Attempt(sdk)
            try:
                text = await attempt.wait_for(sdk.ask(system, messages, **formats[choice]))
                break
            except CallFailed as failure:
                if _has_media(messages) and _refuses_media(failure):
                    # Some endpoints say so with a 404 or a 500, which is then no outage.
                    raise CallFailed("request", str(failure)) from None
                if choice + 1 < len(formats) and _may_be_the_format(failure):
                    choice += 1
                    format_was_blamed |= bool(_ABOUT_FORMAT.search(str(failure)))
                else:
                    await self._pause(failure, retries if may_retry else None, attempt)
        self._breaker.answered()
        if format_was_blamed:
            self._first_format = choice
        return JsonReply(redact_reply(text, self._model.api_key), constrained=choice == 0)

    async def _pause(self, failure: CallFailed, retries: Retries | None, attempt: Attempt) -> None:
        """Raises when the call is not to be made again."""
        try:
            if retries is None:
                raise failure
            await asyncio.sleep(retries.pause_after(failure, attempt.started))
        except CallFailed as final:
            if final.kind != "request":
                self._breaker.failed(final)
            raise


def _has_media(messages: Sequence[Message]) -> bool:
    contents = [one["content"] for one in messages if not isinstance(one["content"], str)]
    return any(isinstance(part, Media) for content in contents for part in content)


def _refuses_media(failure: CallFailed) -> bool:
    said = str(failure)
    if failure.kind == "key" or _ABOUT_FORMAT.search(said):
        return False
    return bool(_ABOUT_MEDIA.search(said) and _NOT_TAKEN.search(said))


def _may_be_the_format(failure: CallFailed) -> bool:
    if _ABOUT_FORMAT.search(str(failure)):
        return True
    return failure.kind == "request" and not _ABOUT_LENGTH.search(str(failure))
