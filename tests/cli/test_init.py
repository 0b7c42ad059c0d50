import os
import site
import subprocess
import sys
import venv

from pytest_agentbench.cli import main
from tests.support.projects import BUNDLED, REPOSITORY

TASKS = [task.name for task in BUNDLED]


def task_files(root):
    files = (one for one in (root / "benchmark_tasks").rglob("*") if one.is_file())
    return {one.relative_to(root) for one in files if "__pycache__" not in one.parts}


def test_init_changes_nothing_that_exists(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    edited = [tmp_path / "agentbench.toml", tmp_path / "benchmark_tasks" / TASKS[0] / "task.yaml"]
    for path in edited:
        path.write_text("# mine")
    assert main(["init", str(tmp_path)]) == 0
    assert [path.read_text() for path in edited] == ["# mine", "# mine"]


def test_from_a_wheel_the_oracle_passes_the_bundled_tasks(tmp_path, docker):
    """A third of them, unless AGENTBENCH_ALL_PAIRS=1. Validation solves all on bubblewrap."""

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path / "work", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    (tmp_path / "work").mkdir()
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, REPOSITORY)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # Only the dependencies are borrowed: a .pth file inside a .pth folder is not read.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    assert str(tmp_path) in run(python, "-c", "import pytest_agentbench as p; print(p)")
    run(tmp_path / "env/bin/agentbench", "init")
    assert task_files(tmp_path / "work") == task_files(REPOSITORY)
    chosen = TASKS if os.environ.get("AGENTBENCH_ALL_PAIRS") == "1" else TASKS[::3]
    options = "--agent=oracle", f"--bench-sandbox={docker.name}", "-k", " or ".join(chosen)
    assert f" {len(chosen)} passed" in run(python, "-m", "pytest", *options)


def test_a_minimal_project_runs_and_keeps_its_runs_out_of_git(project):
    project.write(".gitignore", "*.pyc")
    for _ in range(2):
        assert main(["init", "--minimal"]) == 0
    assert (project.root / ".gitignore").read_text() == "*.pyc\n.agentbench/\n"
    project.write("main.py", "print(353); open('/outputs/total.txt', 'w').write('353')")
    assert "warning" not in project.run("--agent=oracle,mine").expect(passed=2).output
