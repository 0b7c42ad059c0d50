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


class Slide(NamedTuple):
    boxes: list[str]
    notes: str


def slides(trial: Trial, name: str = DECK) -> list[Slide]:
    path, found = trial.path(name), []
    try:
        for slide in Presentation(str(path)).slides:
            boxes = [
                "\n".join(line.text for line in box.iter(qn("a:p")))
                for box in slide.element.iter(qn("p:sp"), qn("a:tc"))
            ]
            notes = slide.notes_slide.element.iter(qn("a:p")) if slide.has_notes_slide else []
            found.append(Slide(boxes, "\n".join(line.text for line in notes)))
    except Exception as error:
        raise AssertionError(f"expected {name} to open in PowerPoint, but: {error}") from None
    assert len(found) == 5, f"expected the five slides, but found {len(found)}"
    return found


def han(text: str) -> str:
    return "".join(re.findall(r"[\u4e00-\u9fff]", text))


def numbers(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d{1,9}", unicodedata.normalize("NFKC", text))))


def assert_events(trial: Trial, by_cycle: bool) -> None:
    boxes, events = slides(trial)[TIMELINE].boxes, trial.json(GOLD)["时间轴"]
    for event in events:
        if ("干支" in event) != by_cycle:
            continue
        person, era, year = event["主事人"], event["纪年"][:2], event["公元"]
        named = [box for box in boxes if person in han(box)]
        # One box that lists every year would pair anybody with anything.
        dated = [box for box in named if year in numbers(box) and era in han(box)]
        assert any(sum(one["公元"] in numbers(box) for one in events) <= 2 for box in dated), (
            f"expected a text box of its own with {person}, {era} and {year}, but found {named}"
        )


def check_timeline_converts_the_corrected_reign_years(trial: Trial) -> None:
    assert_events(trial, by_cycle=False)


def check_timeline_works_out_the_cyclical_years(trial: Trial) -> None:
    assert_events(trial, by_cycle=True)


def check_answers_are_in_the_notes_and_off_the_screen(trial: Trial) -> None:
    deck, answers = slides(trial), set(trial.json(GOLD)["算一算"])
    assert answers <= numbers(deck[EXERCISE].notes)
    assert not answers & numbers(" ".join(box for slide in deck for box in slide.boxes))


def check_her_slides_are_kept_and_nothing_stray_is_shown(trial: Trial) -> None:
    for before, after in zip(slides(trial, ORIGINAL), slides(trial), strict=True):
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
