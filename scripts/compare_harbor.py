"""Compare Harbor's rewards with ours on the same tasks. See docs/reference/harbor.md."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harbor import environment

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.harbor_tasks import IMAGE, TASKS, write_all

Rewards = dict[str, dict[str, float] | str]


def with_harbor(program: Path, project: Path) -> Rewards:
    command = [str(program.absolute()), "run", "-p", "tasks", "-a", "oracle", "-o", "jobs", "-q"]
    _run([*command, "-n", "5", "--yes"], project, environment(project))
    results = (json.loads(path.read_text()) for path in project.glob("jobs/*/*/result.json"))
    return {
        one["task_name"]: (one["verifier_result"] or {}).get("rewards")
        or str((one["exception_info"] or {}).get("exception_message"))[-300:]
        for one in results
    }


def with_us(project: Path) -> Rewards:
    options = "--agent=oracle", "--bench-sandbox=docker", "--bench-out=run"
    _run([sys.executable, "-m", "pytest", "tasks", *options], project, dict(os.environ))
    trials = json.loads((project / "run/summary.json").read_text())["trials"]
    return {one["task"]: one["rewards"] or one["reason"] for one in trials}


def _run(command: list[str], folder: Path, env: dict[str, str]) -> None:
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harbor", type=Path, help="Harbor's program")
    parser.add_argument("--image", default=IMAGE, help=f"an image to use in place of {IMAGE}")
    options = parser.parse_args()
    differences = 0
    for kind in ("right", "wrong"):
        with tempfile.TemporaryDirectory() as name:
            project = Path(name)
            write_all(project / "tasks", wrong=kind == "wrong")
            # Harbor has no [images], so both get the other name in the files.
            for file in filter(Path.is_file, project.rglob("*")):
                file.write_text(file.read_text().replace(IMAGE, options.image))
            theirs, ours = with_harbor(options.harbor, project), with_us(project)
        for task in TASKS:
            is_same = isinstance(ours[task], dict) and theirs.get(task) == ours[task]
            differences += not is_same
            verdict = "same" if is_same else f"DIFFERS: Harbor gave {theirs.get(task)}"
            print(f"{task:20} {kind} solution  {ours[task]}  {verdict}", flush=True)
    print(f"{2 * len(TASKS) - differences} of {2 * len(TASKS)} trials have the same rewards.")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main())
