"""Whether a request is the recorded one, bar what differs between any two runs."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from typing import Any

from pytest_agentbench.core.text import printable
from pytest_agentbench.recordings.common_text import common_start
from pytest_agentbench.recordings.packing import unmarked

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?"
_VOLATILE = (
    r"(?<![\w/.])(?:/var)?/tmp/[^\s\"'`,;:)\]>]+",
    r"(?i:\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)",
    rf"\b{_DAY}\d{{4}}[-/]\d\d[-/]\d\d(?:[T ]{_TIME})?",
    rf"\b{_DAY}{_MONTH} +\d\d?(?:st|nd|rd|th)?(?:,? \d{{4}}| +{_TIME})",
    rf"\b{_DAY}(?:\d\d? )?{_MONTH} \d{{4}}\b",
    rf"\b{_TIME}",
    r"\b\d{8}[T_-]\d{6}",
    # Seconds since 1970, in any of the usual units.
    r"\b1[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b",
    r"(?<![^\W_])(?:0x)?(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{12,64}\b",
    r"\b(?:call|toolu|msg|resp|req|run|ses|chatcmpl|trace|span)[_-][A-Za-z0-9]{12,}\b",
    # What the built-in CLIs put around a tool's output.
    r"Chunk ID: \w+|Wall time: [\d.]+|duration_ms: \d+",
)
_TRACKING_FIELDS = {"metadata", "client_metadata", "user", "prompt_cache_key", "safety_identifier"}
_ID_FIELDS = {"id", "call_id", "tool_call_id", "tool_use_id"}
_ABSENT: Any = object()
_SHOWN = 200


class RequestComparer:
    """``ignored`` are the user's own patterns. ``redact`` masks what the recording has masked."""

    def __init__(self, ignored: Iterable[str] = (), redact: Callable[[str], str] = str) -> None:
        self._patterns = [*map(re.compile, ignored), re.compile("|".join(_VOLATILE))]
        self._redact = redact

    def difference(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
        """The first difference: where it is, and then the two values on a line each."""
        for name in {**old, **new}:
            was, now = (_without_marks(one.get(name, _ABSENT)) for one in (old, new))
            if name not in _TRACKING_FIELDS and (found := self._compare(name, was, now)):
                return found
        return None

    def _compare(self, place: str, old: Any, new: Any) -> str | None:
        if old == new:
            return None
        if isinstance(old, dict) and isinstance(new, dict):
            # In a tool's schema, "id" is the name of an argument.
            skipped = _ID_FIELDS if place.startswith(("messages", "input")) else ()
            pairs = [
                (f"{place}.{key}", old.get(key, _ABSENT), new.get(key, _ABSENT))
                for key in {**old, **new}
                if key not in skipped
            ]
        elif isinstance(old, list) and isinstance(new, list):
            both = enumerate(zip_longest(old, new, fillvalue=_ABSENT))
            pairs = [(f"{place}[{index}]", *pair) for index, pair in both]
        elif isinstance(old, str) and isinstance(new, str):
            old, new = self._steady(old), self._steady(self._redact(new))
            return None if old == new else _shown(place, old, new)
        else:
            return _shown(place, *(self._redact(_as_text(one)) for one in (old, new)))
        return next(filter(None, (self._compare(*pair) for pair in pairs)), None)

    def _steady(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub("…", text)
        return text


def _without_marks(value: Any) -> Any:
    return [unmarked(item) for item in value] if isinstance(value, list) else value


def _as_text(value: Any) -> str:
    return "(nothing)" if value is _ABSENT else json.dumps(value, ensure_ascii=False)


def _shown(place: str, old: str, new: str) -> str:
    start = max(common_start(old, new) - _SHOWN // 3, 0)
    was, now = (
        "..." * (start > 0)
        + printable(text[start : start + _SHOWN]).replace("\n", "\\n")
        + "..." * (len(text) > start + _SHOWN)
        for text in (old, new)
    )
    return f"{printable(place)}:\n  recorded: {was}\n  now:      {now}"
