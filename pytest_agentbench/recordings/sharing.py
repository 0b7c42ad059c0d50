"""Keeping one copy of each part that requests repeat."""

from __future__ import annotations

import marshal
from collections.abc import Mapping
from typing import Any

# The last version in which equal values give equal bytes.
_MARSHAL_VERSION = 2


class SharedParts:
    """Every request repeats the history, so whole requests would take quadratic memory."""

    def __init__(self) -> None:
        self._by_content: dict[bytes, Any] = {}
        self._kept: set[int] = set()

    def share(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The same request, made of the parts of earlier ones. Treat both as read-only."""
        return {
            name: [self._one(item) for item in value]
            if isinstance(value, list)
            else self._one(value)
            for name, value in request.items()
        }

    def _one(self, part: Any) -> Any:
        if id(part) in self._kept:
            return part
        try:
            # Unlike ==, this tells 1 from true, and it is several times faster than JSON.
            content = marshal.dumps(part, _MARSHAL_VERSION)
        except ValueError:  # It is nested too deeply.
            return part
        kept = self._by_content.setdefault(content, part)
        self._kept.add(id(kept))
        return kept
