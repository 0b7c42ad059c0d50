import os

import pytest

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.tasks.loader import load_task, task_keywords

CHECKS = "evaluator/checks.yaml"


def test_defaults(load):
    task = load()
    assert (task.name, task.instruction, task.limits) == ("sample", "Write the report.\n", Limits())
    assert task.allow_internet and task.allow_package_install
    assert task.seed_dir is task.chat_history is task.checks_module is task.solution_dir is None
    assert task.rubrics == task.warnings == task.keywords == ()


def test_every_setting_arrives(load):
    task = load(
        {
            "task.yaml": """
                tags: [007, no, 1.10]
                difficulty: 3
                domain: art
                agent: {timeout_sec: 1e3}
                noise: {exclude: ["*.csv"]}
                environment:
                  cpus: 0.50
                  memory_mb: 512
                  storage_mb: 100
                  processes: 64
                  allow_internet: no
                  allow_package_install: False
                  image: mine:1
                  missing_tools: [pandoc]
            """,
            "task_type_features.json": {"read_pdf": 1, "edit_pdf": 0, "file_count": 4},
            "solution/solve.sh": "",
        }
    )
    assert task.limits == Limits(1000, 0.5, 512, 100, 64)
    assert (
        task.keywords == ("007", "no", "1.10", "read_pdf", "3", "art") == task_keywords(task.path)
    )
    assert (task.allow_internet, task.allow_package_install) == (False, False)
    assert (task.image, task.missing_tools) == ("mine:1", ("pandoc",))
    assert task.image == "mine:1"
    assert (task.noise_exclude, task.solution_dir) == (("*.csv",), task.path / "solution")


def test_published_keys_raise_no_warning(load):
    settings = """
        schema_version: 0.1
        task_id: 123
        task_name: 汇总: 第一版
        split: dev
        tags:
        agent: {user: a, workdir: /w, direct_shell: true, runner: r, runtime: r, protocol: {}}
        environment: {backend: b, dockerfile: d, compose_file: c, env: {}, tool_faults: t}
        complexity: {noisy_workspace: true}
        evaluation: {entrypoint: e, checks_file: evaluator/checks.yaml, metrics: [partial_pass]}
    """
    features = {"uid": "u", "sessionId": "", "file_size_mb": 0.5, "resource_limited": 1}
    task = load({"task.yaml": settings, "task_type_feature.json": features})
    assert task.warnings == task.capabilities == ()


def test_unknown_keys_warn(load):
    task = load({"task.yaml": "agent: {timeout_secs: 5}", "task_type_feature.json": {"readpdf": 1}})
    first, second = task.warnings
    assert "task.yaml: unknown key 'agent.timeout_secs'. Did you mean 'timeout_sec'?" in first
    assert "Did you mean 'read_pdf'?" in second


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"task.yaml": "agent: {timeout_sec: 30m}"}, "task.yaml: agent.timeout_sec must be a num"),
        ({"task.yaml": "agent: {timeout_sec: 12:30}"}, 'must be a number, not "12:30"'),
        ({"task.yaml": "agent: {timeout_sec: 0}"}, "must be more than 0"),
        ({"task.yaml": "agent: {timeout_sec: 1e999}"}, "must be a number"),
        ({"task.yaml": "domain: sciense"}, "Did you mean 'science'?"),
        ({"task.yaml": "tags: a, b"}, "tags must be a list"),
        ({"task.yaml": "- a"}, "the top level must be a mapping"),
        ({"task.yaml": "evaluation: {checks_file: x.yaml}"}, "checks_file names x.yaml, which is"),
        ({"task.yaml": "evaluation: {checks_file: ../x}"}, "must be a path inside the task"),
        ({"task_type_feature.json": {"read_pdf": "0"}}, "read_pdf must be a whole number"),
        ({"instruction.md": None}, "instruction.md is missing"),
        ({"instruction.md": " \n"}, "instruction.md is empty"),
        ({"workspace_seed": "a file"}, "Make it a folder"),
        ({CHECKS: None}, "the task has no check"),
        ({CHECKS: "checks:\n"}, "the task has no check"),
    ],
)
def test_refusals(refusal, files, expected):
    assert expected in refusal(files)


def test_python_checks_are_enough(load):
    task = load({CHECKS: None, "evaluator/checks.py": "raise SystemExit"})
    assert (task.checks, task.checks_module) == ((), task.path / "evaluator/checks.py")


def test_another_checks_file(load):
    task = load({"task.yaml": "evaluation: {checks_file: other.yaml}", "other.yaml": "- type: x"})
    assert [check.type for check in task.checks] == ["x"]


@pytest.mark.parametrize("seed", ["workspace_seed", "environment/workspace_seed"])
def test_seed_and_history_are_found_but_not_read(load, seed):
    task = load({f"{seed}/session_chat_history.json": b"\xff"})
    assert task.seed_dir == task.path / seed
    assert task.chat_history == task.seed_dir / "session_chat_history.json"
    assert load({"session_chat_history.json": []}).chat_history.parent == task.path


def test_file_names_in_any_letter_case(load):
    files = {"Task.YAML": "tags: [a]", "Instruction.md": "Do", "Evaluator/Checks.yml": "- type: x"}
    task = load({"instruction.md": None, CHECKS: None} | files)
    assert (task.tags, task.instruction, task.checks[0].type) == (("a",), "Do", "x")


def test_a_broken_link_does_not_mean_the_defaults(write_task):
    folder = write_task()
    (folder / "task.yaml").symlink_to("gone")
    with pytest.raises(TaskError, match=r"task\.yaml is a broken link"):
        load_task(folder)


def test_a_task_goes_by_the_name_it_is_reached_under(write_task, tmp_path, monkeypatch):
    folder = write_task()
    (tmp_path / "alias").symlink_to(folder)
    monkeypatch.chdir(folder)
    assert [load_task(path).name for path in (os.curdir, tmp_path / "alias")] == ["sample", "alias"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("tags: [excel, [x]]\nagent: 5", ("excel", "read_pdf")),
        ("tags: excel", ("excel", "read_pdf")),
        ("tags: [", ("read_pdf",)),
        (b"\xff", ("read_pdf",)),
    ],
)
def test_keywords_of_a_broken_task(write_task, settings, expected):
    folder = write_task({"task.yaml": settings, "task_type_feature.json": {"read_pdf": 1}})
    assert task_keywords(folder) == expected
    assert task_keywords(folder / "absent") == ()
