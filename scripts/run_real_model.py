"""Run agents against llama.cpp, and replay the runs. See docs/internals/real-model.md."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from llama_server import llama_server, prompt_cache, weights

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
# The model was trained on 8,192 tokens, and OpenCode needs to be told of more.
CONTEXT, OUTPUT = 16384, 128
# Tokens for two or three calls. Unlike a time limit, this stops a replay at the same call.
TOKEN_LIMITS = {"react": 1000, "opencode": 3500}
COMPARED = ("status", "partial", "complete", "model_calls", "tokens")
TEMPLATE = Path(__file__).with_name("smollm_tools.jinja")
CONFIG = f"""\
[models.smollm]
base_url = "{{origin}}/v1"
context_window = {CONTEXT}
max_output_tokens = {OUTPUT}
images = false
"""

Trials = dict[str, dict[str, Any]]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path, help="a task, or a folder of tasks")
    parser.add_argument("--out", required=True, type=Path, help="a new folder for the runs")
    parser.add_argument("--agent", action="append", choices=TOKEN_LIMITS, help="default: both")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for a trial")
    parser.add_argument("--threads", type=int, default=1, help="the server's threads")
    parser.add_argument("--server", type=Path, help="a llama-server of your own")
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists. Name a new folder.")
    if missing := [str(path) for path in options.tasks if not path.is_dir()]:
        parser.error(f"no such folder: {', '.join(missing)}")
    if options.server and not shutil.which(options.server):
        parser.error(f"{options.server} is not a program")
    return options


def pytest(project: Path, run: str, *options: str) -> Trials:
    """Run pytest in the project, and give the records of the run by task."""
    command = [sys.executable, "-m", "pytest", "tasks", f"--bench-out={run}", *options]
    print("pytest", *command[3:], flush=True)
    log = project / f"{run}.log"
    with log.open("wb") as output:
        code = subprocess.call(command, cwd=project, stdout=output, stderr=output)
    records = [json.loads(path.read_bytes()) for path in (project / run).rglob("trial.json")]
    if code > 1 or not records:
        sys.exit(f"pytest ended with status {code}. See {log}.")
    return {record["task"]: record for record in records}


def record(project: Path, agent: str, timeout: int, origin: str, model: Path) -> Trials:
    # A small model makes addresses up, and its agent would fetch them.
    chosen = [f"--agent={agent}", "--model=smollm", "--bench-internet=off"]
    # One call puts the agent's system prompt into the server's cache, on no trial's clock.
    once = ["--exitfirst", "--bench-max-tokens=1", "--bench-timeout=3600"]
    saved = model.with_suffix(f".{agent}-prompt")
    if saved.exists():
        prompt_cache(origin, "restore", saved.name)
    pytest(project, f"{agent}-warm-up", *chosen, *once)
    prompt_cache(origin, "save", saved.name)
    limits = [f"--bench-max-tokens={TOKEN_LIMITS[agent]}", f"--bench-timeout={timeout}"]
    return pytest(project, agent, *chosen, *limits)


def compare(recorded: dict[str, Any], replayed: dict[str, Any]) -> str:
    """How a replay differs from its recording, or "same"."""
    if recorded["status"] == "timeout" and replayed.get("status") == "diverged":
        return "diverged after the time-out"
    changed = [name for name in COMPARED if recorded[name] != replayed.get(name)]
    verdicts = [
        [check["status"] for check in one.get("checks", ())] for one in (recorded, replayed)
    ]
    changed += ["checks"] if verdicts[0] != verdicts[1] else []
    return f"DIFFERS in {', '.join(changed)}" if changed else "same"


def report(agent: str, recorded: Trials, replayed: Trials) -> bool:
    """Print a line for each trial, and say whether all have a score and replay as they should."""
    replays = {task: compare(trial, replayed.get(task, {})) for task, trial in recorded.items()}
    for task, trial in sorted(recorded.items()):
        score = "none" if trial["partial"] is None else f"{trial['partial']:.2f}"
        outcome = f"{trial['status']:12} partial {score}, {trial['model_calls']} calls"
        print(f"{agent:9} {task:28} {outcome}, replay: {replays[task]}")
        if trial["status"] == "error":
            print(f"    {trial['reason']}")
    statuses = Counter(trial["status"] for trial in recorded.values())
    print(f"{agent}: {dict(statuses)}, replays: {dict(Counter(replays.values()))}", flush=True)
    return not statuses["error"] and not any("DIFFERS" in one for one in replays.values())


def main() -> int:
    options = arguments()
    project = options.out
    # On a CPU, a long prompt can keep the server silent for more than the usual ten minutes.
    os.environ.setdefault("AGENTBENCH_MODEL_PATIENCE", "240")
    for index, folder in enumerate(options.tasks):
        shutil.copytree(
            folder, project / "tasks" / str(index) / folder.resolve().name, symlinks=True
        )
    (project / "pytest.ini").write_text("[pytest]\n")
    settings = f"-t {options.threads} -np 1 -c {CONTEXT} -n {OUTPUT} --temp 0 --cache-ram 0".split()
    settings += ["--override-kv", f"llama.context_length=int:{CONTEXT}"]
    settings += ["--chat-template-file", str(TEMPLATE)]
    model, log = weights(REPOSITORY, "Q4_0"), project / "server.log"
    settings += ["--slot-save-path", str(model.parent)]
    with llama_server(model, settings, log, options.server) as origin:
        (project / "agentbench.toml").write_text(CONFIG.format(origin=origin))
        agents = dict.fromkeys(options.agent or TOKEN_LIMITS)
        runs = {agent: record(project, agent, options.timeout, origin, model) for agent in agents}
    is_sound = [
        report(agent, trials, pytest(project, f"{agent}-replay", f"--bench-replay={agent}"))
        for agent, trials in runs.items()
    ]
    return 0 if all(is_sound) else 1


if __name__ == "__main__":
    sys.exit(main())
