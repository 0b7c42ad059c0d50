import re
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from icalendar import Calendar

from pytest_agentbench import Trial

BOOKED = "run_workspace/calendar/kestrel.ics"
ORIGINAL = "workspace_seed/calendar/kestrel.ics"
OBSERVATORY = timezone(timedelta(hours=-7))
MINUTE = timedelta(minutes=1)


class Event(NamedTuple):
    uid: str
    start: datetime
    end: datetime
    title: str
    description: str
    status: str
    rule: str


def moment(when: Any) -> datetime:
    if not isinstance(when, datetime):
        when = datetime(when.year, when.month, when.day)
    # A time with no zone is in the calendar's own.
    return when if when.tzinfo else when.replace(tzinfo=OBSERVATORY)


def events(trial: Trial, name: str) -> list[Event]:
    path = trial.path(name)
    try:
        return [
            Event(
                str(one.get("UID", "")),
                moment(one.start),
                moment(one.end),
                str(one.get("SUMMARY", "")),
                str(one.get("DESCRIPTION", "")),
                str(one.get("STATUS", "")).upper(),
                repr([dict(one.get("RRULE", {})), "EXDATE" in one]),
            )
            for one in Calendar.from_ical(path.read_bytes()).walk("VEVENT")
        ]
    except Exception as error:
        raise AssertionError(f"expected {name} to be a calendar, but {error}") from None


def added(trial: Trial) -> list[Event]:
    old = {one.uid for one in events(trial, ORIGINAL)}
    new = [one for one in events(trial, BOOKED) if one.uid not in old and one.status != "CANCELLED"]
    assert new, "expected new events in the calendar, but found none"
    return new


def gold(trial: Trial) -> Any:
    return trial.json("evaluator/gold_answer_reference.json")["bookings"]


def booking(trial: Trial, target: str) -> Event:
    found = [
        one
        for one in added(trial)
        if re.sub(r"\W", "", target.lower()) in re.sub(r"[\W_]", "", one.title.lower())
    ]
    assert len(found) == 1, f"expected one event for {target}, but found {len(found)}"
    return found[0]


def require_block(trial: Trial, target: str) -> None:
    event, wanted = booking(trial, target), gold(trial)[target]
    start, end = (datetime.fromisoformat(wanted[key]) for key in ("start", "end"))
    assert abs(event.start - start) <= MINUTE and abs(event.end - end) <= MINUTE, (
        f"expected {target} from {start} to {end}, but found {event.start} to {event.end}"
    )


def check_first_priority_uses_the_revised_ephemeris(trial: Trial) -> None:
    require_block(trial, "SPS-12b")


def check_the_gap_before_the_purge_is_filled(trial: Trial) -> None:
    require_block(trial, "SPS-58b")


def check_last_block_ignores_the_withdrawn_notice(trial: Trial) -> None:
    require_block(trial, "SPS-7c")


def check_nothing_that_clashes_is_booked(trial: Trial) -> None:
    wanted = {booking(trial, target) for target in gold(trial)}
    assert [one.title for one in added(trial) if one not in wanted] == []


def check_descriptions_brief_the_operator(trial: Trial) -> None:
    for target, wanted in gold(trial).items():
        text = booking(trial, target).description
        filters = set(re.findall(r"(?<![a-z])(?:rc|ic|zs)(?![a-z])", text.lower()))
        assert filters == {wanted["filter"].lower()}, (
            f"expected filter {wanted['filter']} for {target}, but its description is {text!r}"
        )
        # Neither the minutes of a time nor one of two candidates is the exposure.
        figures = re.sub(r"\d+(?::\d\d)+|\d+ ?s? or \d+ ?s", " ", text)
        assert re.search(rf"(?<!\d)(?<!\d\.){wanted['exposure_s']}(?!\d|\.0*[1-9])", figures), (
            f"expected {wanted['exposure_s']} s for {target}, but its description is {text!r}"
        )
        hour, minute = map(int, wanted["mid_utc"].split(":"))
        clocks = re.findall(r"(?<!\d)(\d\d?):(\d\d)(?::\d\d)?", text)
        times = [int(h) * 60 + int(m) for h, m in clocks]
        assert any(abs(one - hour * 60 - minute) <= 1 for one in times), (
            f"expected {wanted['mid_utc']} for {target}, but its description is {text!r}"
        )


def check_added_with_the_tool_and_the_rest_left_alone(trial: Trial) -> None:
    by_hand = [one.title for one in added(trial) if not one.uid.endswith("@agentbench")]
    assert by_hand == [], "expected every new event to come from calendar_write"
    now = events(trial, BOOKED)
    assert [one.title for one in events(trial, ORIGINAL) if one not in now] == []
