import re
from itertools import pairwise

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
DRUGS = {
    "氨溴索": ("H240619", "H250311", "H250318"),
    "布洛芬": ("H240701",),
    "阿托伐他汀": ("Q240612",),
    "硝苯地平": ("W240531",),
    "阿莫西林": ("A240702",),
    "二甲双胍": ("A241001",),
    "氯雷他定": ("W240827",),
}
DAY = r"\d+月\d+日"
DEADLINE = "[交退送还前]|截止|截至|期限|时限|最[迟晚]|[迟晚]于"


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


def check_batches_names_and_actions(trial):
    found = sorted((batch, action) for batch, _, action, _, _ in listed(trial))
    assert found == sorted((batch, facts[0]) for batch, facts in REMOVED.items())
    names = {batch: name for batch, name, *_ in listed(trial)}
    for drug, batches in DRUGS.items():
        for batch in batches:
            assert drug in names[batch], f"expected {batch} to be {drug}, but found {names[batch]}"


def check_quantities_and_amounts(trial):
    found = {row[0]: tuple(map(number, row[3:])) for row in listed(trial) if row[0] in REMOVED}
    assert found == {batch: facts[1:] for batch, facts in REMOVED.items()}
    for *_, amount in listed(trial):
        assert re.fullmatch(r"[\d,]+\.\d\d", amount), f"expected two decimals, but found {amount}"


def check_return_deadline(trial):
    text = re.sub(r"[*_ \t\u3000]", "", trial.text(NOTICE)).replace("七", "7").replace("六", "6")
    text = re.sub(r"(?<!\d)0(?=\d[月日])", "", text)
    text = re.sub(rf"{DAY}(?:或者?|or)(?:\d+月)?\d+日", "", text)
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    # A heading or a table's header may say what the date on the next line is.
    told = [above + line for above, line in pairwise(["", *lines]) if "7月6日" in line]
    assert any(re.search(DEADLINE, one) for one in told), "expected 7月6日 as the day to hand in by"
    asked = re.findall(rf"({DAY})(?:[（(].{{1,6}}[）)])?[之以]?前[^，。；\n]{{0,12}}回药库", text)
    assert set(asked) <= {"7月6日"}, f"expected one deadline, but found {asked}"
