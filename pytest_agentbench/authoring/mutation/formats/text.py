"""Editing prose, code, calendars and mail."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import timedelta
from email import message_from_bytes, policy
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import icalendar

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.authoring.mutation.content import (
    Content,
    OwnChanges,
    Row,
    Slot,
    Table,
    Text,
    exchange,
    item_slot,
    listed_row,
)

_MARKUP = re.compile(r"(\s*(?:#+ |[-*+] |\d+[.)] |> )?)(.*)", re.S)
_RULE = re.compile(r"[\s|:-]+")
_RTF_TEXT = re.compile(r"(\\'..|\\u-?\d+ ?.|\\[a-z]+-?\d* ?|\\.|[{}\n]|[^\\{}\n]*;(?=}))")


def prose(_: Path, document: Document) -> Content:
    content = _lines(document.text, str.encode)
    plain = content.save

    def saved_as(change: Callable[[bytes], bytes]) -> None:
        content.save = lambda: change(plain())

    resaved = partial(saved_as, lambda data: data.replace(b"\n", b"\r\n"))
    content.own = {("resaved", "its lines end as on Windows"): resaved}
    if document.format == "markdown":
        hidden = partial(saved_as, lambda data: b"<!--\n%b\n-->\n" % data.replace(b"-->", b""))
        content.own |= {("hidden", "all of it is inside a comment"): hidden}
    return content


def _lines(text: str, encode: Callable[[str], bytes]) -> Content:
    """Each line is kept as its pieces, and those between pipes are a table's cells."""
    lines = [
        re.split(r"(\s*\|\s*)", one) if one.startswith("|") else _MARKUP.findall(one)[0]
        for one in text.split("\n")
    ]
    pieces = list(map(list, lines))
    paragraphs: list[Text] = []
    tables: list[Table] = []
    for is_table, group in groupby(enumerate(pieces), lambda one: "|" in "".join(one[1][:2])[:1]):
        if not is_table:
            paragraphs += [Text([item_slot(line, 1)]) for _, line in group]
            continue
        filled = [(at, line) for at, line in group if not _RULE.fullmatch("".join(line))]
        rows = [
            listed_row(pieces, at, [Text([item_slot(line, n)]) for n in range(2, len(line) - 1, 2)])
            for at, line in filled
        ]
        if rows[1:]:
            name, reorder = f"table {len(tables) + 1}", partial(exchange, pieces, filled[1][0])
            tables.append(Table(name, rows[0].cells, rows[1:], reorder))
    return Content(lambda: encode("\n".join(map("".join, pieces))), paragraphs, tables)


def code(path: Path, document: Document) -> Content:
    """A changed figure may leave a program as right as it was, so only whole parts are changed."""
    if path.suffix.lower() == ".toml":
        return settings(path, document)
    lines = document.text.splitlines(keepends=True)

    def halve() -> None:
        del lines[len(lines) // 2 :]

    own: OwnChanges = {
        ("emptied", "it is empty"): lines.clear,
        ("cut-short", "its second half is gone"): halve,
        ("resaved", "it ends with a blank line"): partial(lines.append, "\n\n"),
    }
    return Content(lambda: "".join(lines).encode(), own=own)


def settings(path: Path, document: Document) -> Content:
    pieces = re.split(r"(?m)(?<== )([^#\n]*)", document.text)
    values = [Text([item_slot(pieces, at)]) for at in range(1, len(pieces), 2)]

    def save() -> bytes:
        # A figure that has become words, or nothing, needs quotes.
        pieces[1::2] = [re.sub(r"^(\d\S* or .*|)$", r'"\1"', one) for one in pieces[1::2]]
        return "".join(pieces).encode()

    return Content(save, tables=[Table("its values", values, ())])


def rtf(path: Path, _: Document) -> Content:
    pieces = _RTF_TEXT.split(path.read_text("latin-1"))
    paragraphs = [Text([item_slot(pieces, at)]) for at in range(0, len(pieces), 2) if pieces[at]]
    return Content(lambda: "".join(pieces).encode("latin-1", "replace"), paragraphs)


def mail(path: Path, _: Document) -> Content:
    message = message_from_bytes(path.read_bytes(), policy=policy.default)
    body: Any = message.get_body(("plain", "html")) or message
    transfer = ["8bit"]

    def encode(text: str) -> bytes:
        body.set_content(text, body.get_content_subtype(), cte=transfer[0])
        return message.as_bytes()

    content = _lines(body.get_content() if body.get_content_maintype() == "text" else "", encode)
    attached: Any = message.get_payload()
    content.parts = {
        f"the attachment {one.get_filename()}": partial(attached.remove, one)
        for one in message.iter_attachments()
    }
    content.own = {("resaved", "its text is in Base64"): partial(transfer.insert, 0, "base64")}
    return content


def calendar(path: Path, _: Document) -> Content:
    whole: Any = icalendar.Calendar.from_ical(path.read_bytes())
    events = whole.subcomponents

    def start(event: Any) -> Slot:
        """The end moves with the start."""

        def move(text: str) -> None:
            old = event["DTSTART"].dt
            try:
                shift = type(old).fromisoformat(text) - type(old).fromisoformat(_spelled(old))
            except ValueError:
                shift = timedelta(days=1)
            for name in {"DTSTART", "DTEND"} & set(event):
                event[name].dt += shift

        return Slot(lambda: _spelled(event["DTSTART"].dt), move)

    def words(event: Any, name: str) -> Slot:
        return Slot(lambda: str(event[name]), partial(event.__setitem__, name))

    def row(at: int, event: Any) -> Row:
        named = (Text([words(event, name)] * (name in event)) for name in ("SUMMARY", "LOCATION"))
        return listed_row(events, at, [*named, Text([start(event)])])

    rows = [
        row(at, one) for at, one in enumerate(events) if one.name == "VEVENT" and "DTSTART" in one
    ]
    own = {("resaved", "its events are stored in reverse"): events.reverse}
    return Content(whole.to_ical, tables=[Table("its events", (), rows)], own=own)


def _spelled(moment: Any) -> str:
    return str(moment)[:16]
