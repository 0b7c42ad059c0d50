from itertools import combinations
from random import Random

import pytest

from pytest_agentbench.artifacts.text.calendar_events import first_clash, parse_events
from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, verdict, write


def calendar(*events, head=""):
    """Each event is its lines, with spaces between them."""
    body = " ".join(f"BEGIN:VEVENT {event} END:VEVENT" for event in events)
    return "\n".join(f"BEGIN:VCALENDAR {head} {body} END:VCALENDAR".split())


def hour(start, more="", zone=""):
    return f"DTSTART{zone and f';TZID={zone}'}:{start} DURATION:PT1H {more}"


TEN = "DTSTART:20240517T100000Z DTEND:20240517T110000Z SUMMARY:ten"
DAY = "DTSTART;VALUE=DATE:20240517"
WEEKLY = hour("20240503T100000Z", "UID:w RRULE:FREQ=WEEKLY")
MOVED = "UID:w RECURRENCE-ID:20240517T100000Z"
WINTER = hour("20240105T120000", "RRULE:FREQ=WEEKLY", "Europe/Berlin")


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([], "passed"),
        ([TEN, hour("20240517T110000Z")], "passed"),
        ([TEN, hour("20240517T105900Z")], "failed"),
        ([TEN, hour("20240517T103000")], "failed"),
        ([TEN, hour("20240517T100000", zone="Asia/Shanghai")], "passed"),
        ([TEN, hour("20240517T180000", zone="Asia/Shanghai")], "failed"),
        ([hour("20240517T180000"), hour("20240517T180000", zone="Asia/Shanghai")], "failed"),
        ([TEN, f"{TEN} STATUS:CANCELLED"], "passed"),
        ([TEN, f"{TEN} TRANSP:TRANSPARENT"], "failed"),
        ([f"{TEN} UID:a", f"{TEN} UID:a"], "failed"),
        ([f"{TEN} UID:a", f"{TEN} UID:a SEQUENCE:1"], "passed"),
        ([TEN, DAY], "failed"),
        ([TEN, f"{DAY} TRANSP:TRANSPARENT"], "passed"),
        ([TEN, "DTSTART;VALUE=DATE:20240516 DTEND;VALUE=DATE:20240517"], "passed"),
        ([TEN, WEEKLY], "failed"),
        ([TEN, f"{WEEKLY};COUNT=2"], "passed"),
        ([TEN, f"{WEEKLY};UNTIL=20240516"], "passed"),
        ([TEN, f"{WEEKLY};UNTIL=20240517"], "failed"),
        ([TEN, f"{WEEKLY} EXDATE:20240510T100000Z,20240517T100000Z"], "passed"),
        ([TEN, WEEKLY, hour("20240517T150000Z", MOVED)], "passed"),
        ([TEN, WEEKLY, f"{MOVED} STATUS:CANCELLED"], "passed"),
        ([TEN, hour("20240101T100000Z", "RDATE:20240517T100000Z")], "failed"),
        ([TEN, WINTER], "failed"),
        ([hour("20240517T110000Z"), WINTER], "passed"),
        ([WEEKLY, hour("20240601T100000Z", "RRULE:FREQ=MONTHLY")], "failed"),
        ([f"{WEEKLY};INTERVAL=0"], "failed"),
        (["SUMMARY:sometime"], "failed"),
        (["DTSTART:20240517T100000Z DTEND:20240517T090000Z"], "failed"),
        ([f"{WEEKLY} EXRULE:FREQ=MONTHLY"], "error"),
    ],
)
def test_overlap(tmp_path, events, status):
    result = verdict(tmp_path, "a.ics", calendar(*events), "calendar_no_overlap")
    assert result.status == status, result.detail


def test_one_files_time_zone_does_not_reach_the_next():
    def clash(offset):
        zone = (
            "BEGIN:VTIMEZONE TZID:Office BEGIN:STANDARD DTSTART:19700101T000000 "
            f"TZOFFSETFROM:{offset} TZOFFSETTO:{offset} END:STANDARD END:VTIMEZONE"
        )
        events = TEN, hour("20240517T120000", zone="Office")
        return bool(first_clash(parse_events(calendar(*events, head=zone))))

    assert [clash("+0200"), clash("+0500"), clash("+0200")] == [True, False, True]


def test_the_sweep_agrees_with_comparing_every_pair():
    random = Random(4)
    for _ in range(100):
        spans = [(at := random.randrange(18), at + random.randrange(5)) for _ in range(3)]
        events = [f"DTSTART:20240517T{a:02}0000 DTEND:20240517T{b:02}0000" for a, b in spans]
        expected = any(a < d and c < b for (a, b), (c, d) in combinations(spans, 2))
        assert bool(first_clash(parse_events(calendar(*events)))) == expected, spans


def test_a_users_calendar_is_sought_in_the_outputs_and_then_the_workspace(tmp_path):
    checks = [Check("it", "calendar_no_overlap", {"username": "Bob"})]
    assert "calendar/Bob.ics to exist" in grade(tmp_path, {}, checks)[0].detail
    write(tmp_path / "trial/workspace/calendar/Bob.ics", calendar(TEN))
    assert grade(tmp_path, {}, checks)[0].status == "passed"
    (result,) = grade(tmp_path, {"calendar/Bob.ics": calendar(TEN, TEN)}, checks)
    assert "'ten' (2024-05-17 10:00 to 2024-05-17 11:00 UTC) overlaps" in result.detail
