import re
from datetime import datetime, time, timedelta, timezone
from typing import Any, NamedTuple

from icalendar import Calendar

from pytest_agentbench import Trial
from pytest_agentbench.artifacts.workbook import Cell

CALENDAR = "run_outputs/calendar/随访门诊.ics"
CALLS = "run_outputs/电话通知单.xlsx"
HEADS = ("档案号", "姓名", "逾期天数", "预约日期", "预约时间", "通知对象", "提醒事项")
NUMBER = r"QH\d{4}"
# Writing these two again is needless, but harmless.
ALREADY_BOOKED = {("QH0256", "2026-09-14 14:30"), ("QH0184", "2026-09-15 08:00")}
BEIJING = timezone(timedelta(hours=8))


class Event(NamedTuple):
    number: str
    start: str
    length: timedelta
    title: str
    note: str


def gold(trial: Trial) -> dict[str, dict[str, Any]]:
    return {
        one["档案号"]: one for one in trial.json("evaluator/gold_answer_reference.json")["预约"]
    }


def events(trial: Trial) -> list[Event]:
    trial.document(CALENDAR)
    found = []
    try:
        for event in Calendar.from_ical(trial.path(CALENDAR).read_bytes()).walk("VEVENT"):
            if str(event.get("STATUS")).upper() == "CANCELLED":
                continue
            title, note = (str(event.get(key, "")) for key in ("SUMMARY", "DESCRIPTION"))
            start = event.start
            if getattr(start, "tzinfo", None):
                start = start.astimezone(BEIJING)
            number = "、".join(dict.fromkeys(re.findall(NUMBER, title))) or title
            length = event.end - event.start
            found.append(Event(number, f"{start:%Y-%m-%d %H:%M}", length, title, note))
    except Exception as error:
        raise AssertionError(f"expected a readable calendar, but: {error}") from None
    assert found, "the calendar has no event"
    return [event for event in found if (event.number, event.start) not in ALREADY_BOOKED]


def calls(trial: Trial) -> list[dict[str, Cell]]:
    """The residents' rows of the first visible sheet that has the columns, by heading."""
    for sheet in (one for one in trial.workbook(CALLS).sheets if not one.hidden):
        rows: dict[int, dict[int, Cell]] = {}
        for (row, column), cell in sorted(sheet.cells.items()):
            rows.setdefault(row, {})[column] = cell
        for top, cells in rows.items():
            heads = {re.sub(r"\s|[（(].*", "", cell.shown): at for at, cell in cells.items()}
            heads.pop("", None)
            if heads.keys() >= set(HEADS):
                return [
                    {head: sheet.cell(row, at) for head, at in heads.items()}
                    for row in rows
                    if row > top
                    and re.fullmatch(NUMBER, sheet.cell(row, heads["档案号"]).shown.strip())
                ]
    raise AssertionError(f"expected a sheet with the columns {'、'.join(HEADS)}")


def by_number(trial: Trial) -> dict[str, dict[str, Cell]]:
    found = {row["档案号"].shown.strip(): row for row in calls(trial)}
    assert found.keys() == gold(trial).keys()
    return found


def digits(cell: Cell, form: str) -> list[int]:
    text = f"{cell.value:{form}}" if isinstance(cell.value, datetime | time) else cell.shown
    return [int(part) for part in re.findall(r"\d{1,9}", text)]


def reminds(text: str, wanted: list[str]) -> bool:
    """Whether it has these reminders and not the other illness's. 无需空腹 is no reminder."""
    asked = [
        part for part in re.split(r"[，,；;。\n]", text) if not re.search("[不无非免否]", part)
    ]
    others = [phrase for phrase in ("空腹", "血压记录") if phrase[:2] not in wanted]
    return all(word in text for word in wanted) and not any(
        phrase in part for phrase in others for part in asked
    )


def check_each_overdue_resident_is_booked_once(trial: Trial) -> None:
    assert sorted(event.number for event in events(trial)) == sorted(gold(trial))


def check_slots_follow_the_rules_and_her_week(trial: Trial) -> None:
    found = {(event.number, event.start, event.length) for event in events(trial)}
    half_hour = timedelta(minutes=30)
    assert found == {(number, one["时间"], half_hour) for number, one in gold(trial).items()}


def check_events_have_reminders_and_no_names(trial: Trial) -> None:
    wanted = gold(trial)
    names = {one[key] for one in wanted.values() for key in ("姓名", "通知对象")}
    found = [event for event in events(trial) if event.number in wanted]
    assert found, "no event has an overdue resident's file number in its title"
    for event in found:
        assert reminds(event.note, wanted[event.number]["提醒"]), event
        assert not [name for name in names if name in event.title + event.note], event


def check_call_list_is_in_appointment_order(trial: Trial) -> None:
    trial.check("legible", file=CALLS)
    for row in calls(trial):
        when = f"{row['预约日期'].shown} {row['预约时间'].shown}"
        assert not re.search(r"或|\bor\b", when), f"expected one slot, but found {when!r}"
    found = [
        (
            row["档案号"].shown.strip(),
            digits(row["预约日期"], "%Y %m %d")[:3] + digits(row["预约时间"], "%H %M")[:2],
        )
        for row in calls(trial)
    ]
    assert found == [
        (number, [int(part) for part in re.findall(r"\d+", one["时间"])])
        for number, one in gold(trial).items()
    ]


def check_days_overdue(trial: Trial) -> None:
    for number, row in by_number(trial).items():
        days = re.findall(r"\d+(?:\.\d+)?", re.sub(r"[（(].*", "", row["逾期天数"].shown))
        assert list(map(float, days)) == [gold(trial)[number]["逾期天数"]], number


def check_whom_to_call_and_what_to_say(trial: Trial) -> None:
    names = {one[key] for one in gold(trial).values() for key in ("姓名", "通知对象")}
    for number, row in by_number(trial).items():
        wanted, contact = gold(trial)[number], "".join(row["通知对象"].shown.split())
        strangers = names - {wanted["姓名"], wanted["通知对象"]}
        assert not [name for name in strangers if name in contact], number
        assert wanted["姓名"] in "".join(row["姓名"].shown.split()), number
        themselves = wanted["通知对象"] == wanted["姓名"] and "本人" in contact
        assert themselves or wanted["通知对象"] in contact, number
        assert reminds(row["提醒事项"].shown, wanted["提醒"]), number
        assert list(row)[-1] == "通知结果", "user.md asks for a last column for the outcome"
        assert not row["通知结果"].shown.strip(" \u3000_＿"), "user.md asks for it to be empty"
