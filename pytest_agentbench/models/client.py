"""Asking a model for JSON, for the judge, authoring and diagnosis."""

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
from pytest_agentbench.models.circuit_breaker import CircuitBreaker
from pytest_agentbench.models.endpoint_state import SharedState
from pytest_agentbench.models.failures import CallFailed, explain, resolve_patience
from pytest_agentbench.models.meter import Budget, Meter
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.redaction import redact_reply
from pytest_agentbench.models.request_settings import merged, with_stated_effort
from pytest_agentbench.models.retries import Retries
from pytest_agentbench.models.sdks import MediaFile, Sdk, SdkMessage, connect
from pytest_agentbench.models.spec import Model
from pytest_agentbench.models.watchdog import AttemptWatchdog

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
    """A thread-safe client that retries as the gateway does, and imports its SDK on first use.

    Once its own calls have cost more than ``most_cost``, it makes no more.
    """

    def __init__(
        self, model: Model, patience: float | None = None, most_cost: float | None = None
    ) -> None:
        self._model = model
        self._patience = resolve_patience(patience)
        self._total = Meter(price_of(model) if most_cost else None, Budget(cost=most_cost))
        self._effort = with_stated_effort({}, model)
        self._breaker = CircuitBreaker(self._patience)
        self._first_format = 0
        self._lock = threading.Lock()
        self._sdk: Sdk | None = None
        self._pending: set[Future[JsonReply]] = set()
        self._closed = False

    def ask(
        self,
        system: str,
        messages: Sequence[SdkMessage],
        schema: Mapping[str, Any],
        meter: Meter | None = None,
    ) -> JsonReply:
        """Each answered call is charged to ``meter``. Raises ModelError."""
        if limit := self._total.overdrawn:
            raise ModelError(
                f"model {self._model.label} alone has cost more than the run's limit of {limit}"
            )
        if self._model.traits.images is False and _has_media(messages, "image/"):
            raise MediaRefused(f"model {self._model.label} takes no pictures", certain=True)
        with self._lock:
            if self._closed:
                raise ModelError(_CLOSED)
            self._sdk = self._sdk or connect(self._model, self._patience)
            future = loop.submit(self._ask(self._sdk, system, messages, schema, meter or Meter()))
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
        self,
        sdk: Sdk,
        system: str,
        messages: Sequence[SdkMessage],
        schema: Mapping[str, Any],
        meter: Meter,
    ) -> JsonReply:
        may_retry = self._breaker.admit()
        retries = Retries(self._patience, SharedState(self._model))
        formats = sdk.formats(schema)
        choice = self._first_format
        format_was_blamed = False
        while True:
            for pause in retries.pauses():
                await asyncio.sleep(pause)
            attempt, has_more = AttemptWatchdog(sdk), choice + 1 < len(formats)
            effort = self._effort
            options = merged(merged(formats[choice], effort), self._model.extra_body)
            try:
                text, usage = await attempt.wait_for(sdk.ask(system, messages, extra_body=options))
            except CallFailed as failure:
                if _has_media(messages) and _refuses_media(failure):
                    # Some endpoints say so with a 404 or a 500, which is then no outage.
                    raise CallFailed("request", str(failure)) from None
                if effort and _refuses_effort(failure):
                    self._effort = {}
                elif has_more and _may_be_the_format(failure):
                    choice += 1
                    format_was_blamed |= bool(_ABOUT_FORMAT.search(str(failure)))
                else:
                    self._handle_failure(failure, retries if may_retry else None, attempt)
                continue
            retries.answered()
            meter.charge(usage)
            self._total.charge(usage)
            # Some endpoints take a schema, and then have nothing to say under it.
            is_empty = not text.rpartition("</think>")[2].strip()
            if not (is_empty and has_more):
                break
            choice, format_was_blamed = choice + 1, True
        self._breaker.answered()
        if format_was_blamed and not is_empty:
            self._first_format = choice
        return JsonReply(redact_reply(text, self._model.api_key), constrained=choice == 0)

    def _handle_failure(
        self, failure: CallFailed, retries: Retries | None, attempt: AttemptWatchdog
    ) -> None:
        """Raises when the call is not to be made again."""
        try:
            if retries is None:
                raise failure
            retries.failed(failure, attempt.started)
        except CallFailed as final:
            if final.kind != "request":
                self._breaker.failed(final)
            raise


def _has_media(messages: Sequence[SdkMessage], kind: str = "") -> bool:
    contents = [one["content"] for one in messages if not isinstance(one["content"], str)]
    parts = (part for content in contents for part in content)
    return any(isinstance(part, MediaFile) and part.media_type.startswith(kind) for part in parts)


def _refuses_media(failure: CallFailed) -> bool:
    return failure.is_about_media and not _ABOUT_FORMAT.search(str(failure))


def _refuses_effort(failure: CallFailed) -> bool:
    said = f"{failure} {failure.param}"
    return failure.kind == "request" and ("effort" in said or "reasoning" in said)


def _may_be_the_format(failure: CallFailed) -> bool:
    if _ABOUT_FORMAT.search(str(failure)):
        return True
    return failure.kind == "request" and not _ABOUT_LENGTH.search(str(failure))
