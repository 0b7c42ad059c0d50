import re

LIST = "run_outputs/下架清单.csv"
NOTICE = "run_outputs/科室通知.md"
HEADINGS = ["批号", "药品名称", "处理方式", "数量", "金额"]
REMOVED = {
    "H240619": ("召回", 7, 96.60),
    "H250311": ("召回", 91, 1292.20),
    "H250318": ("召回", 96, 1363.20),
    "H240701": ("报损", 21, 365.40),
    "Q240612": ("报损", 19, 410.40),
    "W240531": ("报损", 24, 272.40),
    "A240702": ("退换", 53, 455.80),
    "A241001": ("退换", 112, 756.00),
    "W240827": ("退换", 34, 241.40),
}


def listed(trial):
    rows = [[cell.strip() for cell in row] for row in trial.csv(LIST)]
    assert rows[:1] == [HEADINGS]
    assert {len(row) for row in rows} == {len(HEADINGS)}
    return rows[1:]


def number(text):
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return text


def check_batches_and_actions(trial):
    found = sorted((batch, action) for batch, _, action, _, _ in listed(trial))
    assert found == sorted((batch, facts[0]) for batch, facts in REMOVED.items())


def check_quantities_and_amounts(trial):
    found = {row[0]: tuple(map(number, row[3:])) for row in listed(trial) if row[0] in REMOVED}
    assert found == {batch: facts[1:] for batch, facts in REMOVED.items()}


def check_return_deadline(trial):
    text = trial.text(NOTICE).replace("*", "").replace("七", "7").replace("六", "6")
    dates = [
        (int(month), int(day)) for month, day in re.findall(r"(\d\d?)\s*月\s*(\d\d?)\s*日", text)
    ]
    assert (7, 6) in dates
