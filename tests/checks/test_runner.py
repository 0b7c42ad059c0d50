import pytest

from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.runner import validate_checks
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, make_task, xlsx

FILE = {"file": "run_outputs/a.txt"}


def validate(tmp_path, checks=(), module=None):
    return validate_checks(make_task(tmp_path, checks, module), pytest_agentbench_check_types())


@pytest.mark.parametrize(
    ("kind", "args", "message"),
    [
        ("contian", {}, "unknown type 'contian'. Did you mean 'contain'?"),
        ("contain", {"keywords": ["a"]}, "file is missing"),
        ("contain", {**FILE, "keyword": ["a"]}, "Did you mean 'keywords'?"),
        ("contain", {**FILE, "keywords": []}, "keywords must not be empty"),
        ("contain", {**FILE, "keywords": ["a", " "]}, "keywords[1] must be more than white space"),
        ("contain", {**FILE, "keywords": [True]}, "keywords[0] must be text or a number"),
        ("file_exist", {"file": "run_outputs/../../a"}, "leads out of the task"),
        ("file_exist", {"file": "/srv/a"}, "leads out of the task"),
        ("file_exist", {"file": "a", "testbed_dir": ".."}, "leads out of the task"),
        ("file_exist", {"file": "run_outputs\\a"}, "backslash"),
        ("file_exist", {**FILE, "path": "b"}, "Keep one"),
        (
            "excel_cell_value",
            {**FILE, "matches": [{"row": "0", "col": 1, "value": 1}]},
            "matches[0].row must be a row number, from 1",
        ),
    ],
)
def test_a_bad_check_is_named_with_its_fix(tmp_path, kind, args, message):
    with pytest.raises(TaskError, match=r"checks\.yaml: check mine: ") as caught:
        validate(tmp_path, [Check("mine", kind, args)])
    assert message in str(caught.value)


def test_warnings(tmp_path):
    key, path = validate(tmp_path, [Check("a", "file_exist", {"file": "outputs/a", "size": 1})])
    assert "unknown key 'size'" in key
    assert "Did you mean 'run_outputs'?" in path


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (None, "has no check"),
        ("def helper(): ...", "has no check"),
        ("\ndef check_a(trial)", "line 2"),
        ("def check_a(): ...", "must take one argument"),
        ("async def check_a(trial): ...", "is async"),
        ("def check_a(trial): ...\ndef check_a(trial): ...", "defined twice"),
    ],
)
def test_a_bad_module(tmp_path, module, message):
    with pytest.raises(TaskError, match=message):
        validate(tmp_path, module=module)


def test_validation_runs_no_code(tmp_path):
    assert validate(tmp_path, module="\ufeffraise SystemExit\r\ndef check_a(trial): ...") == []


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        ("assert trial.json('run_outputs/a.json') == {'n': 1}", "passed", ""),
        ("assert trial.csv(trial.outputs / 'd/a.csv') == [['a', '1,5']]", "passed", ""),
        ("assert trial.cell('/outputs/a.xlsx', 'B2') == 3", "passed", ""),
        ("assert trial.contains('run_outputs/a.json', 1)", "passed", ""),
        ("assert trial.glob('run_outputs/**/*.csv') == ['run_outputs/d/a.csv']", "passed", ""),
        ("n = 41; assert n == 42", "failed", "assert 41 == 42 (checks.py, line 4)"),
        ("trial.text('run_outputs/b.txt')", "failed", "expected run_outputs/b.txt to exist"),
        ("(trial.outputs / 'b.txt').read_text()", "failed", "run_outputs/b.txt"),
        ("trial.json('run_outputs/d/a.csv')", "failed", "not valid JSON"),
        ("trial.cell('run_outputs/a.xlsx', 'A1', 'Other')", "failed", "no sheet 'Other'"),
        ("trial.workbook('run_outputs/a.json')", "failed", "not a workbook"),
        ("pytest.fail('no good')", "failed", "no good"),
        ("pytest.skip('not today')", "skipped", "not today"),
        ("trial.text('a.json')", "error", "start with run_outputs/"),
        ("open(trial.task.path / 'gold.txt')", "error", "FileNotFoundError"),
        ("1 / 0", "error", "ZeroDivisionError"),
        ("raise SystemExit(0)", "error", "SystemExit"),
        ("return False", "error", "Use assert"),
        ("yield", "error", "generator"),
    ],
)
def test_check_functions(tmp_path, body, status, detail):
    module = f"import pytest\nfrom subprocess import check_output\ndef check_it(trial):\n    {body}"
    outputs = {"a.json": '{"n": 1}', "d/a.csv": "a;1,5\n", "a.xlsx": xlsx({"B2": "=1+2"})}
    (result,) = grade(tmp_path, outputs, module=module)
    assert (result.id, result.status) == ("check_it", status), result.detail
    assert detail in result.detail
    assert not list(tmp_path.rglob("__pycache__"))


def test_all_checks_run_in_order_under_unique_ids(tmp_path):
    checks = [Check("check_a", "file_exist", FILE), Check("b", "llm_judge_score", {"any": 1})]
    module = "def check_z(trial): assert False\ndef check_a(trial): pass"
    assert [(one.id, one.status) for one in grade(tmp_path, {}, checks, module)] == [
        ("check_a", "failed"),
        ("b", "skipped"),
        ("check_z", "failed"),
        ("check_a_2", "passed"),
    ]


def test_a_module_that_does_not_load_is_an_error(tmp_path):
    (result,) = grade(tmp_path, {}, module="assert False\ndef check_a(trial): pass")
    assert (result.id, result.status) == ("checks.py", "error")
