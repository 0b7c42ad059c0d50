"""Putting stand-ins in the place of secrets and personal data."""

from __future__ import annotations

import itertools
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pytest_agentbench.artifacts.text.encoding import encoding_of
from pytest_agentbench.authoring import office_text
from pytest_agentbench.authoring.file_text import FileText, file_text
from pytest_agentbench.authoring.sensitive import Found, disjoint, find
from pytest_agentbench.authoring.stand_ins import identity, invent, spelled_like
from pytest_agentbench.core.scratch import Scratch


class Replacer:
    """One value always gets one stand-in. ``also`` holds names and other words to replace.

    ``counts`` says, by kind, how many different values were replaced.
    """

    def __init__(self, also: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self._names = [word.strip() for word in also if word.strip()]
        self._known: dict[str, str] = {}
        self._stand_ins: dict[str, str] = {}
        self._taken: set[str] = set()
        # Not seeded by the value, which could then be guessed from its stand-in.
        self._draw = random.Random(0)

    def text(self, text: str) -> str:
        return office_text.spliced(text, self._edits(text))

    def file(self, name: str, content: bytes) -> tuple[bytes, str | None]:
        """The new content, and a reason if it may still hold something."""
        before = _read(name, content)
        kinds = self._kinds(before)
        if not kinds:
            return content, before.gap
        if before.format == "text":
            changed = self._in_own_encoding(content)
        elif before.format in office_text.FORMATS:
            changed = office_text.rewritten(content, self._edits)
        else:
            return content, f"it holds what cannot be replaced in {before.format} files: {kinds}"
        after = _read(name, changed)
        if not after.readings:
            return content, f"replacing would break it, so it still holds: {kinds}"
        if left := self._kinds(after):
            return changed, f"it still holds what could not be replaced: {left}"
        return changed, after.gap

    def _kinds(self, file: FileText) -> str:
        return ", ".join(sorted({one.kind for text in file.readings for one in self._spans(text)}))

    def _in_own_encoding(self, content: bytes) -> bytes:
        encoding = encoding_of(content)
        with suppress(UnicodeError):
            return self.text(content.decode(encoding)).encode(encoding)
        # In an unknown or damaged encoding, what is ASCII can still be replaced.
        text = content.decode("utf-8", "surrogateescape")
        return self.text(text).encode("utf-8", "surrogateescape")

    def _edits(self, text: str) -> list[tuple[int, int, str]]:
        return [
            (start, end, self._stand_in(kind, text[start:end]))
            for start, end, kind in self._spans(text)
        ]

    def _spans(self, text: str) -> list[Found]:
        found = find(text)
        for start, end, kind in found:
            # A value that its context gave away once is known without it, unless it is a word.
            value = text[start:end]
            if kind not in ("user name", "mail address") and len(value) > 5 and not value.isalpha():
                self._known.setdefault(value, kind)
        return disjoint([*found, *self._literals(text)])

    def _literals(self, text: str) -> Iterator[Found]:
        patterns = [(_whole(value), kind) for value, kind in self._known.items() if value in text]
        patterns += [(f"(?i){_whole(name)}", "name") for name in self._names]
        for pattern, kind in patterns:
            yield from (Found(*match.span(), kind) for match in re.finditer(pattern, text))

    def _stand_in(self, kind: str, value: str) -> str:
        key = identity(kind, value)
        if key not in self._stand_ins:
            for attempt in itertools.count():
                new = invent(kind, value, self._draw, attempt)
                # A word such as "example" is in every stand-in, so that wish is given up in time.
                if new not in self._taken and (attempt > 50 or not any(self._literals(new))):
                    break
            self._stand_ins[key] = new
            self._taken.add(new)
            self.counts[kind] += 1
        return spelled_like(kind, value, self._stand_ins[key])


def _whole(word: str) -> str:
    """Ann is not in Annual. Chinese has no spaces, so there a word may touch any other."""
    letter = "[0-9A-Za-z\u00c0-\u024f\u0370-\u052f]"
    before = rf"(?:(?<!{letter})|(?<=\\[nt]))" if re.match(letter, word[0]) else ""
    after = f"(?!{letter})" if re.match(letter, word[-1]) else ""
    return before + re.escape(word) + after


def _read(name: str, content: bytes) -> FileText:
    with Scratch() as folder:
        path = Path(folder, "file" + Path(name).suffix[:20])
        path.write_bytes(content)
        return file_text(path)
