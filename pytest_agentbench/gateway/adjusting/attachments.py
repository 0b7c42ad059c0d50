"""Pictures, documents and sounds in a request, and the lines of text that can stand for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from pytest_agentbench.models.protocols.json_values import Json, mapping

_KINDS: dict[object, str] = {
    "image": "picture",
    "image_url": "picture",
    "input_image": "picture",
    "document": "document",
    "file": "document",
    "input_file": "document",
    "input_audio": "sound",
}
_SOURCES = ("url", "image_url", "file_url", "data", "file_data", "file_id")


@dataclass(frozen=True)
class Attachment:
    """A file in a request. ``source`` is its address or its encoded content."""

    kind: str
    source: str

    @property
    def is_remote(self) -> bool:
        return self.source[:6].lower().startswith(("http:", "https:"))


def attachments_in(body: Json) -> set[Attachment]:
    found: set[Attachment] = set()

    def note(attachment: Attachment) -> bool:
        found.add(attachment)
        return False

    replaced(body, note, "")
    return found


def replaced(body: Json, chosen: Callable[[Attachment], bool], why: str) -> Json:
    """The request, with a line of text in place of each chosen attachment."""

    def part_of(part: object) -> object:
        if (found := _attachment(part)) and chosen(found):
            is_input = mapping(part)["type"].startswith("input_") and "input" in body
            text = f"[A {found.kind} was left out here: {why}.]"
            return {"type": "input_text" if is_input else "text", "text": text}
        return within(part)

    def within(holder: object) -> object:
        if not isinstance(holder, dict):
            return holder
        for name in ("messages", "input", "content", "output"):
            if isinstance(old := holder.get(name), list):
                new = [part_of(part) for part in old]
                if new != old:
                    holder = holder | {name: _joined(new) if name == "content" else new}
        return holder

    return mapping(within(body))


def _attachment(part: object) -> Attachment | None:
    if not isinstance(part, dict) or not isinstance(name := part.get("type"), str):
        return None
    if name not in _KINDS:
        return None
    inner = mapping(part.get("source") or part.get(name)) or part
    if inner.get("type") in ("text", "content"):
        return None
    source = next((inner[key] for key in _SOURCES if inner.get(key)), "")
    return Attachment(_KINDS[name], str(source))


def _joined(parts: list[object]) -> object:
    """Join parts that are all text, since some text-only endpoints take no list."""
    blocks = [mapping(part) for part in parts]
    if all(block.keys() == {"type", "text"} and block["type"] == "text" for block in blocks):
        return "\n\n".join(str(block["text"]) for block in blocks)
    return parts
