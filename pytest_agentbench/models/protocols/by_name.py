"""The three protocols, by name."""

from pytest_agentbench.models.protocols import chat, messages, responses

WIRES = {wire.name: wire for wire in (chat.WIRE, responses.WIRE, messages.WIRE)}
