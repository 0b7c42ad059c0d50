"""What every agent is told."""

from __future__ import annotations

from pytest_agentbench.conditions.tools import TOOL_USAGE
from pytest_agentbench.core.protocols import Agent
from pytest_agentbench.tasks.model import Task

_CONTEXT = {
    "session_chat_history.json": "your earlier conversation with this user",
    "user.md": "about the user",
    "soul.md": "the user's standing preferences",
}


def build_prompt(task: Task, agent: Agent | None = None) -> str:
    opening = f"{text}\n\n# Task\n\n" if (text := preamble(task, agent)) else ""
    return opening + (task.instruction if task.steps else f"{task.instruction.strip()}\n")


def preamble(task: Task, agent: Agent | None = None) -> str:
    """The agent's own, or else the task's own, or else ours."""
    for own in (getattr(agent, "own_preamble", None), task.preamble):
        if own is not None:
            return own.strip()
    alone = "You are working alone in a Linux sandbox, and nobody will answer questions."
    with_user = (
        "You are working in a Linux sandbox. The user reads your reply when you end your turn, and "
        "may answer it."
    )
    lines = [
        with_user if task.user else alone,
        "The user's files are in /workspace. Save each deliverable where the task says, or under "
        "/outputs if it names no place.",
    ]
    lines.append(TOOL_USAGE)
    present = [name for name in _CONTEXT if task.seed_dir and (task.seed_dir / name).is_file()]
    if task.chat_history:
        present = list(dict.fromkeys(["session_chat_history.json", *present]))
    if present:
        files = "; ".join(f"/workspace/{name} ({_CONTEXT[name]})" for name in present)
        lines.append(f"Context: {files}.")
    return "\n".join(lines)
