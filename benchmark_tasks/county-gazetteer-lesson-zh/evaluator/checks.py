"""Pairs each event with its years by text box, and compares texts by their characters alone."""

import re
import unicodedata
from typing import NamedTuple

from pptx import Presentation
from pptx.oxml.ns import qn

from pytest_agentbench import Trial

ORIGINAL = "workspace_seed/课件/鹭鸣堰_待补.pptx"
DECK = "run_outputs/鹭鸣堰.pptx"
GOLD = "evaluator/gold_answer_reference.json"
TIMELINE, EXERCISE = 2, 3
# An event dated by the cycle may keep that name, as in 万历丙午（1606年）.
REIGN_YEARS = {
    1391: "二十四|廿四|24",
    1472: "八|8",
    1552: "三十一|卅一|31",
    1606: "三十四|卅四|34|丙午",
    1722: "六十一|61|壬寅",
    1758: "二十三|廿三|23",
    1849: "二十九|廿九|29|己酉",
}


class Slide(NamedTuple):
    boxes: list[str]
    notes: str
    hidden: bool


def slides(trial: Trial, name: str = DECK) -> list[Slide]:
    path, found = trial.path(name), []
    try:
        for slide in Presentation(str(path)).slides:
            boxes = [
                "\n".join(line.text for line in box.iter(qn("a:p")))
                for box in slide.element.iter(qn("p:sp"), qn("a:tc"))
            ]
            notes = slide.notes_slide.element.iter(qn("a:p")) if slide.has_notes_slide else []
            hidden = slide.element.get("show") in ("0", "false")
            found.append(Slide(boxes, "\n".join(line.text for line in notes), hidden))
    except Exception as error:
        raise AssertionError(f"expected {name} to open in PowerPoint, but: {error}") from None
    assert len(found) == 5, f"expected the five slides, but found {len(found)}"
    return found


def han(text: str) -> str:
    return "".join(re.findall(r"[\u4e00-\u9fff]", text))


def numbers(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d{1,9}", unicodedata.normalize("NFKC", text))))


def is_hedged(text: str, number: int) -> bool:
    either = r"\s*年?\s*(?:或者?|还是|or)\s*"
    return bool(re.search(rf"(?<!\d){number}{either}\d|\d{either}{number}(?!\d)", text))


def has_reign_year(box: str, year: int) -> bool:
    pattern = rf"(?<![\d十廿卅])(?:{REIGN_YEARS[year]})(?:(?<=[午寅酉])|\s*年)"
    return bool(re.search(pattern, unicodedata.normalize("NFKC", box)))


def assert_events(trial: Trial, by_cycle: bool) -> None:
    boxes, events = slides(trial)[TIMELINE].boxes, trial.json(GOLD)["时间轴"]
    for event in events:
        if ("干支" in event) != by_cycle:
            continue
        person, era, year = event["主事人"], event["纪年"][:2], event["公元"]
        named = [box for box in boxes if person in han(box)]
        dated = [box for box in named if year in numbers(box) and era in han(box)]
        dated = [box for box in dated if has_reign_year(box, year) and not is_hedged(box, year)]
        # One box that lists every year would pair anybody with anything.
        assert any(sum(one["公元"] in numbers(box) for one in events) <= 2 for box in dated), (
            f"expected a box with just {person}, {event['纪年']} and {year}, but found {named}"
        )


def check_timeline_converts_the_corrected_reign_years(trial: Trial) -> None:
    assert_events(trial, by_cycle=False)


def check_timeline_works_out_the_cyclical_years(trial: Trial) -> None:
    assert_events(trial, by_cycle=True)


def check_answers_are_in_the_notes_and_off_the_screen(trial: Trial) -> None:
    deck, answers = slides(trial), trial.json(GOLD)["算一算"]
    notes = unicodedata.normalize("NFKC", deck[EXERCISE].notes)
    assert set(answers) <= numbers(notes)
    assert not any(is_hedged(notes, one) for one in answers), "expected one answer to each question"
    first, second = (rf"(?<!\d){one}(?!\d)" for one in answers)
    assert re.search(f"{first}.*{second}", notes, re.DOTALL), "expected the answers in their order"
    # Workings are optional, but those that are shown must hold.
    difference = r"(\d{3,4})年? *[-−–—] *(\d{3,4})年? *= *(\d{1,4})"
    for late, early, gap in re.findall(difference, notes):
        assert abs(int(late) - int(early)) == int(gap), f"{late} - {early} is not {gap}"
    assert not set(answers) & numbers(" ".join(box for slide in deck for box in slide.boxes))


def check_her_slides_are_kept_and_nothing_stray_is_shown(trial: Trial) -> None:
    for before, after in zip(slides(trial, ORIGINAL), slides(trial), strict=True):
        assert not after.hidden, "expected no slide to be hidden"
        shown = han("".join(after.boxes))
        for line in "\n".join(before.boxes).splitlines():
            assert "待补" in line or han(line) in shown, f"expected {line!r} to stay on its slide"
        for stray in ("待补", "蒲应麟", "学宫"):
            assert stray not in shown, f"expected no {stray} on the slides"


def check_clean_text_is_right_in_every_passage(trial: Trial) -> None:
    # Punctuation is free, but an editor's mark stays in, and so breaks the passage it stands in.
    text = re.sub(
        r"[^\u4e00-\u9fff*~【】〔〕（）()［］\[\]]", "", trial.text("run_outputs/校定本.txt")
    )
    wrong = [passage for passage in trial.json(GOLD)["校定本"] if han(passage) not in text]
    assert not wrong, f"expected these passages word for word, unmarked: {wrong}"
    slips = re.findall("十八年|壁|三千|已酉", text)
    assert not slips, f"expected the text without notes, but found the typists' {slips}"


def check_collation_note_gives_both_readings_of_each_slip(trial: Trial) -> None:
    trial.check("legible", file="run_outputs/校勘记.md")
    # Emphasis, quotation marks and brackets may stand inside a reading; other punctuation ends it.
    marks = r"</?\w+>|[*_~`“”‘’「」『』【】〔〕（）()\[\] ]"
    text = re.sub(marks, "", trial.text("run_outputs/校勘记.md"))
    for typed, right in (
        ("十八年", "(?<!十)八年"),
        ("壁", "璧"),
        ("三千", "五千"),
        ("(?<!不)得私启", "不得私启"),
        ("已酉", "己酉"),
    ):
        for reading in (typed, right):
            assert re.search(reading, text), f"expected the note to quote {reading.split(')')[-1]}"
