import re
import unicodedata
from datetime import date
from itertools import pairwise

from pytest_agentbench import Trial

BOOK = "run_outputs/第三站清单.xlsx"
LETTER = "run_outputs/投保申报函.docx"
SLIDES = "run_outputs/换展说明.pptx"
GOLD = "evaluator/gold_answer_reference.json"
ID = r"Z\d\d(?!\d)"
# Allows for rounding the foot-candle, and is far below the smallest mistake.
LUX_HOURS = 60


def plain(value: object) -> str:
    return re.sub(r"[^\S\n]", "", unicodedata.normalize("NFKC", str(value)))


def heading(value: object) -> str:
    return re.sub(r"\(.*\)|\n", "", plain(value))


def table(trial: Trial, name: str, key: str) -> dict[str, dict]:
    """Each object's cells by heading. Titles, notes and a total may stand around them."""
    sheets = [one for one in trial.workbook(BOOK).sheets if plain(one.name) == name]
    assert sheets and not sheets[0].hidden, f"expected a visible sheet {name}"
    grid: dict[int, dict] = {}
    for (row, column), cell in sorted(sheets[0].cells.items()):
        if cell.value not in (None, ""):
            grid.setdefault(row, {})[column] = cell
    head, found = {}, {}
    for cells in grid.values():
        if not head:
            names = {heading(cell.value): at for at, cell in cells.items()}
            head = names if key in names else {}
            continue
        row = {title: cells[at] for title, at in head.items() if at in cells}
        if key in row and len(row) > 1 and (named := re.match(ID, plain(row[key].value))):
            assert named[0] not in found, f"expected one row for {named[0]}"
            found[named[0]] = row
    return found


def numbers(text: object) -> list[float]:
    normal = unicodedata.normalize("NFKC", str(text).replace("，", " "))
    return [float(one.replace(",", "")) for one in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", normal)]


def is_near(cell: object, wanted: float, margin: float) -> bool:
    found = numbers(cell.value)
    return len(found) == 1 and abs(found[0] - wanted) <= margin


def gives(text: str, wanted: str) -> bool:
    day = date.fromisoformat(wanted)
    spaced = re.sub(r"\s*([年月])\s*", r"\1", unicodedata.normalize("NFKC", text))
    return bool(re.search(rf"(?<!\d)0?{day.month}[月/.-]0?{day.day}(?!\d)", spaced))


def gives_the_count(trial: Trial, file: str) -> None:
    count = len(trial.json(GOLD)["objects"])
    text = unicodedata.normalize("NFKC", trial.text(file))
    pattern = rf"(?<![\dZ.])(?<!\d,){count}(?![,.]?\d)"
    assert re.search(pattern, text), f"expected {file} to give {count} objects"


def expect_values(trial: Trial, lenders: set[str]) -> None:
    rows = table(trial, "展品清单", "展品号")
    wrong = {
        key: one["value"]
        for key, one in trial.json(GOLD)["objects"].items()
        if one["lender"] in lenders
        and not (key in rows and is_near(rows[key]["保险价值"], one["value"], 1))
    }
    assert not wrong, f"expected these insured values: {wrong}"


def repeats_no_row(trial: Trial, file: str) -> None:
    lines = trial.document(file).outline.splitlines()
    twice = [a for a, b in pairwise(lines) if a == b and re.search("[\t|]", a) and numbers(a)]
    assert not twice, f"expected each row once, but found {twice} twice"


def check_lists_just_the_objects_that_travel(trial: Trial) -> None:
    rows, gold = table(trial, "展品清单", "展品号"), trial.json(GOLD)["objects"]
    assert sorted(rows) == sorted(gold)
    for key, one in gold.items():
        assert one["name"] in re.sub("[《》]", "", plain(rows[key]["名称"].value))
    trial.check("legible", file=BOOK)


def check_values_as_the_letters_left_them(trial: Trial) -> None:
    expect_values(trial, {"青崖博物院", "鹤汀美术馆"})


def check_values_in_yen_by_the_piece_and_of_our_own(trial: Trial) -> None:
    expect_values(trial, {"松籁文库", "听雨楼", "栖梧博物馆"})


def check_which_objects_rotate_and_what_replaces_them(trial: Trial) -> None:
    rows = table(trial, "换展", "撤下展品号")
    found = {key: re.findall(ID, plain(row["换上展品号"].value))[:1] for key, row in rows.items()}
    assert found == {key: [one["spare"]] for key, one in trial.json(GOLD)["rotations"].items()}


def check_light_received_so_far(trial: Trial) -> None:
    rows = table(trial, "换展", "撤下展品号")
    for key, one in trial.json(GOLD)["rotations"].items():
        cell = rows[key]["前两站受光量"]
        assert is_near(cell, one["dose"], LUX_HOURS), f"expected {one['dose']} for {key}"


def check_rotation_dates(trial: Trial) -> None:
    rows = table(trial, "换展", "撤下展品号")
    for key, one in trial.json(GOLD)["rotations"].items():
        cell = rows[key]["换展日期"]
        serial = (date.fromisoformat(one["date"]) - date(1899, 12, 30)).days
        right = cell.value == serial or gives(f"{cell.value} ; {cell.shown}", one["date"])
        assert right, f"expected {one['date']} for {key}, but found {cell.shown}"


def check_letter_gives_subtotals_total_and_premium(trial: Trial) -> None:
    gold, own = trial.json(GOLD), ["栖梧", "我馆", "本馆", "自有"]
    labels = {"栖梧博物馆": own, "听雨楼": ["听雨楼", "闻人岱川", "私人收藏"]}
    values = [{"label": labels.get(k, k[:2]), "value": v} for k, v in gold["subtotals"].items()]
    trial.check("labelled_value", file=LETTER, values=values, tolerance=3)
    trial.check("number_near", file=LETTER, value=gold["total"], tolerance=3)
    trial.check("number_near", file=LETTER, value=gold["premium"], tolerance=1)


def check_letter_gives_what_else_the_policy_asks(trial: Trial) -> None:
    gold = trial.json(GOLD)
    trial.check("legible", file=LETTER, keywords=[gold["policy"]])
    gives_the_count(trial, LETTER)
    repeats_no_row(trial, LETTER)
    for day in gold["period"]:
        assert gives(trial.text(LETTER), day), f"expected the date {day}"
    values = [{"label": name, "value": value} for name, value in gold["large"].items()]
    trial.check("labelled_value", file=LETTER, values=values, tolerance=1)


def check_slides_give_the_count_and_each_rotation(trial: Trial) -> None:
    gives_the_count(trial, SLIDES)
    repeats_no_row(trial, SLIDES)
    lines = trial.document(SLIDES).outline.splitlines()
    lines = [one for one in lines if not re.search(r"[\d日]\s*(?:或|or)\s*\d+[月/]", one)]
    for key, one in trial.json(GOLD)["rotations"].items():
        assert any(
            {key, one["spare"]} <= set(re.findall(ID, line)) and gives(line, one["date"])
            for line in lines
        ), f"expected a row with {one['date']}, {key} and {one['spare']}"


def check_slides_are_fit_for_volunteers(trial: Trial) -> None:
    gold = trial.json(GOLD)
    trial.check("page_count", file=SLIDES, min=3, max=5)
    trial.check("legible", file=SLIDES)
    text = trial.text(SLIDES)
    assert not re.search("(?<!新)闻人", text), "expected the private lender to go unnamed"
    assert not re.findall(r"\d\s*[万亿]?\s*日?元|[¥￥]\s*\d", text), "expected no sums of money"
    sums = {gold["total"], *gold["subtotals"].values()}
    assert not (sums | {one["value"] for one in gold["objects"].values()}) & set(numbers(text))
