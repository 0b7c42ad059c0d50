"""Scripts that can drive any of the built-in agents, and what their requests ask for."""

import io

from PIL import Image

from pytest_agentbench.testing import Reply, ToolCall

PICTURE = "/workspace/picture.png"
# The shell tool and its argument.
SHELLS = {
    "claude-code": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "hermes": ("terminal", "command"),
    "openclaw": ("exec", "command"),
    "opencode": ("bash", "command"),
    "react": ("bash", "command"),
}
_VIEWERS = {
    "claude-code": ToolCall("Read", {"file_path": PICTURE}),
    "codex": ToolCall("view_image", {"path": PICTURE}),
    "hermes": ToolCall("vision_analyze", {"image_url": PICTURE, "question": "What is this?"}),
    "openclaw": ToolCall("read", {"path": PICTURE}),
    "opencode": ToolCall("read", {"filePath": PICTURE}),
}


def task_with_picture(project):
    picture = io.BytesIO()
    Image.new("RGB", (64, 64), "red").save(picture, "PNG")
    project.task("one", files={"workspace_seed/picture.png": picture.getvalue()})


def sender(request):
    """The agent that a request is from, or None for a side call."""
    if [name for name in request.tools if "__" not in name] == ["bash"]:
        return "react"
    return next((agent for agent, (tool, _) in SHELLS.items() if tool in request.tools), None)


def shell(agent, command):
    tool, argument = SHELLS[agent]
    return ToolCall(tool, {argument: command})


def look_and_solve(request):
    """Read the picture, then work out the answer in two steps."""
    if not (agent := sender(request)):
        return "A red square."
    viewer = _VIEWERS.get(agent)
    steps = [
        viewer if viewer and viewer.name in request.tools else shell(agent, f"wc -c {PICTURE}"),
        shell(agent, "echo 6 >/tmp/six"),
        shell(agent, "echo $(($(cat /tmp/six) * 7)) >/outputs/a.txt"),
    ]
    calls = steps[request.turn : request.turn + 1]
    return Reply("Working." if calls else "Done.", calls, reasoning="Six sevens.")


def effort(request):
    inner = request.body.get("reasoning") or request.body.get("output_config") or {}
    return request.body.get("reasoning_effort") or inner.get("effort")


def output_limit(request):
    names = "max_tokens", "max_completion_tokens", "max_output_tokens"
    return next((request.body[name] for name in names if name in request.body), None)


def statuses(run):
    return {trial["agent"]: (trial["status"], trial["reason"]) for trial in run.summary["trials"]}
