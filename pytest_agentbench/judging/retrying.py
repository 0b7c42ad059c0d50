"""Sending a model's answer back until it can be used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.judging.answer import MalformedAnswer
from pytest_agentbench.judging.fencing import encodable
from pytest_agentbench.models.client import JsonClient, JsonReply
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.sdks import MediaFile, SdkMessage
from pytest_agentbench.models.spec import Model

T = TypeVar("T")

_ATTEMPTS = 3
_LONGEST_PROBLEM = 2000


def ask_until_usable(
    client: JsonClient,
    model: Model,
    system: str,
    user: str | Sequence[str | MediaFile],
    schema: Mapping[str, Any],
    read: Callable[[str], T],
    *,
    longest_echo: int | None = None,
    meter: Meter | None = None,
) -> tuple[JsonReply, T]:
    """``read`` raises Malformed to send an answer back. Raises ModelError."""
    messages = [SdkMessage(role="user", content=user)]
    for _ in range(_ATTEMPTS):
        reply = client.ask(system, messages, schema, meter)
        try:
            return reply, read(reply.text)
        except MalformedAnswer as error:
            problem = encodable(str(error))[:_LONGEST_PROBLEM]
        echo = encodable(reply.text[:longest_echo]).strip() or "(nothing)"
        correction = f"That answer is not usable: {problem}. Give the whole JSON object again."
        messages += [
            SdkMessage(role="assistant", content=echo),
            SdkMessage(role="user", content=correction),
        ]
    raise ModelError(
        f"model {model.label} gave no usable answer in {_ATTEMPTS} attempts. "
        f"The last one failed because {problem}: {one_line(echo, model.api_key, 120)}"
    )
