import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

import icalendar

from pytest_agentbench import Trial

CALENDAR = "run_workspace/calendar/property.ics"
SEED = "workspace_seed/calendar/property.ics"
NOTE = "run_outputs/break_note.md"
# The last posting day, the break date, and words of the address.
BREAKS = {
    "cooper": (date(2027, 3, 23), date(2027, 9, 29), "18 saddlers"),
    "harbour": (date(2027, 6, 29), date(2027, 10, 31), "old customs house"),
    "mill": (date(2027, 8, 27), date(2027, 12, 1), "weir cottage"),
}


class Event(NamedTuple):
    title: str
    start: date
    end: date
    text: str


def events(trial: Trial, name: str) -> list[Event]:
    data = trial.path(name)
    try:
        return [
            Event(str(one.get("SUMMARY", "")), one.start, one.end, str(one.get("DESCRIPTION", "")))
            for one in icalendar.Calendar.from_ical(data.read_bytes()).walk("VEVENT")
            if str(one.get("STATUS", "")).upper() != "CANCELLED"
        ]
    except Exception as error:
        raise AssertionError(f"expected {name} to be a calendar, but: {error!r}") from None


def added(trial: Trial) -> list[Event]:
    before = events(trial, SEED)
    return [one for one in events(trial, CALENDAR) if one not in before]


def entry(trial: Trial, shop: str) -> Event:
    found = [one for one in added(trial) if shop in one.title.lower()]
    assert len(found) == 1, f"expected one new entry with {shop!r} in its title, but found {found}"
    return found[0]


def gives(text: str, when: date) -> bool:
    """Whether the date is there in any usual form. Its year may go unsaid, but not be wrong."""
    day, month = f"0?{when.day}", f"0?{when.month}"
    name = "jan feb mar apr may jun jul aug sep oct nov dec".split()[when.month - 1]  # noqa: SIM905
    nth, year = f"{day}(?:st|nd|rd|th)?", rf"(?!\.?,? 20(?!{when:%y})\d\d(?![-\d]))"
    forms = (
        rf"{nth}(?: of |[ -])?{name}[a-z]*\b{year}",
        rf"{name}[a-z]*\.? (?:the )?{nth}\b{year}",
        rf"{when.year}[-/.]{month}[-/.]{day}(?!\d)|{when:%Y%m%d}",
        rf"(?:{day}[-/.]{month}|{month}[-/.]{day})[-/.](?:20)?{when:%y}(?!\d)",
        rf"{day}/{month}(?![/\d])",
    )
    plain = " ".join(re.sub("[\u2010-\u2013]", "-", re.sub("[*_`]", "", text.lower())).split())
    return any(re.search(rf"(?<!\d)(?:{form})", plain) for form in forms)


def booked(trial: Trial, shop: str) -> None:
    one, post = entry(trial, shop), BREAKS[shop][0]
    assert not isinstance(one.start, datetime), f"expected an all-day entry, but found {one.start}"
    assert one.start == post, f"expected {one.title!r} on {post}, but found it on {one.start}"
    assert one.end in (post, post + timedelta(1)), f"expected one day, but it ends {one.end}"


def check_coopers_row_follows_the_side_letter(trial: Trial) -> None:
    booked(trial, "cooper")


def check_harbour_parade_ignores_the_unsigned_letter(trial: Trial) -> None:
    booked(trial, "harbour")


def check_mill_yard_uses_the_second_break(trial: Trial) -> None:
    booked(trial, "mill")


def check_entries_give_break_date_and_address(trial: Trial) -> None:
    for shop, (_, ends, address) in BREAKS.items():
        one = entry(trial, shop)
        assert gives(one.text, ends), f"expected {ends} in {one.title!r}, but found {one.text!r}"
        assert address in " ".join(re.findall(r"\w+", one.text.lower())), (
            f"expected {address!r} in {one.title!r}, but found {one.text!r}"
        )


def check_three_entries_added_and_the_rest_kept(trial: Trial) -> None:
    titles = [one.title for one in added(trial)]
    assert len(titles) == 3, f"expected three new entries, but found {titles}"
    assert not any("arcade" in title.lower() for title in titles), "only its landlord can break"
    now = events(trial, CALENDAR)
    lost = [one.title for one in events(trial, SEED) if one not in now]
    assert not lost, f"expected the earlier entries to be kept, but lost {lost}"


def check_note_gives_each_shop_its_dates(trial: Trial) -> None:
    # Two days of one month are a guess, whereas Mill Yard's break in 2029 is a real choice.
    guess = r"(?i)\b\d\d?\w* ([a-z]{3})\w*(?: 2027)? or (?:\w+day )?\d\d?\w* \1\w*\b(?! 2029)"
    text = re.sub(guess, "", trial.text(NOTE))
    days = [(shop, day) for shop, one in BREAKS.items() for day in one[:2]]
    missing = [str(day) for _, day in days if not gives(text, day)]
    assert not missing, f"expected the note to give {', '.join(missing)}"
    values = [
        {"label": shop, "value": [str(day), f"{day:%d/%m}", f"{day.day}/{day.month}"]}
        for shop, day in days
    ]
    trial.check("labelled_value", file=NOTE, values=values, other_labels=["arcade"])


def check_short_note_says_why_not_station_arcade(trial: Trial) -> None:
    trial.check("legible", file=NOTE)
    why = ["landlord", "lessor", "owner", "Ludden Junction", "tenant", "no break", "no right"]
    trial.check("labelled_value", file=NOTE, values=[{"label": "arcade", "value": why}])
    text = trial.text(NOTE)
    rows = [line for line in text.lower().splitlines() if re.search(r"[|\t]", line)]
    rows = [row for row in rows if any(shop in row for shop in BREAKS)]
    assert len(set(rows)) == len(rows), "expected no shop's row twice"
    count = sum(any(map(str.isalnum, word)) for word in text.split())
    assert count <= 300, f"expected at most 300 words, but found {count}"
