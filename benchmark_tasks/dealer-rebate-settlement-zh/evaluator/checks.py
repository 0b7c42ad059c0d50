import re
from collections import defaultdict
from functools import cache
from string import ascii_uppercase

from pytest_agentbench import Trial

BOOK = "run_outputs/返利结算表.xlsx"
DECK = "run_outputs/返利汇报.pptx"
NOTICE = "run_outputs/结算通知_JX11.docx"
SHEET, CODE, RATE = "结算汇总", "经销商编号", "达成率"
MONEY = ["计返净额", "回款额", "基础返利", "回款奖励", "扣款", "已预付", "应付返利"]
# These may be shown with a minus, since they are subtracted.
DEDUCTED = ("扣款", "已预付")


def dealers(trial: Trial) -> dict:
    return trial.json("evaluator/gold_answer_reference.json")["dealers"]


def plain(value: object) -> str:
    return re.sub(r"[(（].*?[)）]|\s", "", "" if value is None else str(value)).upper()


def number(value: object, column: str) -> float:
    text = re.sub(r"[¥￥元,%\s]", "", "" if value is None else str(value)).replace("−", "-")
    if text in ("", "-", "–", "—"):
        return 0.0
    text = re.sub(r"^\((.*)\)$", r"-\1", text)
    assert re.fullmatch(r"[-+]?[\d.]+(e-?\d+)?", text), f"{column}应为数字，实为 {value!r}"
    found = float(text)
    if column == RATE and found > 5:
        return found / 100
    return abs(found) if column in DEDUCTED else found


def grid(trial: Trial, name: str) -> list[list]:
    page = trial.workbook(BOOK).sheet(name)
    assert page is not None, f"缺少工作表{name}"

    def value(row: int, column: int) -> object:
        cell = page.cell(row, column)
        # trial.cell makes a formula that cannot be worked out an error, and not a wrong answer.
        address = f"{ascii_uppercase[column - 1]}{row}"
        return trial.cell(BOOK, address, name) if cell.unknown else cell.value

    return [[value(row, column) for column in range(1, 27)] for row in range(1, 91)]


@cache
def rows(trial: Trial) -> list[dict]:
    cells = grid(trial, SHEET)
    for index, row in enumerate(cells):
        if CODE in (header := [plain(cell) for cell in row]):
            return [dict(zip(header, one, strict=True)) for one in cells[index + 1 :]]
    raise AssertionError(f"{SHEET}里没有{CODE}一列")


def row_of(trial: Trial, code: str) -> dict:
    found = [row for row in rows(trial) if plain(row[CODE]) == code]
    assert len(found) == 1, f"{code} 应有一行，实有 {len(found)} 行"
    return found[0]


def compare(trial: Trial, *columns: str) -> None:
    wrong = []
    for code, gold in dealers(trial).items():
        row = row_of(trial, code)
        for column in columns:
            assert column in row, f"缺少{column}一列"
            found = number(row[column], column)
            if abs(found - gold[column]) > (0.00011 if column == RATE else 0.5):
                wrong.append(f"{code} {column}应为 {gold[column]}，实为 {found}")
    assert not wrong, f"{len(wrong)} 处不符：" + "；".join(wrong[:6])


def states(trial: Trial, file: str, others: list, *spellings: dict) -> None:
    """Passes if the file gives any one of these spellings of a labelled value."""
    failures = []
    for value in spellings:
        rest = [label for label in others if label != value["label"]]
        try:
            return trial.check("labelled_value", file=file, values=[value], other_labels=rest)
        except AssertionError as failure:
            failures.append(failure)
    raise failures[0]


def check_net_sales_that_earn_a_rebate(trial: Trial) -> None:
    compare(trial, "计返净额")


def check_attainment_against_the_targets_in_force(trial: Trial) -> None:
    compare(trial, RATE)


def check_payments_for_goods(trial: Trial) -> None:
    compare(trial, "回款额")


def check_rebates_and_bonuses(trial: Trial) -> None:
    compare(trial, "基础返利", "回款奖励")


def check_deductions_and_advances(trial: Trial) -> None:
    compare(trial, *DEDUCTED)


def check_amounts_payable_with_names_and_totals(trial: Trial) -> None:
    compare(trial, "应付返利")
    gold = dealers(trial)
    for code, one in gold.items():
        name = plain(row_of(trial, code).get("经销商名称"))
        assert one["经销商名称"][:4] in name, f"{code} 应为{one['经销商名称']}，实为{name}"
    totals = [row for row in rows(trial) if "合计" in map(plain, row.values())]
    assert totals, "缺少合计行"
    for column in MONEY:
        expected = sum(one[column] for one in gold.values())
        found = number(totals[0].get(column), column)
        assert abs(found - expected) < 2, f"{column}合计应为 {expected:.2f}，实为 {found}"
    trial.check("legible", file=BOOK, keywords=["应付返利", "JX14"])


def check_deck_gives_the_total_and_the_regions(trial: Trial) -> None:
    amounts = defaultdict(float)
    for one in dealers(trial).values():
        amounts[one["大区"]] += one["应付返利"]
    amounts["合计"] = sum(amounts.values())
    for label, amount in amounts.items():
        in_wan = {"label": label, "value": amount / 10000, "tolerance": 0.011}
        in_yuan = {"label": label, "value": amount, "tolerance": 110}
        states(trial, DECK, list(amounts), in_wan, in_yuan)


def check_deck_names_those_below_the_threshold(trial: Trial) -> None:
    trial.check("page_count", file=DECK, min=3, max=5)
    trial.check("legible", file=DECK, keywords=["应付返利合计"])
    values = [
        {"label": [one["经销商名称"][:4], code], "value": one[RATE] * 100}
        for code, one in dealers(trial).items()
        if one[RATE] < 0.8
    ]
    trial.check("labelled_value", file=DECK, values=values, tolerance=0.051)


def check_notice_gives_the_dealers_figures(trial: Trial) -> None:
    gold = dealers(trial)["JX11"]
    labels = [RATE, *(label for label in MONEY if label != "回款额")]
    for label in labels:
        value = {"label": label, "value": gold[label], "tolerance": 0.5}
        if label == RATE:
            value |= {"value": gold[label] * 100, "tolerance": 0.011}
        negative = [value | {"value": -gold[label]}] * (label in DEDUCTED)
        states(trial, NOTICE, labels, value, *negative)


def check_notice_has_the_deadline_and_no_other_dealer(trial: Trial) -> None:
    names = {code: one["经销商名称"][:4] for code, one in dealers(trial).items()}
    trial.check("legible", file=NOTICE, keywords=[names.pop("JX11"), "澄岚净水设备有限公司"])
    deadline = {"label": "确认截止日", "value": "2026-02-06"}
    trial.check("labelled_value", file=NOTICE, values=[deadline])
    trial.check("not_contain", file=NOTICE, keywords=[*names, *names.values()])
