"""Record the projects in examples/ anew, against a scripted model. Arguments choose projects."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pytest_agentbench.testing import Reply, Request, ScriptedModel, ToolCall

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
AGENTS = {"openai-agents": "support", "langgraph": "handbook", "mcp-stdio": "stock"}
KEPT = ("run.json", "trials/*/trial.json", "trials/*/recording.jsonl.gz")


def call(name: str, **arguments: object) -> Reply:
    return Reply(tool_calls=[ToolCall(name, arguments)])


# The replies, by a word of the task that they are for.
REPLIES: dict[str, list[Reply | str]] = {
    "kettle leaks": [
        call("lookup_order", order_id="A-17"),
        call("issue_refund", order_id="A-17"),
        "I am sorry about the kettle. We have refunded 49.90.",
    ],
    "never liked": [
        call("lookup_order", order_id="A-18"),
        call("issue_refund", order_id="A-18"),
        "I cannot refund the blender, because returns end 30 days after delivery.",
    ],
    "carry over?": [
        call("search_handbook", query="unused holiday days carry over"),
        "Up to 5 days, says the section Holidays.",
    ],
    "12 bolts": [call("take", part="bolt", count=12), "Booked. 28 bolts are left."],
    "8 hinges": [call("list_stock"), "We have only 3 hinges, so I booked none."],
}


def script(request: Request) -> Reply | str:
    if "Answer yes or no." in request.text:
        return "no" if "horse" in request.text else "yes"
    return next(replies for word, replies in REPLIES.items() if word in request.text)[request.turn]


def record(project: Path) -> None:
    with ScriptedModel(script) as model, tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        command = [sys.executable, "-m", "pytest", f"--agent={AGENTS[project.name]}"]
        command += ["--model=openai/scripted", f"--bench-out={run}", "--bench-sandbox=bubblewrap"]
        subprocess.run(command, cwd=project, env=os.environ | model.env, check=True)
        shutil.rmtree(project / "recording", ignore_errors=True)
        for file in (file for pattern in KEPT for file in run.glob(pattern)):
            target = project / "recording" / file.relative_to(run)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


if __name__ == "__main__":
    for name in sys.argv[1:] or AGENTS:
        record(EXAMPLES / name)
