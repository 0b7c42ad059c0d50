import pytest

from pytest_agentbench.cli import main

PLANTED = "raise SystemExit('pytest was not meant to get here')"
RUN = ["build", "dist/a", "venv/deep/b", "x.egg/c", "CVS/build/d", "plain"]
HIDDEN = [".e", ".old/f", "node_modules/g", "env/lib/h", "build2/.i", "plain/more/k"]
CHOSEN = ["by-option", "by-glob/j", "by-conftest", "by-hook", "deselected", "skipped"]
CONFTEST = """
    import pytest

    collect_ignore = ["by-conftest"]

    def pytest_ignore_collect(collection_path):
        return collection_path.name == "by-hook" or None

    def pytest_runtest_setup(item):
        if item.name == "skipped":
            pytest.skip("not today")
"""


def make(project, paths):
    for path in paths:
        folder = project.root / "benchmark_tasks" / path
        project.task(folder.name, under=folder.parent)
    project.write("benchmark_tasks/env/pyvenv.cfg", "")


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_every_task_is_run_or_named(project, extra):
    make(project, [*RUN, *HIDDEN, *CHOSEN, "dist/lib/plain"])
    make(project, ["env/lib/pytest_agentbench/_bundled/ours", "plain/workspace_seed/data"])
    project.write("benchmark_tasks/conftest.py", CONFTEST)
    for name in ("dist/test_a.py", "dist/lib/conftest.py", "_darcs/conftest.py"):
        project.write(f"benchmark_tasks/{name}", PLANTED)
    run = project.run(
        *("--agent=oracle", "--bench-fail-under=1", *extra),
        *("--ignore=benchmark_tasks/by-option", "--ignore-glob=*/by-glob"),
        "--deselect=benchmark_tasks/deselected",
    )
    assert sorted(run.trials) == sorted(path.rpartition("/")[2] for path in RUN)
    left_out = sorted(f"benchmark_tasks/{path}" for path in [*HIDDEN, *CHOSEN, "dist/lib/plain"])
    assert list(run.summary["tasks_left_out"]) == left_out
    gate = run.case("gate").find("system-out").text
    for text in (run.output, gate, (run.path / "summary.md").read_text().replace("\\", "")):
        assert "Gate passed, with 13 tasks left out" in text
        assert [path for path in left_out if path not in text] == []


def test_a_projects_own_norecursedirs_holds_and_a_given_path_is_searched(project):
    make(project, ["plain", "build/a", "slow/b", ".old/c"])
    run = project.run("--agent=oracle", "--collect-only", "-o", "norecursedirs=slow build")
    assert "2 tests collected" in run.output
    assert "benchmark_tasks/build/a, benchmark_tasks/slow/b" in run.output
    run = project.run("--agent=oracle", "--collect-only", "benchmark_tasks", "benchmark_tasks/.old")
    assert ("4 tests collected" in run.output, "left out" in run.output) == (True, False)


def test_validate_names_what_it_does_not_read(project, capsys):
    make(project, [*RUN, *HIDDEN])
    assert main(["validate", "--static", "benchmark_tasks"]) == 0
    said = capsys.readouterr().err
    assert f"{len(RUN)} tasks read" in said
    assert [path for path in HIDDEN if f"benchmark_tasks/{path}" not in said] == []
