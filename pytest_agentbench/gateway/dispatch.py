"""The server in front of a trial's gateways, which hands each call to the model that it names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from aiohttp import web

from pytest_agentbench.gateway.gateway import Gateway
from pytest_agentbench.models.api_server import ApiServer, error_response, text_response
from pytest_agentbench.models.protocols.json_values import Json, string
from pytest_agentbench.models.protocols.protocol import ModelProtocol
from pytest_agentbench.recordings.matching import Diverged
from pytest_agentbench.recordings.replay import Replayer


class Dispatcher(ApiServer):
    """``choose`` gets a model's name and a protocol's. A ``replayer`` answers while it can."""

    def __init__(
        self,
        names: Sequence[str],
        token: str,
        choose: Callable[[str, str], Gateway],
        replayer: Replayer | None,
    ) -> None:
        super().__init__(names, token)
        self._choose = choose
        self._replayer = replayer

    async def answer(
        self, request: web.BaseRequest, protocol: ModelProtocol, body: Json
    ) -> web.StreamResponse:
        if self._replayer and not self._replayer.meter.overdrawn:
            with suppress(Diverged):
                call = self._replayer.answer(protocol.name, body)
                return text_response(call.status, call.reply, call.streamed)
        if server := self._choose(string(body.get("model")), protocol.name).server:
            return await server.answer(request, protocol, body)
        return error_response(protocol, 502, "The trial is over.")

    async def count_tokens(self, request: web.BaseRequest, body: Json) -> int:
        if server := self._choose(string(body.get("model")), "").server:
            return await server.count_tokens(request, body)
        return await super().count_tokens(request, body)

    def refuse_token(self, protocol: ModelProtocol) -> web.Response:
        server = self._choose("", "").server
        return server.refuse_token(protocol) if server else super().refuse_token(protocol)
