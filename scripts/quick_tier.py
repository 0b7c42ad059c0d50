"""Run a few tests at both ends of what we support, side by side. Arguments replace the tests."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".tox" / "quick"
# Each end has a Python from conda-forge, and a way for uv to choose the dependencies.
ENDS = {"newest": ("python", "highest"), "lowest": ("python 3.11.*", "lowest-direct")}
# What leans most on other people's libraries runs at both ends.
AT_BOTH = [
    "tests/agents/test_react.py::test_it_solves_a_task_with_its_cost_and_trajectory_on_record",
    "tests/artifacts/excel",
    "tests/artifacts/slides",
    "tests/artifacts/test_formats.py",
    "tests/artifacts/test_samples.py",
    "tests/artifacts/text",
    "tests/artifacts/word",
    "tests/checks/families/test_calendar.py",
    "tests/checks/families/test_media.py",
    "tests/conditions/noise/test_noise.py::test_each_kind_opens_and_differs_as_it_says",
    "tests/gateway/test_gateway.py",
    "tests/models",
    "tests/network/test_egress.py",
]
# The quick tests of the other parts run once, shared out so that both ends take about as long.
AT_ONE = {
    "newest": [
        "tests/checks/families/test_cells.py",
        "tests/checks/families/test_content.py",
        "tests/checks/families/test_files.py",
        "tests/checks/families/test_formatting.py",
        "tests/checks/families/test_sheets.py",
        "tests/checks/test_blame.py",
        "tests/checks/test_general.py",
        "tests/checks/test_runner.py",
        "tests/recordings/test_matching.py",
        "tests/recordings/test_trajectory.py",
        "tests/results/test_comparison.py",
        "tests/results/test_summary.py",
        "tests/tasks/test_checklist.py",
        "tests/tasks/test_rubrics.py",
    ],
    "lowest": [
        "tests/conditions/test_schedule.py",
        "tests/gateway/test_protocols.py",
        "tests/released/test_interface.py",
        "tests/released/test_stored_run.py",
    ],
}


async def fetch_python(spec: str) -> Path:
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=system)
    version = next(one.version for one in records if one.name.normalized == "python")
    folder = HOME / f"python-{version}"
    await rattler.install(records, folder, show_progress=False)
    return folder


def prepare(end: str) -> Path:
    spec, resolution = ENDS[end]
    base = asyncio.run(fetch_python(spec))
    venv = HOME / f"{end}-{base.name}"
    print(f"{end}: installing into {venv}", flush=True)
    install = ["pip", "install", "--python", venv]
    for arguments in (
        ["venv", "--allow-existing", "--python", base / "bin" / "python", venv],
        [*install, "--upgrade", "--resolution", resolution, "--editable", "."],
        [*install, "--group", "test"],
    ):
        if status := subprocess.call([find_uv_bin(), "--quiet", *arguments], cwd=ROOT):
            sys.exit(status)
    return venv


def test(end: str, venv: Path) -> int:
    tests = sys.argv[1:] or AT_BOTH + AT_ONE[end]
    command = [venv / "bin" / "python", "-m", "pytest", "-q", *tests]
    # The tests start Python many times, which is slow without bytecode.
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(
        command, cwd=ROOT, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    print(f"== {venv.name}\n{done.stdout.decode(errors='replace')}", flush=True)
    return done.returncode


if __name__ == "__main__":
    venvs = [prepare(end) for end in ENDS]
    with ThreadPoolExecutor() as pool:
        sys.exit(int(any(list(pool.map(test, ENDS, venvs)))))
