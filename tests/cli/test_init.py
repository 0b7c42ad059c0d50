import site
import subprocess
import sys
import venv

from pytest_agentbench.cli import main
from tests.support.projects import BUNDLED, REPOSITORY

TASKS = [task.name for task in BUNDLED]


def test_init_changes_nothing_that_exists(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    edited = [tmp_path / "agentbench.toml", tmp_path / "benchmark_tasks" / TASKS[0] / "task.yaml"]
    for path in edited:
        path.write_text("# mine")
    assert main(["init", str(tmp_path)]) == 0
    assert [path.read_text() for path in edited] == ["# mine", "# mine"]


def test_from_a_wheel_the_oracle_passes_the_bundled_tasks(tmp_path, docker):
    """On bubblewrap, validating them shows as much."""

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
    said = run(python, "-m", "pytest", "--agent=oracle", f"--bench-sandbox={docker.name}", "-n2")
    assert f" {len(TASKS)} passed in " in said


def test_a_minimal_project_runs_and_keeps_its_runs_out_of_git(project):
    project.write(".gitignore", "*.pyc")
    for _ in range(2):
        assert main(["init", "--minimal"]) == 0
    assert (project.root / ".gitignore").read_text() == "*.pyc\n.agentbench/\n"
    project.write("main.py", "print(353); open('/outputs/total.txt', 'w').write('353')")
    assert "warning" not in project.run("--agent=oracle,mine").expect(passed=2).output
