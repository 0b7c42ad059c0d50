import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def checkout(tmp_path):
    """It runs a module from a wheel that only a folder of this test has."""
    (tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/local_env.py", tmp_path / "scripts")
    (tmp_path / "pyproject.toml").write_text("")
    (tmp_path / "scripts/go.py").write_text(
        "import sys, local_env\nlocal_env.run_module('greet', ['you'], sys.argv[1:])\n"
    )
    (folder := tmp_path / "index/greet").mkdir(parents=True)
    name, info = "greet-1-py3-none-any.whl", "greet-1.dist-info"
    (folder / "index.html").write_text(f'<a href="{name}">{name}</a>')
    with zipfile.ZipFile(folder / name, "w") as wheel:
        wheel.writestr("greet.py", "import sys; print('Hello,', sys.argv[1])")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    return tmp_path


def go(checkout, requirement, **env):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("UV_")}
    return subprocess.run(
        [sys.executable, checkout / "scripts/go.py", requirement],
        env=inherited | {"UV_CACHE_DIR": str(checkout / "cache")} | env,
        capture_output=True,
        text=True,
        timeout=300,
    )


def installer(checkout):
    return next(checkout.glob(".venv/lib/*/site-packages/greet-*/INSTALLER")).read_text().strip()


def test_uv_installs_once_and_from_the_index_that_pip_is_set_to(checkout):
    # This fetches uv, which the test's own index lacks.
    first = go(checkout, str(next(checkout.glob("index/greet/*.whl"))))
    assert "Hello, you" in first.stdout, first.stderr
    assert go(checkout, "unused").stdout == "Hello, you\n"

    for installed in checkout.glob(".venv/lib/*/site-packages/greet-*"):
        shutil.rmtree(installed)
    (checkout / "pyproject.toml").write_text("# Changed.\n")
    again = go(checkout, "greet==1", PIP_INDEX_URL=(checkout / "index").as_uri())
    assert "Hello, you" in again.stdout, again.stderr
    assert installer(checkout) == "uv"


def test_pip_installs_where_uv_may_not_and_a_failure_is_tried_again(checkout):
    failed = go(checkout, "greet==1", PIP_NO_INDEX="1")
    assert failed.returncode
    assert "greet==1" in failed.stderr
    done = go(checkout, "greet==1", PIP_NO_INDEX="1", PIP_FIND_LINKS=str(checkout / "index/greet"))
    assert "Hello, you" in done.stdout, done.stderr
    assert installer(checkout) == "pip"


def test_the_demo_names_every_task_and_first_one_that_installs_nothing():
    code = "import demo; print(*demo.tasks())"
    named = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "scripts", text=True)
    folders = [ROOT / one for one in named.split()]
    assert sorted(folders) == sorted(filter(Path.is_dir, ROOT.glob("benchmark_tasks/[!_.]*")))
    assert not list(folders[0].glob("solution/*.txt"))
