"""The HTTP server of a replay."""

from __future__ import annotations

from collections.abc import Callable

from aiohttp import web

from pytest_agentbench.models.api_server import ApiServer, error_response, text_response
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.models.protocols.protocol import ModelProtocol
from pytest_agentbench.recordings.matching import Diverged
from pytest_agentbench.recordings.recording import RecordedCall

# Agents search error text for words like "timeout" and "429", so this quotes nothing.
_DIVERGED = "The replay diverged: the recording has no reply for this request."


class ReplayServer(ApiServer):
    def __init__(self, model: str, token: str, find: Callable[[str, Json], RecordedCall]) -> None:
        super().__init__([model], token)
        self._find = find

    async def answer(
        self, request: web.BaseRequest, protocol: ModelProtocol, body: Json
    ) -> web.Response:
        try:
            call = self._find(protocol.name, body)
        except Diverged:
            response = error_response(protocol, 400, _DIVERGED)
            response.headers["x-should-retry"] = "false"
            return response
        return text_response(call.status, call.reply, call.streamed)
