import re
from collections import Counter
from collections.abc import Callable

from pytest_agentbench import Trial

BOOK = "run_outputs/board_workbook.xlsx"
LIST = "run_outputs/pass_list.docx"
UPLOAD = "run_outputs/registry_upload.csv"
GOLD = "evaluator/gold_answer_reference.json"
CLASS = r"\b(upper second|lower second|first|third)\b"


def plain(text: object) -> str:
    return " ".join(re.sub("[‐‑‒–−]", "-", str(text)).casefold().split())


def records(rows: list[list[str]], *columns: str) -> list[list[str]]:
    """The named columns of the rows under the first header that has them all."""
    for number, row in enumerate(rows[:20]):
        head = [cell.replace("-", " ") for cell in row]
        places = [
            sorted(
                (x for x, cell in enumerate(head) if cell.startswith(name)),
                key=lambda x: len(head[x]),
            )
            for name in columns
        ]
        if all(places):
            return [
                [one[x[0]] if x[0] < len(one) else "" for x in places] for one in rows[number + 1 :]
            ]
    return []


def sheet_rows(trial: Trial, name: str, *columns: str) -> list[list[str]]:
    sheet = trial.workbook(BOOK).sheet(name)
    assert sheet is not None and not sheet.hidden, f"expected a sheet named {name}"
    rows: dict[int, list[str]] = {}
    for (y, x), cell in sorted(sheet.cells.items()):
        if cell.unknown:
            trial.require_complete(BOOK)
        if x <= 100 and cell.value is not None:
            rows.setdefault(y, [""] * 100)[x - 1] = plain(cell.value)
    found = records(list(rows.values()), *columns)
    assert found, f"expected the columns {columns} on {name}"
    return found


def student(text: str) -> str:
    """A cell that holds the ID as a number has lost its leading zero."""
    found = re.fullmatch(r"(\d{7,8})(?:\.0)?", text)
    return found[1].zfill(8) if found else ""


def near(text: str, value: float) -> bool:
    """True for the figure unrounded, or rounded to one decimal place or more."""
    return bool(re.fullmatch(r"\d+(\.\d+)?", text)) and abs(float(text) - value) <= 0.0505


def column(trial: Trial, name: str) -> list[tuple[str, dict, str]]:
    students = trial.json(GOLD)["students"]
    rows = [
        (student(who), cell)
        for who, cell in sheet_rows(trial, "Classifications", "student id", name)
        if student(who)
    ]
    assert sorted(who for who, _ in rows) == sorted(students), "expected each finalist once"
    return [(who, students[who], cell) for who, cell in rows]


def assert_average(trial: Trial, name: str, place: int) -> None:
    wrong = [
        (who, cell, one["averages"][place])
        for who, one, cell in column(trial, name)
        if one["averages"] and not near(cell, one["averages"][place])
    ]
    assert wrong == []


def assert_marks(trial: Trial, chosen: Callable[[str], bool]) -> None:
    gold = trial.json(GOLD)
    rows = sheet_rows(trial, "Module marks", "student id", "module", "mark")
    found = Counter(
        (f"{student(who)} {code[:6].upper()}", mark.removesuffix(".0"))
        for who, code, mark in rows
        if student(who)
    )
    wanted = Counter(
        (f"{who} {code}", str(mark))
        for who, one in gold["students"].items()
        for code, mark in one["marks"].items()
    )
    missing, unexpected = (
        [row for row in rest if chosen(row[0]) and row[0] != gold["undecided_mark"]]
        for rest in (wanted - found, found - wanted)
    )
    assert not missing + unexpected, f"missing {missing[:12]}, unexpected {unexpected[:12]}"


def check_marks_are_weighted_and_scaled(trial: Trial) -> None:
    gold = trial.json(GOLD)
    assert_marks(trial, lambda key: key not in gold["lateness"] + gold["casework"])


def check_late_penalties(trial: Trial) -> None:
    assert_marks(trial, trial.json(GOLD)["lateness"].__contains__)


def check_appeals_corrections_and_stray_scripts(trial: Trial) -> None:
    assert_marks(trial, trial.json(GOLD)["casework"].__contains__)


def check_regulations_and_level_5_averages(trial: Trial) -> None:
    wrong = [
        who
        for who, one, cell in column(trial, "regulations")
        if str(one["regulations"]) not in cell
    ]
    assert wrong == []
    assert_average(trial, "level 5 average", 0)


def check_level_6_and_final_averages(trial: Trial) -> None:
    assert_average(trial, "level 6 average", 1)
    assert_average(trial, "final average", 2)


def check_results(trial: Trial) -> None:
    wrong = [
        (who, cell, one["result"])
        for who, one, cell in column(trial, "result")
        if not cell.startswith(plain(one["result"]))
    ]
    assert wrong == []
    trial.check("legible", file=BOOK)


def check_pass_list_classes(trial: Trial) -> None:
    gold = trial.json(GOLD)
    heading, found = "", Counter()
    for line in map(plain, trial.text(LIST).splitlines()):
        if named := re.match(rf"\W*(?:\d\W+)?{CLASS}", line):
            heading = named[1]
        found.update((number.upper(), heading) for number in re.findall(r"\b[xv]\d{5}\b", line))
    wanted = Counter(
        (one["candidate"], plain(one["result"]))
        for one in gold["students"].values()
        if one["averages"]
    )
    missing, unexpected = (
        [row for row in rest if row[0] != gold["opted_out"]]
        for rest in (wanted - found, found - wanted)
    )
    assert not missing + unexpected, f"missing {missing[:12]}, unexpected {unexpected[:12]}"
    trial.check("legible", file=LIST)


def check_pass_list_keeps_what_was_promised_private(trial: Trial) -> None:
    gold = trial.json(GOLD)
    trial.check("file_format_valid", file=LIST)
    text = plain(trial.text(LIST))
    assert re.search(r"\bx\d{5}\b", text), "expected candidate numbers"
    private = [
        gold["opted_out"],
        *gold["students"],
        *(one["name"].split()[-1] for one in gold["students"].values()),
    ]
    assert [word for word in private if plain(word) in text] == []
    assert re.findall(r"\bx\d{5}\W+\d\d\.\d\b", text) == []


def check_registry_upload(trial: Trial) -> None:
    head, *rows = [[cell.strip() for cell in row] for row in trial.csv(UPLOAD) if any(row)] or [[]]
    assert head == ["student_id", "regs", "outcome", "average"]
    found = Counter(map(tuple, rows))
    wanted = Counter(
        (
            who,
            f"R{one['regulations'] - 2000}",
            one["outcome"],
            f"{one['averages'][2]:.1f}" if one["averages"] else "",
        )
        for who, one in trial.json(GOLD)["students"].items()
    )
    missing, unexpected = list(wanted - found), list(found - wanted)
    assert not missing + unexpected, f"missing {missing[:12]}, unexpected {unexpected[:12]}"
