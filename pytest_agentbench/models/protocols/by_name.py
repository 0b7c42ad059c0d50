"""The three protocols, by name."""

from pytest_agentbench.models.protocols import chat, messages, responses

PROTOCOLS = {
    protocol.name: protocol for protocol in (chat.PROTOCOL, responses.PROTOCOL, messages.PROTOCOL)
}
