"""When a calendar's events take place."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

import icalendar
from dateutil.rrule import rrulestr
from icalendar.timezone import tzp

from pytest_agentbench.artifacts.reader import ReaderError, Unreadable, parsing

_HORIZON = timedelta(days=5 * 366)
_MOST_OCCURRENCES = 200_000
_TIMING = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Event:
    source: Any
    start: datetime
    length: timedelta
    all_day: bool
    extra: dict[datetime, timedelta] = field(default_factory=dict)
    excluded: set[date | timedelta] = field(default_factory=set)
    """Whole days, and instants."""
    rules: list[Any] = field(default_factory=list)


def parse_events(source: str) -> list[Event]:
    lines = [line.rstrip() for line in source.split("\n") if line.strip()]
    if not lines or lines[0].strip().upper() != "BEGIN:VCALENDAR":
        raise Unreadable("it is not a valid calendar (it does not start with BEGIN:VCALENDAR)")
    marks = [line.partition(":")[0].strip().upper() for line in lines]
    if marks.count("BEGIN") != marks.count("END"):
        raise Unreadable("it is not a valid calendar (it is cut off, or a BEGIN has no END)")
    # The library remembers a VTIMEZONE by its name, and would apply it to the next file.
    tzp.use_zoneinfo()
    with parsing("calendar"):
        data = "".join(f"{line.lstrip()}\r\n" for line in lines).encode(errors="replace")
        calendars = icalendar.Calendar.from_ical(data, multiple=True)
        found = [one for calendar in calendars for one in calendar.walk("VEVENT")]
        for one in found:
            _require_timing(one)
        home = _home_zone(calendars[0], found)
        events = [_event(one, home) for one in found if "DTSTART" in one]
    for event in events:
        _end(event, event.start, event.length)
    return events


def _require_timing(source: Any) -> None:
    for name, cause in source.errors:
        if name and name.upper() in _TIMING:
            raise ValueError(f"{name} of {_title(source)}: {cause}")
    if "DTSTART" not in source and _cancelled(source) and "RECURRENCE-ID" in source:
        source["DTSTART"] = source["RECURRENCE-ID"]
    if "DTSTART" not in source and not _cancelled(source):
        raise ValueError(f"{_title(source)} has no DTSTART")


def _home_zone(calendar: Any, found: list[Any]) -> tzinfo:
    """The zone of times that name none."""
    if named := tzp.timezone(str(calendar.get("X-WR-TIMEZONE", "")) or "?"):
        return named
    used = (getattr(one["DTSTART"].dt, "tzinfo", None) for one in found if "DTSTART" in one)
    zones: dict[str, tzinfo] = {str(zone): zone for zone in used if zone}
    return zones.popitem()[1] if len(zones) == 1 else UTC


def _event(source: Any, home: tzinfo) -> Event:
    given = source["DTSTART"].dt
    start, all_day = _moment(given, home), not isinstance(given, datetime)
    zone = start.tzinfo or home
    length = source["DURATION"].dt if "DURATION" in source else timedelta()
    if "DTEND" in source:
        end = _moment(source["DTEND"].dt, zone)
        length = end - start if all_day else _instant(end) - _instant(start)
    if length < timedelta():
        raise ValueError(f"{_title(source)} ends before it starts")
    event = Event(source, start, length or timedelta(days=all_day), all_day)
    for value in _dates(source, "RDATE"):
        first, last = value if isinstance(value, tuple) else (value, event.length)
        first = _moment(first, zone, start.time())
        event.extra[first] = last if isinstance(last, timedelta) else _moment(last, zone) - first
    event.excluded = {_key(value, zone) for value in _dates(source, "EXDATE")}
    event.rules = [_rule(rule, start, zone) for rule in _listed(source, "RRULE")]
    return event


def _rule(rule: Any, start: datetime, zone: tzinfo) -> Any:
    # dateutil accepts UNTIL only in UTC, while calendars also write dates and local times.
    text = ";".join(
        part for part in rule.to_ical().decode().split(";") if not re.match("UNTIL=|X-", part)
    )
    if any(int(step) < 1 for step in rule.get("INTERVAL", ())):
        raise ValueError("a recurrence's INTERVAL is less than 1")
    parsed: Any = rrulestr(text, dtstart=start)
    if "UNTIL" in rule and "COUNT" not in rule:
        return parsed.replace(until=_moment(rule["UNTIL"][0], zone, time.max))
    return parsed


def implied_ends(events: list[Event]) -> list[str]:
    """The DTEND lines that DURATION lines stand for."""
    return [
        f"DTEND:{_end(event, event.start, event.length):%Y%m%d{'' if event.all_day else 'T%H%M%S'}}"
        for event in events
        if "DURATION" in event.source and "DTEND" not in event.source
    ]


def first_clash(events: list[Event]) -> str | None:
    events = _current(events)
    last = max((_instant(at) for one in events for at in (one.start, *one.extra)), default=None)
    if last is None:
        return None
    series = [_occurrences(event, last + _HORIZON) for event in events if _takes_time(event)]
    busy: tuple[datetime, datetime, Event] | None = None
    merged = heapq.merge(*series, key=lambda one: (_instant(one[0]), _instant(one[1])))
    for count, occurrence in enumerate(merged):
        if busy and _instant(occurrence[0]) < _instant(busy[1]):
            return f"{_described(*busy)} overlaps {_described(*occurrence)}"
        if count >= _MOST_OCCURRENCES:
            raise Unreadable(f"its events are past the limit of {_MOST_OCCURRENCES:,} occurrences")
        busy = occurrence
    return None


def _current(events: list[Event]) -> list[Event]:
    """Drop revised events, and take moved occurrences out of their series."""
    by_identity: dict[tuple[str | int, Any], list[Event]] = {}
    for event in events:
        moved = event.source.get("RECURRENCE-ID")
        if "EXRULE" in event.source or (moved is not None and "RANGE" in moved.params):
            raise ReaderError("we cannot work out a recurrence with EXRULE or RANGE")
        uid = str(event.source.get("UID", "")) or id(event)
        by_identity.setdefault((uid, None if moved is None else moved.dt), []).append(event)
    kept = []
    for (uid, moved), versions in by_identity.items():
        newest = max(map(_sequence, versions))
        kept += [event for event in versions if _sequence(event) == newest]
        for parent in by_identity.get((uid, None), ()) if moved else ():
            parent.excluded.add(_key(moved, parent.start.tzinfo or UTC))
    return kept


def _occurrences(event: Event, horizon: timedelta) -> Iterator[tuple[datetime, datetime, Event]]:
    starts = heapq.merge([event.start], sorted(event.extra), *event.rules, key=_instant)
    for instant, same in itertools.groupby(starts, _instant):
        if instant > horizon:
            return
        start = next(same)
        if instant not in event.excluded and start.date() not in event.excluded:
            yield start, _end(event, start, event.extra.get(start, event.length)), event


def _end(event: Event, start: datetime, length: timedelta) -> datetime:
    """Days follow the wall clock, and hours are exact across a change of the clocks."""
    with parsing("calendar"):
        if event.all_day:
            return start + length
        days = timedelta(days=0 if "DTEND" in event.source else length.days)
        return ((start + days).astimezone(UTC) + length - days).astimezone(start.tzinfo)


def _takes_time(event: Event) -> bool:
    free = event.all_day and str(event.source.get("TRANSP", "")).upper() == "TRANSPARENT"
    return not free and not _cancelled(event.source)


def _cancelled(source: Any) -> bool:
    return str(source.get("STATUS", "")).upper() == "CANCELLED"


def _sequence(event: Event) -> int:
    number = event.source.get("SEQUENCE")
    return int(number) if isinstance(number, int) else 0


def _moment(value: date, zone: tzinfo, at: time = time.min) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, at)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _instant(moment: datetime) -> timedelta:
    return moment - _EPOCH


def _key(value: date, zone: tzinfo) -> date | timedelta:
    return _instant(_moment(value, zone)) if isinstance(value, datetime) else value


def _listed(source: Any, name: str) -> list[Any]:
    value = source.get(name, [])
    return value if isinstance(value, list) else [value]


def _dates(source: Any, name: str) -> list[Any]:
    return [one.dt for line in _listed(source, name) for one in line.dts]


def _title(source: Any) -> str:
    return repr(str(source.get("SUMMARY", "an event"))[:80])


def _described(start: datetime, end: datetime, event: Event) -> str:
    return f"{_title(event.source)} ({start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M %Z})"
