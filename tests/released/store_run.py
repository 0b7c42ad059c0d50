"""How the run in project/ was stored, with the Python of an environment that has commit 89105a1.

The run stopped at its cost limit, with a judged trial, a failed one, an error and one not run.
finished.json is its summary once that same commit had resumed it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall, verdict

PROJECT = Path(__file__).with_name("project")
USAGE = {"input_tokens": 900, "cached_tokens": 600, "output_tokens": 100}


def script(request):
    if not request.tools:
        return verdict(request, {"right": 4, "clear": 2})
    if request.turn:
        return Reply("Done.", **USAGE)
    answer = 41 if "Guess" in request.text else 42
    call = ToolCall("bash", {"command": f"ls; echo {answer} >/outputs/a.txt"})
    return Reply(tool_calls=[call], reasoning="Six sevens.", **USAGE)


def refusing(request):
    return Failure(404) if request.tools and "Try again" in request.text else script(request)


def point_at(model, project):
    """Make the scripted model --model=m, and the judge."""
    (project / "agentbench.toml").write_text(
        f'judge = "m"\n[models.m]\nbase_url = "{model.url}"\napi_key_env = "OPENAI_API_KEY"\n'
        "price = { input = 10, cached = 1, output = 50 }\n"
    )


def run(project, replies, *arguments):
    with ScriptedModel(replies) as model:
        point_at(model, project)
        command = [sys.executable, "-m", "pytest", *arguments]
        subprocess.run(command, cwd=project, env=os.environ | model.env)


if __name__ == "__main__":
    # A run holds some absolute paths, and these should be nobody's.
    neutral = Path("/tmp/project")
    shutil.copytree(PROJECT / "benchmark_tasks", neutral / "benchmark_tasks")
    options = "--agent=react", "--model=m", "--bench-sandbox=bubblewrap", "--bench-noise=low"
    run(neutral, refusing, *options, "--bench-run-cost=0.03", "--bench-out=stored")
    shutil.copytree(neutral / "stored", PROJECT / "stored", ignore=shutil.ignore_patterns("*.html"))
    run(neutral, script, "--bench-resume=stored")
    shutil.copy(neutral / "stored/summary.json", PROJECT / "finished.json")
    shutil.rmtree(neutral)
