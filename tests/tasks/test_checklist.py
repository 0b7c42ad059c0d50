import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_agentbench.tasks.checklist import numbered, read_checks
from pytest_agentbench.tasks.model import Check

CHECKS = "evaluator/checks.yaml"
quick = settings(derandomize=True, deadline=None, database=None)


def test_spellings_of_a_check(load):
    text = """
    checks:
      - {id: a, type: evaluate_contain, args: {file: x}, weight: 0.2, testbed_dir: run_outputs}
      - {id: a, function: evaluate_file_exist, path: y, description: Is there}
      - {type: log_contains, value: v, args: {path: z}, description: }
    """
    assert load({CHECKS: text}).checks == (
        Check("a", "contain", {"file": "x"}, testbed_dir="run_outputs"),
        Check("a_2", "file_exist", {"path": "y"}, "Is there"),
        Check("log_contains", "log_contains", {"path": "z", "value": "v"}),
    )


@pytest.mark.parametrize(
    "word", ["007", "1.10", "12:30", "no", "2024-01-01", "1e3", "0x1F", "1_000", "null", "True"]
)
def test_expected_text_stays_as_written(load, word):
    text = f"- type: x\n  args:\n    keywords: [{word}]\n    sheet: {word}\n    value: {word}\n"
    args = load({CHECKS: text}).checks[0].args
    assert (args["keywords"], args["sheet"]) == ([word], word)
    assert args["value"] == (None if word == "null" else word)


def test_numbers_and_flags_keep_their_types(load):
    text = "- {type: x, row: 12, col: '2', tolerance: 0.50, bold: no, value: 1.5}"
    expected = {"row": 12, "col": "2", "tolerance": 0.5, "bold": False, "value": 1.5}
    assert load({CHECKS: text}).checks[0].args == expected


@pytest.mark.parametrize("text", ["a: b", "ends with:", "*new* row", "[draft]", "see #3", '"A" is'])
def test_unquoted_descriptions(load, text):
    lines = f'checks:\n  - id: a\n    description: {text}\n    type: x\n    args: {{"file": "f"}}\n'
    assert load({CHECKS: lines}).checks == (Check("a", "x", {"file": "f"}, text),)


def test_unquoted_description_beside_nested_arguments(load):
    text = "- type: x\n  description: a: b\n  args:\n    file: f\n"
    assert load({CHECKS: text}).checks == (Check("x", "x", {"file": "f"}, "a: b"),)


def test_one_line_entries_take_any_indentation(load):
    text = "checks:\n\t- id: a\n\t\ttype: x\n - id: b\ntype: y\n      path: p\n"
    assert load({CHECKS: text}).checks == (Check("a", "x", {}), Check("b", "y", {"path": "p"}))


def test_anchors_and_merges(load):
    text = "- &first {type: x, file: f, keywords: [a]}\n- {<<: *first, keywords: [b]}"
    assert load({CHECKS: text}).checks[1].args == {"file": "f", "keywords": ["b"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("checks:\n- id: a\n  tpye: x", "checks[0].type is missing (its keys: id, tpye)"),
        ("- {type: x, function: y}", "a type and a function that differ"),
        ("- {type: x, file: a, args: {file: b}}", "checks[0].file differs from args.file"),
        ("- {type: x, args: [a]}", "checks[0].args must be a mapping"),
        ("chekcs: []", "Did you mean 'checks'?"),
        ("checks:\n- id: a\n  type: x\n  id: b\n  type: y", "line 4: the key 'id' is given twice"),
        ('- id: a\n  type: x\n  args: {"file": "f"', "line 3: not valid YAML"),
        ("- id: a\n  type: x\n  path: 'unclosed", "not valid YAML"),
    ],
)
def test_refusals(refusal, text, expected):
    message = refusal({CHECKS: text})
    assert "checks.yaml" in message and expected in message


@quick
@given(st.lists(st.sampled_from(["a", "a_2", "a_3", "a_2_2", "b"])))
def test_numbering_is_unique_and_keeps_each_first_name(names):
    result = numbered(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names)


@quick
@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]))), st.booleans())
def test_arguments_written_as_json_come_back_the_same(tmp_path_factory, keywords, escaped):
    args = {"keywords": [*keywords, "😀"]}
    file = tmp_path_factory.getbasetemp() / "checks.yaml"
    line = json.dumps(args, ensure_ascii=escaped)
    file.write_text(f"checks:\n  - id: a\n    type: x\n    args: {line}\n", "utf-8")
    assert read_checks(file, [])[0].args == args
