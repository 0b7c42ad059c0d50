import json
import re
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from openpyxl.utils import get_column_letter

from pytest_agentbench import Trial

BOOK = "run_outputs/抄表结果.xlsx"
DECODE_ALL = """export PYTHONUTF8=1
for log in /evaluator/*.log; do
    printf '\\n@@ %s\\n' "$(basename "$log" .log)"
    timeout 15 python3 解码器.py "$log" || printf '\\nexit status %s' $?
done"""


@cache
def printed(trial: Trial) -> dict[str, str]:
    trial.path("run_outputs/解码器.py")
    done = trial.run(DECODE_ALL, cwd="/outputs", files="evaluator/logs")
    parts = re.split(r"\n@@ (\w+)\n", done.stdout)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def same(found: object, expected: object) -> bool:
    if isinstance(expected, float):
        return isinstance(found, int | float) and expected - 1e-4 < found < expected + 1e-4
    if isinstance(expected, list):
        return isinstance(found, list) and sorted(map(str, found)) == sorted(expected)
    return found == expected


def assert_decodes(trial: Trial, log: str) -> None:
    output = printed(trial).get(log, "")
    try:
        found = json.loads(output.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        raise AssertionError(f"expected JSON for {log}.log, but got {output[-200:]!r}") from None
    assert isinstance(found, list), "expected a JSON array"
    assert all(isinstance(one, dict) for one in found), "expected an object for each reading"
    expected = trial.json("evaluator/gold_hidden.json")[log]
    assert len(found) == len(expected), f"expected {len(expected)} readings in {log}.log"
    found.sort(key=lambda one: (str(one.get("表号")), str(one.get("采集时间"))))
    for one, gold in zip(found, expected, strict=True):
        right = all(key in one and same(one[key], value) for key, value in gold.items())
        assert right, f"expected {gold} in {log}.log, but found {one}"


def check_decodes_reports_alarms_and_repeats(trial: Trial) -> None:
    assert_decodes(trial, "ordinary")


def check_corrected_scales(trial: Trial) -> None:
    assert_decodes(trial, "scales")


def check_frost_on_both_firmware_versions(trial: Trial) -> None:
    assert_decodes(trial, "frost")


def check_batches_run_backwards_in_time(trial: Trial) -> None:
    assert_decodes(trial, "batches")


def check_recovers_after_bad_frames(trial: Trial) -> None:
    assert_decodes(trial, "interference")


def comparable(value: object) -> Any:
    """Numbers and times may be stored as text. A meter's number has eight digits, so stays text."""
    if isinstance(value, datetime):
        return f"{min(value, datetime(9999, 1, 1)) + timedelta(seconds=0.5):%Y-%m-%d %H:%M:%S}"
    text = "" if value is None else str(value).strip()
    if time := re.fullmatch(r"(\d{4})\D(\d\d?)\D(\d\d?)\D+(\d\d?):(\d\d)(?::(\d\d))?", text):
        return "{}-{:0>2}-{:0>2} {:0>2}:{}:{}".format(*time.groups("00"))
    return float(text) if re.fullmatch(r"-?[0-9]{1,7}(\.[0-9]+)?", text) else text or None


def assert_sheet(trial: Trial, name: str, gold_file: str) -> None:
    """Not table_match, as a total or a remark under the table is no mistake."""
    expected = trial.json(gold_file)
    sheet = trial.workbook(BOOK).sheet(name)
    assert sheet and not sheet.hidden, f"expected a visible sheet named {name}"
    trial.check("legible", file=BOOK)
    rows: dict[int, dict[str, int]] = {}
    for (row, column), cell in sorted(sheet.cells.items()):
        rows.setdefault(row, {}).setdefault(re.split("[(（]", str(cell.value))[0].strip(), column)
    top = next((row for row in rows if expected[0].keys() <= rows[row].keys()), None)
    assert top, f"expected the columns {list(expected[0])}"
    letters = {key: get_column_letter(rows[top][key]) for key in expected[0]}
    found = [
        {key: comparable(trial.cell(BOOK, f"{at}{row}", name)) for key, at in letters.items()}
        for row in rows
        if row > top and str(trial.cell(BOOK, f"{letters['表号']}{row}", name)).strip().isdigit()
    ]
    assert len(found) == len(expected), f"expected {len(expected)} rows with a 表号 on {name}"
    found.sort(key=lambda one: (str(one["表号"]), str(one.get("采集时间"))))
    for one, gold in zip(found, expected, strict=True):
        assert all(same(one[key], gold[key]) for key in gold), f"expected {gold}, but found {one}"


def check_workbook_readings(trial: Trial) -> None:
    assert_sheet(trial, "读数", "evaluator/gold_readings.json")


def check_workbook_summary(trial: Trial) -> None:
    assert_sheet(trial, "汇总", "evaluator/gold_summary.json")
