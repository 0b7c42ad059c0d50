"""The places in a check's source that asked for the agent's files."""

from __future__ import annotations

import inspect
import itertools
from types import CodeType

from pytest_agentbench.checks.data_flow import Span


class ReadSites:
    def __init__(self) -> None:
        self.source: str | None = None
        """The file of the check that is running, unless that check is built in."""
        self._calls: dict[tuple[int, int], CodeType] = {}

    def note(self) -> None:
        """Remember each call in the source that is under way."""
        frame = inspect.currentframe() if self.source else None
        while frame:
            if frame.f_code.co_filename == self.source:
                self._calls[id(frame.f_code), frame.f_lasti] = frame.f_code
            frame = frame.f_back

    def spans(self) -> set[Span]:
        calls = self._calls.items()
        return {span_of(code, at) for (_, at), code in calls if code.co_filename == self.source}


def span_of(code: CodeType, instruction: int) -> Span:
    line, last, column, end = next(itertools.islice(code.co_positions(), instruction // 2, None))
    return line or 0, column or 0, last or 0, end or 0
