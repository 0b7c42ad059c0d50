import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts.benchmarks.leftovers import inventory
from scripts.benchmarks.soak import growth
from tests.support.sandboxes import opened

SCRIPT = Path(__file__).parents[2] / "scripts/benchmark.py"


def test_the_cheapest_parts_give_figures_and_leave_nothing(tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    parts = ["startup", "collection", "storage"]
    done = subprocess.run(
        [sys.executable, SCRIPT, *parts, "--quick", "--json=figures.json"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "figures.json").read_text())
    assert result["machine"] in done.stdout
    assert {one["part"] for one in result["figures"]} == set(parts)
    for figure in result["figures"]:
        assert figure["name"] in done.stdout
        assert figure["value"] is not None
        assert (figure["met"] is None) == (figure["target"] is None)
    assert {path.name for path in tmp_path.rglob("*")} == {"tmp", "figures.json"}


def test_the_soak_would_see_a_sandbox_that_was_left(backend, tmp_path, monkeypatch):
    backend.prepare(None, print)
    monkeypatch.setenv("AGENTBENCH_CACHE", str(tmp_path))
    project = SimpleNamespace(tmp=tmp_path / "tmp", cache=tmp_path)

    with opened(backend) as box:
        box.run("true")
        seen = inventory(project, backend.name)
        (scratch,) = tmp_path.glob("scratch/*")
        name = box._process._container if backend.name == "docker" else scratch.name
        groups = {folder for folder, _, _ in os.walk("/sys/fs/cgroup") if name in folder}

    assert scratch in seen["temporary files"]
    if backend.name == "docker":
        assert name[:12] in seen["containers"]
    else:
        assert box._process._bwrap.pid in {process.pid for process in seen["processes"]}
    if not groups:
        pytest.skip("this sandbox had no cgroup on this machine")
    assert groups <= seen["cgroups"]


def test_the_soak_tells_a_slow_leak_from_work_in_the_background():
    def grown(levels):
        return growth(SimpleNamespace(controller={"levels": [{"it": n} for n in levels]}), "it")

    peaks = [20 + n % 7 for n in range(1000)]
    assert grown(peaks) == 0
    assert grown(level + n // 500 for n, level in enumerate(peaks)) == 1
