"""Storing each part of a conversation once. docs/reference/run-directory.md has the format."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from pytest_agentbench.recordings.common_text import common_ends

Edits = list[int | list[int]]
Fields = dict[str, int | list[int]]

_LONG = 256
# A Responses stream repeats these parts of the request several times.
_ECHO = re.compile(r'"(?:instructions|tools)":\s*(?=["\[])')
# Made once: every message of every request goes through it, while the gateway waits for the GIL.
_dump = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def unmarked(item: Any) -> Any:
    """Drop cache marks, which move on every call, and the one-block list that carries one."""
    if not isinstance(item, dict):
        return item
    item = {key: value for key, value in item.items() if key != "cache_control"}
    if isinstance(item.get("content"), list):
        blocks = item["content"] = [unmarked(block) for block in item["content"]]
        match blocks:
            case [{"type": "text", "text": str(text), **rest}] if not rest:
                item["content"] = text
    return item


def _edits(pieces: list[int], base: list[int]) -> Edits:
    places: dict[int, int] = {}
    for place, piece in enumerate(base):
        places.setdefault(piece, place)
    edits: Edits = []
    cursor = 0
    for piece in pieces:
        if base[cursor : cursor + 1] != [piece]:
            if piece not in places:
                edits.append(piece)
                cursor += 1
                continue
            cursor = places[piece]
        if edits and isinstance(run := edits[-1], list) and sum(run) == cursor:
            run[1] += 1
        else:
            edits.append([cursor, 1])
        cursor += 1
    return edits


def _listed(field: int | list[int] | None) -> list[int]:
    return [] if field is None else field if isinstance(field, list) else [field]


class Packer:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._numbers: dict[str, int] = {}
        self._texts: list[str] = []
        self._requests: list[Fields] = []
        self._last_use: dict[int, int] = {}
        self._fresh: list[tuple[int, Any]] = []
        self._latest: dict[int, tuple[Any, int]] = {}

    def pack(self, request: Mapping[str, Any], reply: str) -> dict[str, Any]:
        # A replay's requests share their items, which then need not be written out to be known.
        previous, self._latest = self._latest, {}

        def number_of(item: Any) -> int:
            known = previous.get(id(item)) or (item, self._number(unmarked(item)))
            self._latest[id(item)] = known
            return known[1]

        fields: Fields = {
            self._redact(name): [number_of(item) for item in value]
            if isinstance(value, list)
            else self._number(value)
            for name, value in request.items()
        }
        parts = self._cut(self._redact(reply))
        used = [piece for field in fields.values() for piece in _listed(field)]
        history = _listed(fields.get("messages", fields.get("input")))
        base = self._closest(history)
        if base is None:
            base = self._closest(used)
        before = {} if base is None else self._requests[base]
        self._last_use.update(dict.fromkeys(used, len(self._requests)))
        self._requests.append(fields)
        replaced = {
            new: old
            for name, field in fields.items()
            for new, old in zip(_listed(field), _listed(before.get(name)), strict=False)
        }
        fresh, self._fresh = self._fresh, []
        return {
            "pieces": [self._spell(number, value, replaced.get(number)) for number, value in fresh],
            "base": base,
            "request": {
                name: _edits(field, _listed(before.get(name))) if isinstance(field, list) else field
                for name, field in fields.items()
            },
            "reply": parts,
        }

    def _closest(self, pieces: list[int]) -> int | None:
        votes = Counter(self._last_use[piece] for piece in pieces if piece in self._last_use)
        return max(votes, key=lambda call: (votes[call], call), default=None)

    def _number(self, value: Any) -> int:
        text = _dump(value)
        if text not in self._numbers:
            clean = self._clean(value)
            self._numbers[text] = len(self._texts)
            self._fresh.append((len(self._texts), clean))
            self._texts.append(text if clean == value else _dump(clean))
        return self._numbers[text]

    def _clean(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._redact(key): self._clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        return self._redact(value) if isinstance(value, str) else value

    def _spell(self, number: int, value: Any, like: int | None) -> dict[str, Any]:
        """A prompt with a clock in it, or one that holds the history, is stored as a change."""
        if like is not None and len(new := self._texts[number]) > _LONG:
            old = self._texts[like]
            head, tail = common_ends(old, new)
            if head + tail > _LONG:
                text = new[head : len(new) - tail]
                return {"like": like, "head": head, "text": text, "tail": tail}
        return {"value": value}

    def _cut(self, reply: str) -> list[str | int]:
        parts: list[str | int] = []
        done = 0
        for found in _ECHO.finditer(reply):
            if (start := found.end()) < done:
                continue
            try:
                _, end = json.JSONDecoder().raw_decode(reply, start)
            except ValueError:
                continue
            if end - start > _LONG:
                parts += [reply[done:start], self._number(reply[start:end])]
                done = end
        return [*parts, reply[done:]]


class Unpacker:
    """Requests share their parts, so treat them as read-only."""

    def __init__(self) -> None:
        # Dictionaries, so that a negative number in a damaged file is an error.
        self._pieces: dict[int, Any] = {}
        self._requests: dict[int, dict[str, Any]] = {}

    def unpack(self, line: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
        for piece in line["pieces"]:
            self._pieces[len(self._pieces)] = self._value(piece)
        base = {} if line["base"] is None else self._requests[line["base"]]
        request = self._requests[len(self._requests)] = {
            name: self._list(field, base.get(name))
            if isinstance(field, list)
            else self._pieces[field]
            for name, field in line["request"].items()
        }
        parts = (part if isinstance(part, str) else self._pieces[part] for part in line["reply"])
        return request, "".join(parts)

    def _value(self, piece: Mapping[str, Any]) -> Any:
        if "value" in piece:
            return piece["value"]
        old = _dump(self._pieces[piece["like"]])
        return json.loads(old[: piece["head"]] + piece["text"] + old[len(old) - piece["tail"] :])

    def _list(self, edits: Edits, base: Any) -> list[Any]:
        base = base if isinstance(base, list) else [base]
        items = []
        for edit in edits:
            if isinstance(edit, int):
                items.append(self._pieces[edit])
            elif 0 <= edit[0] < sum(edit) <= len(base):
                items += base[edit[0] : sum(edit)]
            else:
                raise ValueError("a request copies more than its base holds")
        return items
