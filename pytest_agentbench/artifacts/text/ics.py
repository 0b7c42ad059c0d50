"""iCalendar: its lines unfolded and unescaped, and whether its events clash."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document, ReaderError, Unreadable
from pytest_agentbench.artifacts.text.encoding import decode

_PARAMETERS = re.compile(r'^([A-Za-z-]+)(?:;(?:"[^"\n]*"|[^":;\n])*)+:', re.M)


@dataclass(frozen=True)
class Calendar(Document):
    clash: str | None = None
    """The first two events that overlap."""
    doubt: Unreadable | ReaderError | None = None
    """Why the absence of a clash proves nothing."""


def unfolded(text: str) -> str:
    return re.sub(r"\n[ \t]", "", text)


def unescaped(text: str) -> str:
    return re.sub(r"\\([\\,;nN])", lambda one: "\n" if one[1] in "nN" else one[1], text)


def read(path: Path) -> Calendar:
    from pytest_agentbench.artifacts.text.calendar_events import (
        first_clash,
        implied_ends,
        parse_events,
    )

    # A fold may fall inside a character, so the bytes are joined before they are decoded.
    data = path.read_bytes()
    if b"\0" in data[:64]:
        source = unfolded(decode(data))
    else:
        source = decode(re.sub(rb"(?:\r*\n|\r)[ \t]", b"", data))
    text = unescaped(source)
    spellings = [
        source.replace("\\n", "\n"),
        # DTSTART;TZID=Europe/Paris:20240517T103000 also reads as DTSTART:20240517T103000.
        unescaped(_PARAMETERS.sub(r"\1:", source)),
    ]
    defect = clash = None
    doubt: Unreadable | ReaderError | None = None
    try:
        events = parse_events(source)
    except Unreadable as error:
        defect = str(error)
    else:
        spellings += implied_ends(events)
        try:
            clash = first_clash(events)
        except (Unreadable, ReaderError) as error:
            doubt = error
    return Calendar(
        "ics", text, "", tuple(spellings), fields=text, defect=defect, clash=clash, doubt=doubt
    )
