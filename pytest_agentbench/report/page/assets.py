"""The pictures and files that a page carries, each of them once."""

from __future__ import annotations

import hashlib

from pytest_agentbench.artifacts.limits import MB

# Of the bytes in a report: what is shown, and what is carried only so that it can be downloaded.
_BUDGETS = {"shown": 40 * MB, "spare": 10 * MB}


class Assets:
    def __init__(self) -> None:
        self.contents: list[bytes] = []
        self._numbers: dict[bytes, int] = {}
        self._left = dict(_BUDGETS)

    def add(self, content: bytes, budget: str = "shown") -> int | None:
        """Its number, or None once the budget is spent."""
        key = hashlib.sha256(content).digest()
        if key not in self._numbers and len(content) <= self._left[budget]:
            self._left[budget] -= len(content)
            self._numbers[key] = len(self.contents)
            self.contents.append(content)
        return self._numbers.get(key)
