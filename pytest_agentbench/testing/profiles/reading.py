"""Looking into a request whose fields may have any type."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_agentbench.testing.wire import Json


def at(value: object, *keys: str) -> Any:
    """The value under nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def objects(value: object, key: str) -> list[tuple[int, Json]]:
    """The objects in the list under a key, each with its index."""
    items = at(value, key)
    numbered = enumerate(items) if isinstance(items, list) else ()
    return [(index, item) for index, item in numbered if isinstance(item, dict)]


def parts(body: object) -> Iterator[tuple[int, Json, Json]]:
    """Each content part, after the index of its message and that message."""
    for index, message in objects(body, "messages"):
        for _, part in objects(message, "content"):
            yield index, message, part


def is_outside(value: object, least: float, most: float = float("inf")) -> bool:
    return isinstance(value, int | float) and not least <= value <= most


def subschemas(
    schema: object, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Json]]:
    """A JSON Schema and those inside it, each after its path."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    yield from subschemas(schema.get("items"), (*path, "items"))
    for index, choice in objects(schema, "anyOf"):
        yield from subschemas(choice, (*path, "anyOf", str(index)))
    for key in ("properties", "$defs"):
        if isinstance(named := schema.get(key), dict):
            for name, inner in named.items():
                yield from subschemas(inner, (*path, key, name))


def interrupts_tool_results(body: object) -> bool:
    """Whether a Chat Completions message stands between a tool call and its result."""
    waiting = 0
    for _, message in objects(body, "messages"):
        if message.get("role") == "tool":
            waiting -= 1
        elif waiting > 0:
            return True
        else:
            waiting = len(objects(message, "tool_calls"))
    return False
