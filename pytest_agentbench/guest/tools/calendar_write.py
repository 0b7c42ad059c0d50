"""The calendar_write tool, which writes iCalendar (RFC 5545)."""

from __future__ import annotations

import argparse
import codecs
import fcntl
import hashlib
import os
import re
import sys
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

from .fields import EVENT, Omission

_EMPTY = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//pytest-agentbench//calendar_write//EN\r\n"
    b"END:VCALENDAR\r\n"
)
_TIME = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d?):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?"
    r" ?(?:(Z)|([+-]\d\d)(?::?(\d\d))?)?)?"
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="calendar_write",
        description="Add an event to an .ics file, which is created if need be. An event that "
        "this tool wrote with the same summary and start is replaced, so a retry is safe.",
        epilog="Times: 2025-03-01T09:30 (local), 2025-03-01T09:30+08:00 or 2025-03-01T01:30Z. "
        "A date alone makes an all-day event, which ends before the day given as --end.",
    )
    add = parser.add_argument
    add("--input-text", required=True, metavar="FILE", help="the description; - for standard input")
    add("--output", required=True, metavar="ICS", help="such as /outputs/calendar/Alice.ics")
    add("--summary", default="Event", help="the title (default: %(default)s)")
    add("--start", type=_time, default="2020-05-01T10:00", help="default: %(default)s")
    add("--end", type=_time, help="default: an hour after the start, or a day after a date")
    return parser


def main(arguments: list[str], omission: Omission | None = None) -> int:
    given = _parser().parse_args(arguments)
    start, end = given.start, _end(given.start, given.end)
    identity = hashlib.sha256(os.fsencode(f"{given.summary}\n{_moment(start)}")).hexdigest()
    uid = f"UID:{identity[:32]}@agentbench"
    lines = (
        "BEGIN:VEVENT",
        uid,
        f"DTSTAMP{_moment(datetime.now(timezone.utc))}",
        f"DTSTART{_moment(start)}",
        f"DTEND{_moment(end)}",
        f"SUMMARY:{_escaped(given.summary)}",
        f"DESCRIPTION:{_escaped(_read_text(given.input_text).strip())}",
        "END:VEVENT",
    )
    event = b"".join(map(_folded, lines))
    _store(Path(given.output), omission.from_calendar(event) if omission else event, uid.encode())
    print(f"wrote {given.output}")
    return 0


def _time(text: str) -> date:
    try:
        if not (parts := _TIME.fullmatch(text.strip())):
            raise ValueError("write it as 2025-03-01T09:30")
        year, month, day, hour, minute, second, utc, hours, minutes = parts.groups("")
        if not hour:
            return date.fromisoformat(f"{year}-{month}-{day}")
        zone = f"{hours or '+00'}:{minutes or '00'}" if utc or hours else ""
        return datetime.fromisoformat(
            f"{year}-{month}-{day}T{hour:0>2}:{minute}:{second:0>2}{zone}"
        )
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time: {error}") from None


def _end(start: date, end: date | None) -> date:
    if end is None:
        return start + timedelta(hours=1 if isinstance(start, datetime) else 24)
    if len(_moment(start)) != len(_moment(end)):
        raise ValueError("--start and --end must both be dates, local times or times with a zone.")
    if end <= start:
        raise ValueError(f"--end ({end}) must be later than --start ({start}).")
    return end


def _moment(when: date) -> str:
    if not isinstance(when, datetime):
        return f";VALUE=DATE:{when:%Y%m%d}"
    if when.tzinfo:
        return f":{when.astimezone(timezone.utc):%Y%m%dT%H%M%S}Z"
    return f":{when:%Y%m%dT%H%M%S}"


def _read_text(name: str) -> str:
    raw = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text. Convert it with iconv.") from None


def _escaped(text: str) -> str:
    text = re.sub(r"[\\;,]", r"\\\g<0>", text)
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f]", "", re.sub(r"\r\n|[\r\n\f]", r"\\n", text))


def _folded(line: str) -> bytes:
    """At most 75 bytes a line, and never a break inside a character."""
    rows = [b""]
    for character in line:
        encoded = character.encode(errors="replace")
        if len(rows[-1]) + len(encoded) > 75:
            rows.append(b" ")
        rows[-1] += encoded
    return b"\r\n".join(rows) + b"\r\n"


def _store(path: Path, event: bytes, uid: bytes) -> None:
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise ValueError(f"{path} is not a writable file. Give --output the name of an .ics file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    draft = path.with_name(f".calendar_write-{os.getpid()}")
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        old = path.read_bytes().strip() if path.exists() else b""
        calendar = re.sub(rb"\r?\n", b"\r\n", old + b"\n") if old else _EMPTY
        calendar = EVENT.sub(lambda one: b"" if uid in one[0].splitlines() else one[0], calendar)
        at = calendar.upper().rfind(b"\nEND:VCALENDAR") + 1
        if not at or not calendar.removeprefix(codecs.BOM_UTF8).upper().startswith(b"BEGIN:VCAL"):
            raise ValueError(f"{path} is not a whole calendar. Remove it, or name another file.")
        draft.write_bytes(calendar[:at] + event + calendar[at:])
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        os.close(folder)
