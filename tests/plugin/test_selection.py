import pytest

from tests.support.projects import rubric_files, write

PLANTED = "raise SystemExit('a file of the task was imported')"
RECORDING_CONFTEST = """
    import pytest

    @pytest.fixture
    def sandbox(sandbox):
        sandbox.run("echo -n + >>/workspace/overridden")
        return sandbox

    def pytest_runtest_setup(item):
        with open(__file__ + ".seen", "a") as file:
            print(item.name, file=file)
"""
AUDITING_CONFTEST = """
    import sys
    from pathlib import Path

    opened = []
    sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))

    def pytest_collection_finish():
        Path("opened").write_text("\\n".join(opened))
"""


def names(project, *args):
    run = project.run("--collect-only", "-q", *args)
    assert not run.path.exists()
    return [line.partition("::")[2] for line in run.result.outlines if "::" in line]


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        ("budget", ["budget"]),
        ("finance", ["budget"]),
        ("excel and not web", ["budget"]),
        ("code", ["crawler"]),
        ("health or L3", ["crawler"]),
    ],
)
def test_k_selects_by_name_tag_and_capability(project, expression, selected):
    flags = "task_type_feature.json"
    project.task("budget", settings={"tags": ["finance"]}, files={flags: {"edit_excel": 1}})
    project.task(
        "crawler",
        settings={"domain": "health", "difficulty": "L3"},
        files={flags: {"read_excel": 1, "web_retrieval": 1, "code_writing": 1}},
    )
    assert names(project, "--agent=opencode", "--model=openai/m", "-k", expression) == selected


@pytest.mark.parametrize("extra", [["--collect-only"], []], ids=["collect-only", "run"])
def test_collection_opens_no_workspace_file(project, extra):
    seed = dict.fromkeys(("input.csv", "user.md", "deep/task.yaml", "test_input.py"), "a: 1")
    files = {f"workspace_seed/{name}": text for name, text in seed.items()} | rubric_files()
    files["evaluator/llm_judge_references.json"] = {
        "references": [{"path": "workspace_seed/input.csv"}]
    }
    for name in ("wanted", "other"):
        project.task(name, files=files)
    project.write("conftest.py", AUDITING_CONFTEST)
    run = project.run("--agent=oracle", "-k", "wanted", *extra)
    assert (run.status, "1 deselected" in run.output) == (0, True)
    opened = (project.root / "opened").read_text().splitlines()
    assert any(path.endswith("wanted/task.yaml") for path in opened)
    assert [path for path in opened if "workspace_seed" in path] == []


def test_only_the_axes_that_vary_are_in_the_name(project):
    project.task("t")
    assert names(project, "--agent=noop", "--bench-repeats=2") == ["t[r1]", "t[r2]"]
    assert names(project, "--agent", "opencode,noop", "--model", "openai/a,openai/b") == [
        "t[opencode-openai/a]",
        "t[opencode-openai/b]",
        "t[noop]",
    ]


def test_without_an_agent_tasks_are_skipped_with_a_hint(project):
    project.task("one", files={"conftest.py": PLANTED, "workspace_seed/test_x.py": PLANTED})
    run = project.run("-rs").expect(skipped=1)
    assert "pass --agent=oracle" in run.output
    assert not run.path.exists()


@pytest.mark.parametrize(
    "argument", ["", "benchmark_tasks/test-t", "benchmark_tasks/test-t/task.yaml::test-t", "."]
)
def test_pytest_never_enters_a_task_or_a_run(project, argument):
    planted = dict.fromkeys(("conftest.py", "tests/conftest.py", "test_a.py"), PLANTED)
    task = project.task("test-t", files=planted)
    for name in ("run.json", "trials/t/outputs/conftest.py", "trials/t/outputs/test_b.py"):
        project.write(f"old/{name}", PLANTED)
    project.write("conftest.py", RECORDING_CONFTEST)
    before = sorted(task.rglob("*"))
    run = project.run("--agent=oracle", *filter(None, [argument])).expect(passed=1)
    assert run.file("workspace/overridden").read_text() == "+"
    assert (project.root / "conftest.py.seen").read_text() == "test-t\n"
    assert sorted(task.rglob("*")) == before


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
@pytest.mark.parametrize("ini", [True, False], ids=["ini", "no-ini"])
def test_tasks_outside_the_project(project, tmp_path_factory, extra, ini):
    data = tmp_path_factory.mktemp("data")
    project.task("good", under=data, files={"conftest.py": PLANTED})
    project.task("bad", solve="true", under=data)
    project.write("conftest.py", RECORDING_CONFTEST)
    if ini:
        project.write("pytest.ini", "[pytest]")
    before = sorted(data.rglob("*"))
    run = project.run("--agent=oracle", data, *extra).expect(passed=1, failed=1)
    assert run.file("workspace/overridden", "good").read_text() == "+"
    assert sorted((project.root / "conftest.py.seen").read_text().split()) == ["bad", "good"]
    assert run.properties("good")["partial"] == "1.0"
    assert list(project.run("--agent=oracle", data, "--lf", *extra).trials) == ["bad"]
    assert list(project.run("--agent=oracle", data / "good", *extra).trials) == ["good"]
    assert sorted(data.rglob("*")) == before


def test_last_failed_reruns_one_variant(project):
    project.task("a")
    project.task("b")
    project.run("--agent=oracle,noop").expect(passed=2, failed=2)
    again = project.run("--agent=oracle,noop", "--lf").expect(failed=2)
    assert {trial["agent"] for trial in again.summary["trials"]} == {"noop"}


def test_a_run_that_stops_early_says_so(project):
    for name in "abc":
        project.task(name)
    run = project.run("--agent=noop", "-x").expect(failed=1)
    assert run.summary["not_run"] == 2
    assert "2 trials did not run" in run.output


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_two_tasks_with_one_name_are_refused(project, extra):
    project.task("same", under=project.root / "benchmark_tasks/a")
    project.task("same", under=project.root / "benchmark_tasks/b")
    run = project.run("--agent=oracle", *extra)
    assert run.status == 4
    assert "two tasks are named 'same'" in run.output


def test_the_config_names_the_task_folders(project):
    project.task("ignored")
    project.task("wanted", under=project.root / "suite")
    project.write("agentbench.toml", 'tasks = ["suite"]')
    write(project.root / "sub/test_own.py", "def test_own(): assert False")
    project.monkeypatch.chdir(project.root / "sub")
    assert list(project.run("--agent=oracle", "-n1").expect(passed=1).trials) == ["wanted"]
