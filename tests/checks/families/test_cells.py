import datetime

import pytest

from tests.support.documents import saved, verdict, workbook, xlsx


def check(tmp_path, content, *matches):
    return verdict(tmp_path, "a.xlsx", content, "excel_cell_value", matches=list(matches))


@pytest.mark.parametrize(
    ("cell", "equal", "different"),
    [
        (100, [100, "100", 100.0, "100.00"], [1, "1", 1000, True, None]),
        ("1,000", [1000, "1000"], [1]),
        ("007", ["007"], [7]),
        ("110101199003071234", [110101199003071234], ["110101199003071235"]),
        (" Berlin\n", ["Berlin"], ["Berl", "berlin"]),
        ("=0.1+0.2", [0.3, "0.3"], [0.31]),
        ("=1/3", [1 / 3, "0.3333333333333333"], [0.33]),
        (("=1/3", "0.00"), [1 / 3, 0.33], [0.3]),
        ((0.25, "0%"), [0.25, "25%"], [25]),
        (True, [True, "true"], [1]),
        (datetime.date(2024, 5, 7), [datetime.date(2024, 5, 7), "2024/5/7 00:00"], ["2024-07-05"]),
        (None, [None, ""], [0]),
    ],
)
def test_the_whole_value_must_be_equal(tmp_path, cell, equal, different):
    content = xlsx({"B1": cell})
    for values, status in ((equal, "passed"), (different, "failed")):
        for value in values:
            result = check(tmp_path, content, {"row": "1", "col": "B", "value": value})
            assert result.status == status, (value, result.detail)


def test_sheets(tmp_path):
    content = saved(workbook(One={"A1": "=1+1"}, Two={"A1": 7}))
    seven = {"row": 1, "col": "1", "value": 7}
    assert check(tmp_path, content, seven, {**seven, "sheet": "two"}).status == "passed"
    assert check(tmp_path, content, {**seven, "sheet": ""}).status == "passed"
    assert check(tmp_path, content, {**seven, "sheet": "One"}, {**seven, "sheet": 3}).detail == (
        "run_outputs/a.xlsx: expected '7' in A1, but found '2' (from =1+1) on 'One'; "
        "expected a sheet 3, but found 'One', 'Two'"
    )


def test_a_missing_function_is_an_error_only_where_the_verdict_needs_it(tmp_path):
    content = xlsx({"A1": "=CUBEVALUE(1)", "A2": 2})
    unknown, right, wrong = ({"row": r, "col": 1, "value": v} for r, v in ((1, 1), (2, 2), (2, 3)))
    result = check(tmp_path, content, unknown, right)
    assert (result.status, result.detail[-15:]) == ("error", "lacks CUBEVALUE")
    assert check(tmp_path, content, right).status == "passed"
    assert check(tmp_path, content, unknown, wrong).status == "failed"
