"""The protocols by name, and the parsers and writers of the three that hold conversations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from pytest_agentbench.models.protocols import (
    chat,
    chat_reply,
    chat_request,
    embeddings,
    messages,
    messages_reply,
    messages_request,
    responses,
    responses_reply,
    responses_request,
)
from pytest_agentbench.models.protocols.conversation import Conversation
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.models.protocols.replies import ReplyParser, ReplyWriter
from pytest_agentbench.models.protocols.requests import RequestParser


@dataclass(frozen=True)
class Codec:
    """The parsers and writers of one protocol."""

    parse_request: Callable[[Json], RequestParser]
    write_request: Callable[[Conversation], Json]
    reply_parser: Callable[[Json], ReplyParser]
    reply_writer: Callable[[Conversation, Json, str], ReplyWriter]


PROTOCOLS = {
    module.PROTOCOL.name: module.PROTOCOL for module in (chat, responses, messages, embeddings)
}
CODECS = {
    chat.PROTOCOL.name: Codec(
        chat_request.ChatRequestParser,
        chat_request.write_request,
        chat_reply.ChatReplyParser,
        chat_reply.ChatReplyWriter,
    ),
    responses.PROTOCOL.name: Codec(
        responses_request.ResponsesRequestParser,
        responses_request.write_request,
        responses_reply.ResponsesReplyParser,
        responses_reply.ResponsesReplyWriter,
    ),
    messages.PROTOCOL.name: Codec(
        messages_request.MessagesRequestParser,
        messages_request.write_request,
        messages_reply.MessagesReplyParser,
        messages_reply.MessagesReplyWriter,
    ),
}
