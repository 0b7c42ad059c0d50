"""Variants of text, CSV, JSON, mail and calendars, in the source's encoding and line ends."""

from __future__ import annotations

import csv
import json
import re
from datetime import date, timedelta
from email import message_from_bytes, policy
from typing import Any

from pytest_agentbench.artifacts.text.encoding import encoding_of, is_binary
from pytest_agentbench.conditions.noise.edits import Edit

_DAY = re.compile(r"^(DT(?:START|END)[^:\n]*:)(\d{8})", re.MULTILINE)
_MARKUP = (".html", ".htm", ".xml", ".svg")


def vary(data: bytes, suffix: str, edit: Edit) -> bytes:
    if suffix == ".eml" and edit.kind != "backup":
        return _mail(data, edit)
    if is_binary(data[:4096]):
        raise ValueError("cannot be edited")
    encoding = encoding_of(data)
    text = data.decode(encoding, "surrogateescape")
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    text = text.removeprefix(mark)
    end = "\r\n" if "\r\n" in text else "\n"
    if edit.kind == "backup":
        text += end
    elif suffix in (".json", ".ipynb", ".geojson"):
        value = _json(json.loads(text), edit)
        text = json.dumps(value, indent=2, ensure_ascii=text.isascii()).replace("\n", end) + end
    elif suffix in _MARKUP:
        text = re.sub(r"(?<=>)[^<>{}]+(?=<)", lambda found: edit.values(found[0]), text)
    elif suffix == ".ics":
        text = _calendar(text, edit)
    else:
        lines = re.findall(r"[^\n]*\n", text if text.endswith("\n") else text + end)
        if suffix in (".csv", ".tsv"):
            header, *rows = _records(lines)
            text = header + "".join(map(edit.values, edit.parts(rows)))
        else:
            text = "".join(map(edit.values, edit.parts(lines)))
    if edit.kind == "older_version":
        # Without this blank line, an agent that is asked to drop rows could write the same bytes.
        text += end
    return (mark + text).encode(encoding, "surrogateescape")


def _records(lines: list[str]) -> list[str]:
    """Lines, joined where a quoted field spans several."""
    reader, records, start = csv.reader(lines), [], 0
    for _ in reader:
        records.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    return records


def _json(value: Any, edit: Edit) -> Any:
    if isinstance(value, dict):
        return {key: _json(item, edit) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item, edit) for item in (value if edit.changes else edit.parts(value))]
    if isinstance(value, str):
        return edit.values(value)
    return json.loads(edit.values(json.dumps(value)))


def _calendar(text: str, edit: Edit) -> str:
    events = list(re.finditer(r"BEGIN:VEVENT.*?END:VEVENT\r?\n", text, re.DOTALL))
    kept = edit.parts([event[0] for event in events])
    # Start and end must move together, so they cannot be drawn value by value.
    moved = [_DAY.sub(_day_before, one) if edit.picks() else one for one in kept]
    return text[: events[0].start()] + "".join(moved) + text[events[-1].end() :]


def _day_before(found: re.Match[str]) -> str:
    return f"{found[1]}{date.fromisoformat(found[2]) - timedelta(1):%Y%m%d}"


def _mail(data: bytes, edit: Edit) -> bytes:
    end = "\r\n" if b"\r\n" in data else "\n"
    style = policy.default.clone(linesep=end, refold_source="none")
    message = message_from_bytes(data, policy=style)
    body = message.get_body(("plain",))
    if body is None:
        raise ValueError("no plain text to change")
    lines = edit.parts(body.get_content().splitlines())
    body.set_content("\n".join(map(edit.values, lines)), cte="8bit")
    return message.as_bytes()
