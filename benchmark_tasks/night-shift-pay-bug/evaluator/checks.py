import re
from decimal import Decimal
from functools import cache

from pytest_agentbench import Trial

REPO = "/workspace/payroll"
GOLD = "evaluator/gold_answer_reference.json"
SHIFTS = "evaluator/gold_shifts.json"
# The office server has no time zone database, whatever the sandbox has.
SERVER = f"export PYTHONTZPATH= PYTHONDONTWRITEBYTECODE=1; cd {REPO} || exit; "


@cache
def payroll(trial: Trial) -> tuple[dict[str, str], str]:
    """The pay for each unseen shift, and what went wrong if there is none."""
    shifts = [shift for group in trial.json(SHIFTS).values() for shift in group]
    rows = [f"S{number},{shift.replace(' ', ',')}" for number, shift in enumerate(shifts, 2001)]
    done = trial.run(
        SERVER + "cat > /tmp/shifts.csv && python3 -m shiftpay /tmp/shifts.csv",
        stdin="\n".join(["shift_id,staff_id,date,start,end", *rows, ""]),
        timeout=30,
    )
    lines = done.stdout.replace('"', "").splitlines()
    if done.exit_code or lines[:1] != ["shift_id,staff_id,date,pay"]:
        return {}, f"exit status {done.exit_code}, output {lines[:1]}, {done.stderr[-300:]}"
    pay = dict(line.rpartition(",")[::2] for line in lines)
    keys = (row.rsplit(",", 2)[0] for row in rows)
    return {shift: pay.get(key, "") for shift, key in zip(shifts, keys, strict=True)}, ""


def is_amount(text: str, amount: object) -> bool:
    number = re.fullmatch(r"£?\s*([0-9]+(?:\.[0-9]+)?)", text.strip())
    return number is not None and abs(Decimal(number[1]) - Decimal(str(amount))) < Decimal("0.001")


def assert_paid(trial: Trial, *groups: str) -> None:
    paid, trouble = payroll(trial)
    assert not trouble, f"expected the command to work as before, but got {trouble}"
    wrong = [
        f"{shift}: expected {due}, but found {paid[shift]!r}"
        for group in groups
        for shift, due in trial.json(SHIFTS)[group].items()
        if not is_amount(paid[shift], due)
    ]
    assert not wrong, "; ".join(wrong)


def check_pays_across_midnight(trial: Trial) -> None:
    assert_paid(trial, "midnight", "holidays")


def check_pays_shifts_that_start_before_six(trial: Trial) -> None:
    assert_paid(trial, "small hours")


def check_pays_when_the_clocks_go_back(trial: Trial) -> None:
    assert_paid(trial, "autumn")


def check_pays_when_the_clocks_go_forward(trial: Trial) -> None:
    assert_paid(trial, "spring")


def check_tests_catch_the_old_code(trial: Trial) -> None:
    # The old code comes back, but tests that were put inside the package stay.
    done = trial.run(
        SERVER + "python3 -m unittest >&2; new=$?; "
        "find shiftpay -type f ! -path '*/test*' -delete; cp -r /evaluator/. shiftpay; "
        'python3 -m unittest >/dev/null 2>&1; echo "$new $?"',
        files="workspace_seed/payroll/shiftpay",
        timeout=60,
    )
    assert done.stdout.startswith("0 "), f"expected the tests to pass: {done.stderr[-400:]}"
    assert done.stdout.split() != ["0", "0"], (
        "expected a test to fail on the old code, but none did"
    )


def check_arrears_with_the_record_untouched(trial: Trial) -> None:
    rows = [[cell.strip() for cell in row] for row in trial.csv("run_outputs/arrears.csv")]
    assert rows, "expected rows in arrears.csv, but it is empty"
    found = [dict(zip(map(str.lower, rows[0]), row, strict=False)) for row in rows[1:]]
    owed = {one["staff_id"]: one for one in trial.json(GOLD)["arrears"]}
    assert sorted(row.get("staff_id", "") for row in found) == sorted(owed)
    for row in found:
        expected = owed[row["staff_id"]]
        assert row.get("name") == expected["name"]
        assert is_amount(row.get("arrears", ""), expected["arrears"]), f"{row} is not {expected}"
    record = "payroll/paid/2026-10.csv"
    assert trial.text(f"run_workspace/{record}") == trial.text(f"workspace_seed/{record}")
    assert trial.exists("run_workspace/payroll/README.md"), "expected the README to be kept"


def check_explanation_says_why_who_and_how_much(trial: Trial) -> None:
    note, gold = "run_outputs/explanation.md", trial.json(GOLD)
    trial.check("legible", file=note)
    owed = [
        {"label": [*one["name"].split(), one["staff_id"]], "value": one["arrears"]}
        for one in gold["arrears"]
    ]
    # The cook shares a first name with a night carer, and is owed nothing.
    trial.check("labelled_value", file=note, values=owed, other_labels=["Ilse Farnham"])
    words = ["total", "owe", "arrears", "underpa", "short", "together", "overall", "all", "£"]
    trial.check("labelled_value", file=note, values=[{"label": words, "value": gold["total"]}])
    text = trial.text(note)
    for table in re.findall(r"(?m)(?:^.*[|\t].*\n?)+", text):
        for one in gold["arrears"]:
            rows = [row for row in table.splitlines() if one["name"] in row]
            rows = [row for row in rows if f"{one['arrears']:.2f}" in row]
            assert len(set(rows)) == len(rows), f"expected {one['name']}'s row only once"
    # The causes may be put in any words, but not without the days or the clocks.
    for cause in (
        r"midnight|sunday|saturday|weekend",
        r"clock|daylight|summer ?time|bst|extra hour",
    ):
        assert re.search(cause, text.lower()), f"expected what went wrong, with one of: {cause}"
