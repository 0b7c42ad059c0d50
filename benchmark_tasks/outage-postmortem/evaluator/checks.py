import re
from functools import cache
from zipfile import ZipFile

from lxml import etree

from pytest_agentbench import Trial

REPORT = "run_outputs/INC-0482_postmortem.docx"
GOLD = "evaluator/gold_answer_reference.json"
HEADINGS = ["key facts", "summary", "timeline", "root cause", "lessons", "actions"]
PEOPLE = "yusra|halloway|teodor|vashti|nkechi|orlov|maelis|drummock"
LEFTOVERS = (
    r"\[fill in\]|guidance: (?:keep the|impact starts|sev1 is|three or|one event|one row|"
    "give the number|what helped)"
)
# Any wording of an event or an action has one of these.
EVENTS = {
    "2026-11-17 23:38": "4127|worker",
    "2026-11-17 23:44": "4131|banner|storefront",
    "2026-11-17 23:46": r"connection|database|\bdb\b",
    "2026-11-17 23:58": r"\bpag(?:e|ing)|alert|alarm|detect",
    "2026-11-18 00:11": "4131|banner|storefront",
    "2026-11-18 00:18": "restart|reboot",
    "2026-11-18 00:34": "4127|worker|booking-api",
}
ACTIONS = {
    "OPS-731": "deploy|pipeline|release",
    "OPS-732": r"\bpag(?:e|ing)|alert|alarm|80",
    "OPS-734": "run.?book",
}
TWO_ANSWERS = r"\D*[\d ,:-]+(?:utc|min\w*|requests)?,? or (?:sev ?)?\d"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def plain(text: str) -> str:
    return " ".join(re.sub("[‐‑‒–−]", "-", text).casefold().split())


def text_of(element: etree._Element) -> str:
    marks = {f"{W}p": " ", f"{W}br": " ", f"{W}tab": " ", f"{W}noBreakHyphen": "-"}
    parts = element.iter(f"{W}t", *marks)
    return plain("".join(marks.get(one.tag, one.text or "") for one in parts))


@cache
def body(trial: Trial) -> etree._Element:
    assert trial.document(REPORT).format == "docx"
    try:
        with ZipFile(trial.path(REPORT)) as archive:
            source = archive.read("word/document.xml")
        return etree.fromstring(source, etree.XMLParser(resolve_entities=False))
    except Exception as error:
        raise AssertionError(f"expected a Word document, but: {error}") from None


def sections(trial: Trial) -> dict[str, list[etree._Element]]:
    """The paragraphs and table rows under each of the template's headings."""
    found: dict[str, list[etree._Element]] = {}
    current: list[etree._Element] = []
    for element in body(trial).iter(f"{W}p", f"{W}tr"):
        if next(element.iterancestors(f"{W}tr"), None) is not None:
            continue
        if element.tag == f"{W}p" and text_of(element) in HEADINGS:
            current = found.setdefault(text_of(element), [])
        else:
            current.append(element)
    return found


def rows(trial: Trial, heading: str) -> list[list[str]]:
    found = sections(trial).get(heading, [])
    cells = ([text_of(cell) for cell in one.iter(f"{W}tc")] for one in found)
    return [row for row in cells if len(row) > 1]


def prose(trial: Trial, heading: str) -> str:
    return " ".join(map(text_of, sections(trial).get(heading, [])))


def fact(trial: Trial, label: str) -> str:
    facts = [row for row in rows(trial, "key facts") if row[0].startswith(plain(label))]
    # An added row, such as "Detected by", may start with the same word.
    closest = min((row[0] for row in facts), key=len, default=None)
    values = [row[1] for row in facts if row[0] == closest]
    assert len(values) == 1, f"expected one row {label!r} under Key facts, but found {values}"
    assert not re.match(TWO_ANSWERS, values[0]), f"expected one answer for {label!r}: {values[0]}"
    return values[0]


def moment(text: str) -> str:
    found = re.search(r"(\d{4}-\d\d-\d\d)[ t,]+(\d\d:\d\d)", text)
    return " ".join(found.groups()) if found else text


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+", re.sub(r"(?<=\d)[, .'](?=\d{3}\b)", "", text))


def check_template_is_filled_in(trial: Trial) -> None:
    assert list(sections(trial)) == HEADINGS
    assert re.findall(LEFTOVERS, plain(trial.text(REPORT))) == []
    for heading in ("summary", "lessons"):
        assert prose(trial, heading).strip(), f"expected text under {heading!r}"
    assert "inc-0482" in fact(trial, "Incident")
    assert re.search(r"site reliability|\bsre\b", fact(trial, "Prepared by"))
    trial.check("legible", file=REPORT)


def check_start_detection_and_end_in_utc(trial: Trial) -> None:
    gold = trial.json(GOLD)
    assert {label: moment(fact(trial, label)) for label in gold["times"]} == gold["times"]
    assert str(gold["duration_minutes"]) in numbers(fact(trial, "Duration"))


def check_counts_the_kiosks_but_not_the_load_test(trial: Trial) -> None:
    failed = trial.json(GOLD)["failed_customer_requests"]
    assert str(failed) in numbers(fact(trial, "Failed customer requests"))
    assert numbers(fact(trial, "Severity"))[:1] == ["2"]


def check_timeline_merges_the_logs(trial: Trial) -> None:
    events = [(moment(row[0]), row[1]) for row in rows(trial, "timeline")]
    times = [time for time, _ in events if re.fullmatch(r"[\d-]{10} [\d:]{5}", time)]
    assert times == sorted(times), "expected the oldest event first"
    assert len(set(events)) == len(events), "expected each event once"
    for time, event in trial.json(GOLD)["timeline"].items():
        told = " ".join(text for at, text in events if at == time)
        assert re.search(EVENTS[time], told), f"expected at {time}: {event}, but found {told!r}"


def check_root_cause_is_the_change_and_not_a_person(trial: Trial) -> None:
    assert "4127" in prose(trial, "root cause"), "expected CHG-4127 under Root cause"
    assert "connection" in prose(trial, "root cause"), "expected the mechanism under Root cause"
    assert re.findall(PEOPLE, plain(trial.text(REPORT))) == []


def check_actions_as_last_agreed(trial: Trial) -> None:
    actions = [
        (ticket[0].upper(), row)
        for row in rows(trial, "actions")
        if (ticket := re.search(r"ops-73[1-4]", row[0])) and len(row) >= 4
    ]
    expected = trial.json(GOLD)["actions"]
    assert sorted(ticket for ticket, _ in actions) == sorted(expected)
    for ticket, (_, action, owner, date, *_) in actions:
        team, due = expected[ticket]
        assert re.search(ACTIONS[ticket], action), f"expected {ticket}'s own action: {action!r}"
        assert plain(team) in owner, f"expected {team} to own {ticket}"
        assert due in date, f"expected {ticket} to be due on {due}"
        assert not re.match(TWO_ANSWERS, date), f"expected one date for {ticket}"
