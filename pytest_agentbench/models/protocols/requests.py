"""What the parsers of the three protocols' requests have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MalformedRequest,
    Part,
    Text,
    Turn,
    Untranslatable,
    placeholder_for,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    mapping,
    mappings,
    string,
)


class RequestParser(ABC):
    """Reads a request's messages into ``turns``, apart and in order. No JSON makes it fail.

    Recordings use the turns as they are. Translation asks for the ``conversation``, and only then
    is a request refused.
    """

    def __init__(self, body: Json) -> None:
        self.turns: list[Turn] = []
        self._body = body
        self._problem: Untranslatable | None = None
        try:
            self._read_turns()
        except RecursionError:
            self._note_malformed("it is nested too deeply")

    def conversation(self) -> Conversation:
        """The settings, the tools and the merged turns. Raises Untranslatable."""
        result = self._read_settings()
        if self._problem:
            raise self._problem
        for turn in self.turns:
            result.add(turn.role, turn.parts)
        return result

    @abstractmethod
    def _read_turns(self) -> None: ...

    @abstractmethod
    def _read_settings(self) -> Conversation:
        """All but the messages. Only translation needs this, so it may raise."""

    @abstractmethod
    def _read_block(self, kind: str, block: Json) -> Part | None:
        """One block of a message's content, or None if its kind is unknown."""

    def _read_content(self, content: object) -> list[Part]:
        if isinstance(content, str):  # Every protocol lets a string stand for one block of text.
            return [Text(content)]
        if content and not isinstance(content, list):
            self._note_malformed("content is neither text nor a list")
            content = [content]
        parts: list[Part] = []
        for block in content if isinstance(content, list) else ():
            kind = self._string(mapping(block), "type")
            if (part := self._read_block(kind, mapping(block))) is None:
                by_id = " by id" * ("file_id" in mapping(block))
                self._note_untranslatable(f"content of type {kind!r}{by_id}")
            parts.append(part or placeholder_for(block))
        return parts

    def _add_message(self, message: Json) -> None:
        content = self._read_content(self._required(message, "content"))
        self.turns.append(Turn(self._string(message, "role"), content))

    def _add_system_prompt(self, name: str) -> None:
        if self._body.get(name):
            self.turns.append(Turn("system", self._read_content(self._body[name])))

    def _note_untranslatable(self, what: str) -> None:
        self._problem = self._problem or Untranslatable(what)

    def _note_malformed(self, why: str) -> None:
        self._problem = self._problem or MalformedRequest(f"a malformed request ({why})")

    def _required(self, holder: Json, name: str) -> object:
        if name not in holder:
            self._note_malformed(f"{name!r} is missing")
        return holder.get(name)

    def _string(self, holder: Json, name: str) -> str:
        if not isinstance(value := self._required(holder, name), str):
            self._note_malformed(f"{name!r} is not a string")
        return string(value)

    def _objects(self, holder: Json, name: str) -> list[Json]:
        value = self._required(holder, name)
        objects = [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []
        if objects != value:
            self._note_malformed(f"{name!r} is not a list of objects")
        return objects


def tools_of(body: Json) -> list[Json]:
    """The tools that a request offers, with those that Responses lets an item of its input add."""
    items = mappings(body.get("input"))
    holders = [body, *(item for item in items if item.get("type") == "additional_tools")]
    return [tool for holder in holders for tool in mappings(holder.get("tools"))]


def offers_tools(body: Json) -> bool:
    return bool(body.get("tools") or tools_of(body))
