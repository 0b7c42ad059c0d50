"""The two questions for a model. Both get screened text, and only what the user wrote."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_agentbench.authoring.asking import ask
from pytest_agentbench.core.schema import record_of
from pytest_agentbench.models.spec import Model

_CHOOSE = """\
You are given the numbered messages that a user sent to an AI agent in one conversation. Choose
the request that would make the best test of an agent working alone: substantial, with a result
that can be checked. Answer with the number of the message that opens it (first), and of the last
consecutive message that only adds to it or corrects it (last)."""
_WORD = """\
You are given the consecutive messages in which a user asked an AI agent for one piece of work.
Merge them into one instruction, in the user's language and voice, for an agent that cannot ask
back. Keep every requirement, name, path, number and placeholder as written. Where a later message
corrects an earlier one, keep only the correction. Leave out remarks on the agent's attempts. Add
no requirement, hint, method or answer."""


def propose_span(model: Model, requests: Sequence[str]) -> tuple[int, int]:
    def check(answer: Mapping[str, Any]) -> None:
        if not 1 <= answer["first"] <= answer["last"] <= len(requests):
            raise ValueError(f"1 <= first <= last <= {len(requests)} must hold.")

    schema = record_of(first={"type": "integer"}, last={"type": "integer"})
    answer = ask(model, _CHOOSE, _numbered(requests), schema, check)
    return int(answer["first"]), int(answer["last"])


def word_instruction(model: Model, turns: Sequence[str]) -> str:
    def check(answer: Mapping[str, Any]) -> None:
        if not answer["instruction"].strip():
            raise ValueError("The instruction is empty.")

    answer = ask(model, _WORD, _numbered(turns), record_of(instruction={"type": "string"}), check)
    return str(answer["instruction"])


def _numbered(texts: Sequence[str]) -> dict[str, str]:
    return {f"message_{number}": text for number, text in enumerate(texts, 1)}
