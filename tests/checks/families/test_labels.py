from itertools import permutations

import docx
import pytest

from tests.support.documents import grade, pdf, saved, verdict, xlsx

VALUES = [
    {"label": "Boreal", "value": 15259},
    {"label": ["Glacia", "冰川"], "value": 15870},
    {"label": "Tundra", "value": 14400},
]
FIGURES = ("15,259", "15,870", "14,400")
LAYOUTS = {
    "a.txt": [
        "Boreal: £{0}\nGlacia: £{1}\nTundra: £{2}",
        "The Boreal 600 costs £{0}, the Glacia £{1} and the Tundra £{2}.",
        "It is £{0} for the Boreal, £{1} for the Glacia and £{2} for the Tundra.",
        "Boreal, Glacia and Tundra cost £{0}, £{1} and £{2} respectively.",
        "We like the Boreal. It costs £{0}. The Glacia is quiet. It costs £{1}. Tundra: £{2}.",
        "The Boreal is cheaper than the Glacia, at £{0}. Glacia: £{1}. At £{2}, Tundra is out.",
        "Boreal costs £{0}, against £{1} for the Glacia. The Tundra (£{2}) is too wide.",
        "Boreal\n- quiet\n- £{0}\n\nGlacia\n- loud\n- £{1}\n\nTundra\n- wide\n- £{2}",
        "Over five years we would pay £{0} for\nthe Boreal; £{1} for the\nGlacia; Tundra £{2}.",
        "Boreal 五年合计 {0} 元，冰川为 {1} 元，Tundra 为 {2} 元。",
        "Glacia: £{1}. Tundra: £{2}.\nThe Boreal is best. Unlike the Glacia, it costs only £{0}.",
        "Boreal £{0} or £3,052 a year\nGlacia £{1}\nTundra £{2}",
    ],
    "a.md": [
        "| Model | Cost |\n|--|--|\n| **Boreal** | £{0} |\n| Glacia | £{1} |\n| Tundra | £{2} |",
        "| | Boreal | Glacia | Tundra |\n|-|-|-|-|\n| cm | 8 | 8 | 9 |\n| Cost | {0} | {1} | {2} |",
        "| Cost | Model |\n|-|-|\n| {0} | Boreal |\n| {1} | Glacia |\n| {2} | Tundra |",
    ],
    "a.csv": ['model;cost\nBoreal;"{0}"\nGlacia;"{1}"\nTundra;"{2}"'],
    "a.html": [
        "<table><tr><th></th><th>Boreal</th><th>Glacia</th><th>Tundra</th></tr>"
        "<tr><td>Cost</td><td>{0}</td><td>{1}</td><td>{2}</td></tr></table>",
        "<table><tr><td>Boreal<td>{0}<tr><td>Glacia<td>{1}<tr><td>Tundra<td>{2}</table>",
    ],
    "a.pdf": ["Model Boreal Glacia Tundra\nCost {0} {1} {2}"],
}


def status(tmp_path, name, content, values=VALUES, **args):
    return verdict(tmp_path, name, content, "labelled_value", values=values, **args).status


@pytest.mark.parametrize(
    ("name", "layout"), [(name, one) for name, all in LAYOUTS.items() for one in all]
)
def test_only_the_right_order_of_figures_passes(tmp_path, name, layout):
    made = pdf if name == "a.pdf" else str
    found = [status(tmp_path, name, made(layout.format(*one))) for one in permutations(FIGURES)]
    assert found == ["passed", *["failed"] * 5]


def test_a_workbook_is_read_by_rows_and_by_columns(tmp_path):
    across = {"B1": "Boreal", "D1": "Glacia", "E1": "Tundra", "A3": "Cost", "E3": "=14000+400"}
    assert status(tmp_path, "a.xlsx", xlsx({**across, "B3": 15259, "D3": 15870})) == "passed"
    assert status(tmp_path, "a.xlsx", xlsx({**across, "D3": 15259, "B3": 15870})) == "failed"


def test_a_table_that_contradicts_the_prose_fails(tmp_path):
    document = docx.Document()
    document.add_paragraph("Boreal costs 15,259, Glacia 15,870 and Tundra 14,400.")
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ("Boreal", "15,870", "Glacia", "15,259"), strict=True):
        cell.text = text
    found = verdict(tmp_path, "a.docx", saved(document), "labelled_value", values=VALUES)
    assert found.status == "failed"
    assert "15870 with 'Glacia', but it stands with 'Boreal'" in found.detail


@pytest.mark.parametrize(
    "text",
    [
        "Boreal: £15,259 or £17,229",
        "Boreal: 17,229 (or 15,259)",
        "Boreal 15259 / 17229",
        "Boreal: 13,305, 15,259, 17,229",
        "Boreal：15259元或17229元",
        "Nothing is named, and it is 15,259",
    ],
)
def test_a_hedge_is_no_answer(tmp_path, text):
    assert status(tmp_path, "a.txt", text, VALUES[:1]) == "failed"


def test_other_labels_take_a_value_away(tmp_path):
    text = "Boreal is out. Glacia costs 15,259."
    assert status(tmp_path, "a.txt", text, VALUES[:1]) == "passed"
    assert status(tmp_path, "a.txt", text, VALUES[:1], other_labels=["Glacia"]) == "failed"


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (
            "2026-03-05",
            ["5 March 2026", "Mar. 5th", "05/03/26", "2026年3月5日"],
            ["15 March", "5 March or 9 March", "9 March or 5 March"],
        ),
        ("2026-03-05", ["2026-03-05", "the 5th of March"], ["5 March 2027", "2025年3月5日"]),
        ("14:00", ["14:00", "2 pm", "2.00 p.m."], ["2 am", "4:00"]),
        (["ruled out", "too wide"], ["is Ruled-out", "too  wide"], ["ruled in"]),
        (0.125, ["12.5%"], ["12.6%"]),
    ],
)
def test_values_in_any_spelling(tmp_path, value, right, wrong):
    pair = [{"label": "Unit 1", "value": value}]
    found = [status(tmp_path, "a.txt", f"Unit 1: {one}", pair) for one in (*right, *wrong)]
    assert found == ["passed"] * len(right) + ["failed"] * len(wrong)
    assert status(tmp_path, "a.txt", f"Unit 12: {right[0]}", pair) == "failed"


def test_a_python_check_can_apply_it_to_a_file_that_it_found(tmp_path):
    module = "".join(
        f"def check_{name}(trial): "
        f"trial.check('labelled_value', file=trial.glob('/outputs/*')[0], {args})\n"
        for name, args in {
            "right": "values=[{'label': 'a', 'value': 1}]",
            "wrong": "values=[{'label': 'a', 'value': 2}]",
            "slip": "valeus=[]",
        }.items()
    )
    found = grade(tmp_path, {"any.txt": "a: 1"}, module=module)
    assert [one.status for one in found] == ["passed", "failed", "error"]


def test_a_row_does_not_take_the_label_of_the_row_above(tmp_path):
    assert status(tmp_path, "a.csv", "Boreal,1\nOther,15259", VALUES[:1]) == "failed"
    assert status(tmp_path, "a.md", "# Boreal\n|Width|8|\n|Cost|15259|", VALUES[:1]) == "passed"


def test_two_labels_may_have_the_same_value(tmp_path):
    pairs = [{"label": one, "value": "1.3.2"} for one in ("pears", "plums")]
    assert status(tmp_path, "a.csv", "pears,v1.3.2\nplums,1.3.2", pairs) == "passed"
