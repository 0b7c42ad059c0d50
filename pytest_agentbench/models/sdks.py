"""One plain question to a model, through its protocol's own SDK."""

from __future__ import annotations

import base64
import contextlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from pytest_agentbench.models.estimates import estimate_usage
from pytest_agentbench.models.failures import CallFailed, status_failure
from pytest_agentbench.models.meter import Usage
from pytest_agentbench.models.protocols.by_name import CODECS, PROTOCOLS
from pytest_agentbench.models.protocols.conversation import Text
from pytest_agentbench.models.proxy_and_tls import proxy_for, tls_context
from pytest_agentbench.models.spec import (
    ANTHROPIC,
    OPENAI_CHAT,
    OPENAI_RESPONSES,
    Model,
    is_at_provider,
    key_header,
)

# Given no key at all, an SDK would send this endpoint whichever it finds in the environment.
_NO_KEY = "none"
_ANTHROPIC_MAX_TOKENS = 16000
_PLAIN_HEADER = re.compile(
    "host|connection|user-agent|accept(-encoding)?|content-(type|length)|anthropic-version"
    "|x-stainless-.*"
)


@dataclass(frozen=True)
class MediaFile:
    """A picture, or on Chat Completions also a sound, which must be MP3."""

    media_type: str
    data: bytes = field(repr=False)

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.encoded}"


class EndOfPrefix(str):
    """Text that ends what later requests will repeat. Anthropic caches only where it is told."""


class SdkMessage(TypedDict):
    role: Literal["user", "assistant"]
    content: str | Sequence[str | MediaFile]


class Sdk:
    """A provider's SDK. The caller retries and sets time limits, as the gateway does."""

    text_type = "text"

    def __init__(self, model: Model, patience: float, package: Any, client_class: Any) -> None:
        self.model = model
        self.patience = patience
        self.connection_errors: tuple[type[Exception], ...] = (package.APIConnectionError, OSError)
        self._status_error = package.APIStatusError
        self._client = client_class(
            api_key=model.api_key or _NO_KEY,
            base_url=model.base_url,
            max_retries=0,
            timeout=package.Timeout(None, connect=patience / 4),
            http_client=package.DefaultAsyncHttpxClient(
                proxy=proxy_for(model.base_url),
                verify=tls_context(),
                trust_env=False,
                follow_redirects=False,
                event_hooks={"request": [] if is_at_provider(model) else [self._keep_own_headers]},
            ),
        )

    async def _keep_own_headers(self, request: Any) -> None:
        """The SDKs add headers from the environment, which may hold another host's secrets."""
        for name in [name for name in request.headers if not _PLAIN_HEADER.fullmatch(name)]:
            del request.headers[name]
        request.headers.update(key_header(self.model.protocol, self.model.api_key or _NO_KEY))

    def formats(self, schema: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The arguments that ask for JSON, from the strictest to none."""
        raise NotImplementedError

    async def _create(self, system: str, messages: Sequence[SdkMessage], **options: Any) -> Any:
        raise NotImplementedError

    def _media(self, media: MediaFile) -> dict[str, Any]:
        raise NotImplementedError

    def _spelled(self, messages: Sequence[SdkMessage]) -> list[dict[str, Any]]:
        return [{**message, "content": self._content(message["content"])} for message in messages]

    def _content(self, parts: Sequence[str | MediaFile]) -> str | list[dict[str, Any]]:
        if isinstance(parts, str):
            return parts
        if all(isinstance(part, str) for part in parts):
            # Some text-only endpoints take no list of parts.
            return "".join(map(str, parts))
        return [
            {"type": self.text_type, "text": part} if isinstance(part, str) else self._media(part)
            for part in parts
        ]

    async def ask(
        self, system: str, messages: Sequence[SdkMessage], **options: Any
    ) -> tuple[str, Usage]:
        try:
            answer = await self._create(system, messages, **options)
        except self._status_error as error:
            reply = error.response
            raise status_failure(self.model, reply.status_code, reply.text, reply.headers) from None
        body = answer.http_response.text
        whole = PROTOCOLS[self.model.protocol].reply(self.model)
        whole.read_whole(body)
        parser = CODECS[self.model.protocol].reply_parser({})
        parser.whole(whole.chunk)
        text = "".join(p.text for p in parser.parts if isinstance(p, Text) and not p.is_refusal)
        if whole.usage:
            return text, Usage(whole.usage)
        return text, estimate_usage({"system": system, "messages": self._spelled(messages)}, text)

    async def ping(self) -> None:
        with contextlib.suppress(self._status_error):
            await self._client.models.with_raw_response.list()

    async def close(self) -> None:
        await self._client.close()


class _OpenAi(Sdk):
    def __init__(self, model: Model, patience: float) -> None:
        import openai

        super().__init__(model, patience, openai, openai.AsyncOpenAI)
        self._resource = self._client.chat.completions.with_raw_response

    def formats(self, schema: Mapping[str, Any]) -> list[dict[str, Any]]:
        strict = {"name": "answer", "strict": True, "schema": schema}
        return [
            {"response_format": {"type": "json_schema", "json_schema": strict}},
            {"response_format": {"type": "json_object"}},
            {},
        ]

    async def _create(self, system: str, messages: Sequence[SdkMessage], **options: Any) -> Any:
        opening = [{"role": "system", "content": system}] if system else []
        return await self._resource.create(
            model=self.model.name, messages=[*opening, *self._spelled(messages)], **options
        )

    def _media(self, media: MediaFile) -> dict[str, Any]:
        if media.media_type.startswith("audio/"):
            return {"type": "input_audio", "input_audio": {"data": media.encoded, "format": "mp3"}}
        return {"type": "image_url", "image_url": {"url": media.url}}


class _Responses(Sdk):
    text_type = "input_text"

    def __init__(self, model: Model, patience: float) -> None:
        import openai

        super().__init__(model, patience, openai, openai.AsyncOpenAI)
        self._resource = self._client.responses.with_raw_response

    def formats(self, schema: Mapping[str, Any]) -> list[dict[str, Any]]:
        strict = {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}
        return [{"text": {"format": strict}}, {"text": {"format": {"type": "json_object"}}}, {}]

    async def _create(self, system: str, messages: Sequence[SdkMessage], **options: Any) -> Any:
        # Not "instructions": JSON mode wants the word JSON in the input.
        opening = [{"role": "system", "content": system}] if system else []
        items = [{"type": "message", **one} for one in (*opening, *self._spelled(messages))]
        return await self._resource.create(
            model=self.model.name, input=items, store=False, **options
        )

    def _media(self, media: MediaFile) -> dict[str, Any]:
        if media.media_type.startswith("audio/"):
            raise CallFailed("request", "the Responses API does not support audio")
        return {"type": "input_image", "image_url": media.url, "detail": "auto"}


class _Anthropic(Sdk):
    def __init__(self, model: Model, patience: float) -> None:
        import anthropic

        super().__init__(model, patience, anthropic, anthropic.AsyncAnthropic)
        self._resource = self._client.messages.with_raw_response

    def formats(self, schema: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"output_config": {"format": {"type": "json_schema", "schema": schema}}}, {}]

    async def _create(self, system: str, messages: Sequence[SdkMessage], **options: Any) -> Any:
        return await self._resource.create(
            model=self.model.name,
            max_tokens=min(
                _ANTHROPIC_MAX_TOKENS, self.model.traits.max_output_tokens or sys.maxsize
            ),
            system=system,
            messages=self._spelled(messages),
            **options,
        )

    def _content(self, parts: Sequence[str | MediaFile]) -> str | list[dict[str, Any]]:
        if isinstance(parts, str) or not any(isinstance(one, EndOfPrefix) for one in parts):
            return super()._content(parts)
        blocks = [
            {"type": "text", "text": one} if isinstance(one, str) else self._media(one)
            for one in parts
        ]
        return [
            {**block, "cache_control": {"type": "ephemeral"}}
            if isinstance(one, EndOfPrefix)
            else block
            for one, block in zip(parts, blocks, strict=True)
        ]

    def _media(self, media: MediaFile) -> dict[str, Any]:
        source = {"type": "base64", "media_type": media.media_type, "data": media.encoded}
        return {"type": "image", "source": source}


def connect(model: Model, patience: float) -> Sdk:
    sdks: dict[str, Callable[[Model, float], Sdk]] = {
        OPENAI_CHAT: _OpenAi,
        OPENAI_RESPONSES: _Responses,
        ANTHROPIC: _Anthropic,
    }
    return sdks[model.protocol](model, patience)
