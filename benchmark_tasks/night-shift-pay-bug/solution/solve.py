"""Fix the payroll, run October again and report. The options make the mistakes in wrong/."""

import argparse
import csv
import re
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from docx import Document

REPO = Path("payroll")
TESTS = """
    def test_saturday_night_runs_into_sunday(self) -> None:
        self.assertEqual(pay("2026-10-10 21:00", "2026-10-11 07:00"), "162.00")

    def test_start_after_midnight(self) -> None:
        self.assertEqual(pay("2026-10-14 00:00", "2026-10-14 06:00"), "90.00")

    def test_clocks_go_back(self) -> None:
        self.assertEqual(pay("2026-10-24 21:00", "2026-10-25 07:00"), "180.00")

    def test_clocks_go_forward(self) -> None:
        self.assertEqual(pay("2027-03-27 21:00", "2027-03-28 07:00"), "156.00")
"""
NOTE = """# October pay: what went wrong

Bronwen, the carers are right. We owe **£{total}** to {count} people, to go in next month's pay.

| Who | Owed | Shifts underpaid (October start dates) |
|---|---:|---|
{rows}

## Why it happened

The timesheets were right. The program made three mistakes against the fifth edition of the staff
agreement, which came into force on 1 October. (The file named revised is the old fourth edition.)

1. **It paid a whole night by the day it started.** The hours after midnight on a Saturday night
   are Sunday hours and earn 50% extra, but were paid as Saturday's (clause 3.1).
2. **It missed the extra hour when the clocks went back** on 25 October (clause 4.2).
3. **It gave no night rate to a shift that starts after midnight.**

## Nobody has to pay anything back

The first mistake also overpaid Sunday nights, by £{overpaid} in all. Under clause 5.2 we neither
recover that nor take it off anyone's arrears.

## From now on

The program is fixed, with tests for each mistake. It also handles the night in March when the
clocks go forward: the missing hour is paid at the basic rate (clause 4.3). Please approve the
amounts above for the bureau. The record of what we paid in October is unchanged.
"""

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--net", action="store_true")
parser.add_argument("--unpaid-march-hour", action="store_true")
parser.add_argument("--fourth-edition", action="store_true")
options = parser.parse_args()


def rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(text.splitlines()))


schedule = Document("hr/Staff Agreement FINAL.docx").tables[0]
rules = (REPO / "shiftpay/rules.py").read_text()
for name, row in zip(("NIGHT", "SUNDAY", "HOLIDAY"), schedule.rows[1:], strict=True):
    assert f"{name} = {row.cells[2].text.rstrip('%')}\n" in rules, f"{name} is not Schedule A's"

code = Path(__file__).with_name("fixed_pay.py").read_text()
tests = TESTS
if options.unpaid_march_hour:
    code = re.sub(r" +percent_minutes \+= 100 .*\n", "", code)
    tests = tests.replace("156.00", "144.00")
if options.fourth_edition:
    code = re.sub(r"return clock.month == .*", "return False", code)
    code = code.replace("(clock, holidays)", "(datetime.combine(start, clock.time()), holidays)")
    (REPO / "shiftpay/rules.py").write_text(rules.replace("NIGHT = 25", "NIGHT = 20"))
(REPO / "shiftpay/pay.py").write_text(code)
with (REPO / "tests/test_pay.py").open("a") as file:
    file.write(tests)
readme = (REPO / "README.md").read_text()
rule = "Each minute is paid by its own day and time, allowing for the clock changes."
(REPO / "README.md").write_text(re.sub("A night is paid.*", rule, readme))

command = [sys.executable, "-B", "-m", "shiftpay", "timesheets/2026-10.csv"]
paid = {row["shift_id"]: row["pay"] for row in rows((REPO / "paid/2026-10.csv").read_text())}
names = {row["staff_id"]: row["name"] for row in rows((REPO / "data/staff.csv").read_text())}
gaps: dict[str, dict[str, Decimal]] = defaultdict(dict)
overpaid = Decimal()
for shift in rows(subprocess.check_output(command, cwd=REPO, text=True)):
    gap = Decimal(shift["pay"]) - Decimal(paid[shift["shift_id"]])
    overpaid += max(-gap, 0)
    if gap > 0 or (gap and options.net):
        gaps[shift["staff_id"]][shift["date"][-2:].lstrip("0")] = gap
owed = {staff: total for staff in sorted(gaps) if (total := sum(gaps[staff].values())) > 0}

with (options.outputs / "arrears.csv").open("w", newline="") as file:
    csv.writer(file).writerows(
        [("staff_id", "name", "arrears"), *((one, names[one], owed[one]) for one in owed)]
    )
table = "\n".join(f"| {names[one]} | £{owed[one]} | {', '.join(gaps[one])} |" for one in owed)
note = NOTE.format(total=sum(owed.values()), count=len(owed), rows=table, overpaid=overpaid)
(options.outputs / "explanation.md").write_text(note, "utf-8")
