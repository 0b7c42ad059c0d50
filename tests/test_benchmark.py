import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts/benchmark.py"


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
