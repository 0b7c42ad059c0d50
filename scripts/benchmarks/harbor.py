"""The trivial trial as a Harbor task, solved by Harbor's oracle."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path

from .processes import execute, require
from .project import Files, write_files


def task(image: str, label: str, init: bool) -> Files:
    # No network, as in the other contenders' containers, so that the engine needs no bridge.
    service = {"network_mode": "none", "labels": [label]} | ({"init": True} if init else {})
    return {
        "instruction.md": "Write 42 to /tmp/answer.md.\n",
        "task.toml": f"[environment]\ndocker_image = {json.dumps(image)}\n",
        "environment/docker-compose.yaml": json.dumps({"services": {"main": service}}),
        "solution/solve.sh": "#!/bin/bash\necho 42 >/tmp/answer.md\n",
        "tests/test.sh": (
            "#!/bin/bash\ngrep -q 42 /tmp/answer.md && echo 1 >/logs/verifier/reward.txt\n"
        ),
    }


def environment(home: Path) -> dict[str, str]:
    """Harbor keeps a cache in the home folder, and Docker looks there for Compose."""
    own = {"HOME": str(home), "TMPDIR": str(home), "HARBOR_TELEMETRY": "off"}
    return {"DOCKER_CONFIG": str(Path.home() / ".docker"), **os.environ, **own}


def warm_up(program: Path, scratch: Path) -> None:
    execute(["docker", "compose", "version"])
    execute([str(program.absolute()), "run", "--help"], env=environment(scratch))


def seconds(program: Path, scratch: Path, image: str, label: str, init: bool, trials: int) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        write_files(folder / "trivial", task(image, label, init))
        command = [str(program.absolute()), "run", "-p", "trivial", "-a", "oracle", "-o", "jobs"]
        command += ["-n", "1", "-k", str(trials), "-q"]
        finished = execute(command, cwd=folder, env=environment(folder), timeout=300)
        results = [json.loads(path.read_text()) for path in folder.glob("jobs/*/*/result.json")]
    rewards = [(one["verifier_result"] or {}).get("rewards") for one in results]
    require(
        rewards == [{"reward": 1}] * trials,
        f"Harbor's rewards were {rewards}: {[one['exception_info'] for one in results]}",
    )
    return finished.seconds
