"""Whose fault an exception in a check is."""

import textwrap
from functools import partial

import pytest

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import PATH, CheckType, arguments
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, make_task, verdict, write, xlsx

OUTPUTS = {
    "a.json": '{"n": null, "s": "many", "rows": [], "list": [1], "file": "/outputs/no.md"}',
    "a.csv": "name,total\nAl,n/a\nBo\n",
    "a.txt": "no figures",
    "a.xlsx": xlsx({"A1": "text"}),
    "latin.txt": b"caf\xe9",
}
HELPERS = """
import collections, csv, datetime, decimal, functools, json, math, re, sqlite3, statistics
import subprocess, zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree
import openpyxl, yaml
from PIL import Image

A, GOLD, KEPT = "run_outputs/a.json", "evaluator/gold.json", {}
Row = collections.namedtuple("Row", "name total")

def load(trial, path):
    return trial.json(path)

def by_itself(trial):
    return json.loads((trial.outputs / "a.json").read_text())

@functools.cache
def cached(trial):
    return trial.json(A)

def through_cache(trial):
    return cached(trial)

def keep(trial):
    KEPT["a"] = trial.json(A)

def lazily(trial):
    yield from trial.csv("run_outputs/a.csv")

def compare(found, wanted, key):
    assert wanted[key] == found["total"]

def total_of(rows):
    for row in rows:
        if row[0] == "Total":
            return row[1]
    raise ValueError("no total")

class Report:
    def __init__(self, trial):
        self.data = trial.json(A)
    def total(self):
        return self.data["total"]

def check_first(trial):
    cached(trial), keep(trial)
"""
BOTH = "a, gold = trial.json(A), trial.json(GOLD)\n"
ROWS = "rows = trial.csv('run_outputs/a.csv')\n"
AGENTS = [
    "trial.json('run_outputs/a.json')['total']",
    "assert trial.json(A)['total'] == 1",
    "assert (\n    trial\n    .json(A)\n    .get('n')\n    .strip()\n)",
    "trial.json(trial.json(GOLD)['file'])['total']",
    *(
        BOTH + body
        for body in (
            "assert a['total'] == gold['total']",
            "a['list'][1]",
            "assert a['n'] > 1",
            "assert abs(a['s'] - gold['total']) < 1",
            "assert math.isclose(a['n'], 1)",
            "a['list'].items()",
            "a['list'][0].strip()",
            "a['list']['key']",
            "sum(a['rows']) / len(a['rows'])",
            "max(a['rows'])",
            "statistics.mean(a['rows'])",
            "next(one for one in a['rows'])",
            "datetime.date.fromisoformat(a['s'])",
            "datetime.datetime.strptime(a['s'], '%Y')",
            "decimal.Decimal(a['s'])",
            "gold[a['s']]",
            "first, second = a['list']",
            "for one in a['n']: pass",
            "[one for one in a['n']]",
            "total = 0\ntotal += a['s']",
            "f'{a[\"s\"]:.2f}'",
            "compare(a, gold, 'total')",
            "if (n := a['n']) + 1: pass",
            "trial.text(a['s'])",
            "trial.text(a['n'])",
            "trial.outputs / a['n']",
            "trial.cell('run_outputs/a.xlsx', f'B{a[\"n\"]}')",
            "open(trial.outputs / a['file'])",
            "match a:\n    case {'s': word}:\n        int(word)",
            "def inner():\n    return a['total']\ninner()",
        )
    ),
    *(
        ROWS + body
        for body in (
            "rows[0].index('price')",
            "float(rows[1][1])",
            "[row[1] for row in rows]",
            "for name, total in rows: pass",
            "{name: total for name, total in rows}",
            "sorted(rows, key=lambda row: row[1])",
            "[Row(*row) for row in rows]",
            "total_of(rows)",
            "n = 0\nfor row in rows[3:]:\n    n += 1\n1 / n",
            "found = None\nfor row in rows:\n    if row[0] == 'Cy':\n        found = 1\nfound + 1",
            "for row in rows:\n    if row[0] == 'Cy':\n        found = 1\nassert found",
            "seen = {}\nfor row in rows:\n    seen[row[0]] = 1\nseen['Cy']",
            "by = {'a': []}\none = by['a']\none.extend(rows)\nby['a'][5]",
            "try:\n    n = float(rows[1][1])\nexcept ValueError:\n    n = None\nn + 1",
            "if len(rows) < 9:\n    raise ValueError('too few')",
        )
    ),
    "re.search(r'\\d+', trial.text('run_outputs/a.txt')).group()",
    "trial.glob('run_outputs/*.pdf')[0]",
    "trial.workbook('run_outputs/a.xlsx').sheet('Other').cell(1, 1)",
    "trial.workbook('run_outputs/a.xlsx').sheets[0].cells[9, 9]",
    "trial.cell('run_outputs/a.xlsx', 'B9') * 2",
    "trial.document('run_outputs/a.txt').size",
    "with open(trial.outputs / 'a.csv') as file:\n    [r['price'] for r in csv.DictReader(file)]",
    "json.loads((trial.outputs / 'a.txt').read_text())",
    "(trial.outputs / 'latin.txt').read_text('utf-8')",
    "next(trial.outputs.glob('*.pdf'))",
    "openpyxl.load_workbook(trial.path('run_outputs/a.xlsx'))['Other']",
    "zipfile.ZipFile(trial.outputs / 'a.txt')",
    "Image.open(trial.outputs / 'a.txt')",
    "ElementTree.parse(trial.outputs / 'a.txt')",
    "yaml.safe_load(trial.text('run_outputs/a.txt'))['total']",
    "sqlite3.connect(trial.outputs / 'a.txt').execute('select a from b')",
    "load(trial, A)['total']",
    "by_itself(trial)['total']",
    "cached(trial)['total']",
    "through_cache(trial)['total']",
    "KEPT['a']['total']",
    "rows = lazily(trial)\nlist(rows)[7]",
    "Report(trial).total()",
    "with ThreadPoolExecutor() as pool:\n    pool.submit(load, trial, A).result()['total']",
]
CHECKS = [
    "trial.json(GOLD)['totl']",
    "gold = trial.json(GOLD)\ngold['totl']\ntrial.json(A)",
    "load(trial, A)\nload(trial, GOLD)['totl']",
    "data = trial.json(A)\ndata = trial.json(GOLD)\ndata['totl']",
    "with open(trial.outputs / 'a.json') as f:\n    json.load(f)\n"
    "with open(trial.task.path / GOLD) as f:\n    json.load(f)['totl']",
    "trial.json(A, strict=True)",
    "trial.jsno(A)",
    "trial.json[A]",
    "trial.json(A).itmes()",
    "trial.cell('run_outputs/a.xlsx')",
    "trial.cell('run_outputs/a.xlsx', 1, 2)",
    "trial.cell(trial.glob('run_outputs/*.xlsx')[0], 'B')",
    "trial.cell(trial.glob('run_outputs/*.xlsx')[0], 2)",
    "trial.workbook('run_outputs/a.xlsx')['Sheet']",
    "trial.workbook('run_outputs/a.xlsx').sheetnames",
    "trial.workbook('run_outputs/a.xlsx').sheet(0)",
    "trial.workbook('run_outputs/a.xlsx').sheets[0].cell('A1')",
    "float(trial.workbook('run_outputs/a.xlsx').sheets[0].cell(1, 1))",
    "json.loads(trial.path(A))",
    "open(A)",
    "trial.path(A).json()",
    "trial.outputs + 'a.json'",
    ROWS + "rows[1]['total']",
    ROWS + "[row.get('total') for row in rows]",
    "subprocess.run(['no-such-program', trial.path(A)])",
    *(
        BOTH + body
        for body in (
            "assert a['n'] == gold['totl']",
            "assert a['n'] == expected",
            "import no_such_module",
            "json.lods(a['s'])",
            "math.isclose(a['list'][0], 1, tolerance=1)",
            "len(a, gold)",
            "isinstance(a, 'dict')",
            "a['s']()",
            "a.keys()[0]",
            "re.search('(', a['s'])",
            "1 / 0",
            "{}['key']",
            "int('x')",
            "compare(a, gold, 'totl')",
            "compare(a, gold)",
            "for key in a:\n    gold['totl']",
            "[gold['totl'] for key in a]",
            "print(a, gold)\ngold['totl']",
            "trial.json('evaluator/absent.json')",
            "trial.json('evaluator/' + a['s'][0] + '.json')",
            "(trial.task.path / 'absent').read_text()",
            "raise KeyError('oops')",
            "raise RuntimeError(a)",
            "if gold['total']:\n    raise ValueError('bad gold')",
        )
    ),
]


@pytest.mark.parametrize(
    ("body", "status"),
    [*((one, "failed") for one in AGENTS), *((one, "error") for one in CHECKS)],
    ids=lambda one: one.removeprefix(BOTH).removeprefix(ROWS)[:50],
)
def test_an_exception_is_the_agents_only_if_its_data_caused_it(tmp_path, body, status):
    write(tmp_path / "task/evaluator/gold.json", '{"total": 1, "file": "run_outputs/a.json"}')
    write(tmp_path / "task/evaluator/m.json", "{broken")
    module = f"{HELPERS}\ndef check_it(trial):\n{textwrap.indent(body, '    ')}"
    first, result = grade(tmp_path, OUTPUTS, module=module)
    assert (first.status, result.status) == ("passed", status), result.detail


def above(limit, trial, args):
    assert trial.json(args["file"])[args["key"]] > limit


def test_a_users_check_type_is_treated_alike(tmp_path):
    write(tmp_path / "trial/outputs/a.json", "{}")
    given = {"file": "run_outputs/a.json"}
    checks = [Check("data", "above", {**given, "key": "n"}), Check("bug", "above", given)]
    task = make_task(tmp_path, checks)
    types = {"above": CheckType(arguments(file=PATH, key={}), partial(above, 1))}
    trial = Trial(
        task, TrialFiles(task.path, tmp_path / "trial"), DocumentCache(pytest_agentbench_readers())
    )
    assert [one.status for one in run_checks(task, trial, types)] == ["failed", "error"]


ODD_JSON = [
    *("null", "[]", "{}", "[[]]", "[null]", '[{"a": {}}, 1]', '"a"', '{"a": 1e999}', '"\\ud800"'),
    *("9" * 5000, '{"tokens": [1]}', '{"tokens": 1e999}'),
    *('[{"a": ' + "[" * depth + "]" * depth + "}]" for depth in (498, 900, 950, 5000, 200_000)),
]


@pytest.mark.parametrize("content", ODD_JSON, ids=lambda one: f"{one[:12]}-{len(one)}")
def test_no_shape_of_json_makes_a_built_in_check_an_error(tmp_path, content):
    write(tmp_path / "task/a.json", '{"a": 7}')
    for kind, args in {
        "table_match": {"rows": [{"a": 7}], "tolerance": 0.1},
        "gold_answer": {"answer": 7, "exact": True},
        "number_near": {"value": 7},
        "json_schema": {"schema": {"const": 7, "multipleOf": 0.1}},
        "exact_match": {"expected_file": "a.json"},
        "diff_contain_text": {"input_file": "a.json", "keywords": ["absent"]},
        "log_budget": {"max_tokens": 7},
    }.items():
        result = verdict(tmp_path, "a.json", content, kind, **args)
        assert result.status == "failed", (kind, result.detail)


def test_a_missing_key_lowers_the_mean_and_a_bug_leaves_it_alone(project):
    check = "def check_total(trial):\n    assert trial.json('run_outputs/a.json')['total'] == {}"
    for name, answer, wanted in (("right", "total", 1), ("wrong", "sum", 1), ("bug", "total", "x")):
        solve = f"""echo '{{"{answer}": 1}}' >/outputs/a.json"""
        project.task(name, solve, (), files={"evaluator/checks.py": check.format(wanted)})
    run = project.run("--agent=oracle")
    scores = {name: trial["partial"] for name, trial in run.trials.items()}
    assert scores == {"right": 1, "wrong": 0, "bug": None}
    assert "not as the check expects: KeyError: 'total' (checks.py, line 2)" in run.output
