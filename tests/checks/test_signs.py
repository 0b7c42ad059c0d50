"""Signs and leading decimal points, in every check that finds a number in text."""

from decimal import Decimal
from random import Random

import pytest

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.checks.keywords import SearchableText
from pytest_agentbench.checks.numbers import mentions
from tests.support.documents import verdict, write, xlsx

NEGATIVE = [
    *("Net result: -{}", "-{}", "−{}", "–{}", "－{}", "is -${}.", "$-{}", "$ -{}"),
    *("−€ {}", "-US${}", "-R${}", "-CHF {}", "USD -{}", "-{} €", "**-{}**", "x=-{}", "[-{}]"),
    *("- -{}", "净利润为-{}元", "3月利润-{}", "负{}", "Net: ({})", "Net: (${}).", "$({})"),
    *(
        "a loss of $ ({}) in all",
        "| Net | ({}) |",
        "Net\t({})",
        "({})",
        "Net: ({} €)",
        "Q1 -{}",
        "Net\t{}-",
    ),
]
POSITIVE = [
    *("{}", "+{}", "±{}", "10-{}", "10–{}", "10 - {}", "$10-${}", "10€-{}€", "10%-{}", "10万-{}"),
    *("10公里-{}公里", "INV-{}", "АБ-{}", "A/7-{}", "No.-{}", "- {}", "a\n- ${}", "– {}", "—{}"),
    *("--{}", "It is {}.", "Done.{} left", "No.{}", "so...{}", "(a).{}", "f({})", "({} units)"),
    *("from {}-", "(see {})", "INV-\n{}"),
]
EITHER = [
    "the fee (${}) was paid",
    "Net loss ({})",
    "+/-{}",
    "编号-{}",
    "10--{}",
    "{}-",
    "Net: − {}",
]


def found(text, number):
    """Whether contain finds the number, given that number_near agrees."""
    by_keyword = bool(SearchableText(Document("text", text)).find(str(number)))
    assert by_keyword == (number in [value for value, _ in mentions(text)]), (text, number)
    return by_keyword


@pytest.mark.parametrize("form", [*NEGATIVE, *POSITIVE, *EITHER])
def test_a_number_is_found_with_its_own_sign_only(form):
    random = Random(form)
    for _ in range(40):
        number = Decimal(random.randrange(2100, 10 ** random.randint(4, 9)))
        number += random.choice([0, Decimal(random.randrange(1, 100)) / 100])
        text = random.choice(["", "Report\n"]) + form.format(f"{number:{random.choice(',f')}}")
        text += random.choice(["", "\n", "\nEnd"])
        assert found(text, number) == (form not in NEGATIVE), text
        assert found(text, -number) == (form not in POSITIVE), text


@pytest.mark.parametrize("form", ["{}", "p = {}", "p<{}", "${}", "[{}]", "a, {}.", "|{}|", "-{}"])
def test_a_leading_point_starts_a_fraction(form):
    random = Random(form)
    for digits in (str(random.randrange(1, 1000)).rstrip("0") for _ in range(40)):
        text, sign = form.format(f".{digits}"), -1 if form == "-{}" else 1
        assert found(text, sign * Decimal(f".{digits}"))
        assert not found(text, -sign * Decimal(f".{digits}"))
        assert not found(text, Decimal(digits)) and not found(text, -Decimal(digits))


@pytest.mark.parametrize(
    ("name", "content", "there", "absent"),
    [
        ("a.txt", "Net result: -1250", [-1250, "−1,250"], [1250, "1,250"]),
        ("a.txt", "-$1,250", [-1250, "-$1,250", "$-1,250"], [1250, "$1,250"]),
        ("a.txt", "$1,250", [1250, "$1,250"], [-1250, "-$1,250"]),
        ("a.txt", "up -5% and .7%", ["-5%", "0.7%", ".7%"], ["5%", "7%"]),
        ("a.txt", "3%-5%", ["5%"], ["-5%"]),
        ("a.txt", ".5", [0.5, ".5"], [5, 0]),
        ("a.txt", "1.5", [1.5], [".5"]),
        ("a.txt", "-0.00", [0], []),
        ("a.txt", "2024-05-17", [2024, 5, 17], [-5, -17]),
        ("a.txt", "-2024-05-17, 9:00 -10:30", [2024, 10], [-2024, -10]),
        ("a.txt", "5月1日-6月2日，3胜4负", [6, 4], []),
        ("a.txt", "(3) Smith (2024), (555) 123-4567", [3, 2024, 555], [-3, -2024, -555, -4567]),
        ("a.md", "| share | (12.5%) |\n\nAnswer: (3)", [12.5, 3], []),
        ("a.csv", 'a,-1250,.5,"(2,500)"', [-1250, 0.5, -2500], [1250, 5, 2500]),
        ("a.json", '{"a": [-1250]}', [-1250], [1250]),
        ("a.yaml", "- 1250\n- -7", [1250, -7], [-1250, 7]),
        ("a.html", "<td>&minus;1,250<td>(2,500)", [-1250, -2500], [1250, 2500]),
        ("a.xlsx", xlsx({"A1": (-1250, "#,##0;(#,##0)")}), [-1250], [1250]),
        ("a.xlsx", xlsx({"A1": (-1250, "_($* #,##0_);_($* (#,##0)")}), [-1250], [1250]),
        ("a.xlsx", xlsx({"A1": (-12, "0;(0)")}), [-12], [12]),
        ("a.xlsx", xlsx({"A1": (-1250, "#,##0;[Red]#,##0")}), [-1250], []),
    ],
    ids=lambda one: str(one)[:20] if isinstance(one, str) else "",
)
def test_keywords(tmp_path, name, content, there, absent):
    for word in (*there, *absent):
        statuses = [
            verdict(tmp_path, name, content, kind, keywords=[word]).status
            for kind in ("contain", "not_contain")
        ]
        assert statuses == (["passed", "failed"] if word in there else ["failed", "passed"]), word


@pytest.mark.parametrize("written", ["-$1,250", "$-1,250", "−1250", "(1,250)", "$(1,250)"])
def test_the_other_checks_read_the_same_sign(tmp_path, written):
    write(tmp_path / "task/before.csv", "n\n")
    table, book = f'n\n"{written}"\n', xlsx({"A1": written})
    for value, status in ((-1250, "passed"), (1250, "failed")):
        cell = {"matches": [{"row": 1, "col": 1, "value": value}]}
        for name, content, kind, args in (
            ("a.txt", f"Net: {written}", "number_near", {"value": value}),
            ("a.txt", written, "gold_answer", {"answer": value, "exact": True}),
            ("a.csv", table, "table_match", {"rows": [{"n": value}]}),
            (
                "a.csv",
                table,
                "diff_contain_text",
                {"input_file": "before.csv", "keywords": [value]},
            ),
            ("a.xlsx", book, "excel_cell_number_tolerance", cell),
        ):
            assert verdict(tmp_path, name, content, kind, **args).status == status, kind


@pytest.mark.parametrize(
    ("kind", "args", "content", "said"),
    [
        ("number_near", {"value": 353}, "1", "give 353, but"),
        ("number_near", {"value": 0.1 + 0.2, "tolerance": 0.1 * 0.7}, "1", "give 0.3 ± 0.07, but"),
        ("number_near", {"value": 1e7 / 3, "relative_tolerance": 0.01}, "1", "± 33333.3, but"),
        ("gold_answer", {"answer": 353}, "1", "give 353, but"),
        ("gold_answer", {"answer": 0.1 + 0.2, "exact": True}, "1", "only 0.3, but"),
        ("log_budget", {"max_time_seconds": 0.1}, f"elapsed: {0.1 + 0.2}", "0.1, but found 0.3\n"),
    ],
)
def test_a_message_has_no_float_noise(tmp_path, kind, args, content, said):
    assert said in verdict(tmp_path, "a.txt", content, kind, **args).detail + "\n"
