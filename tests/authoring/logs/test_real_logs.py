"""Logs that the real CLIs write become tasks that validate and run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentbench.authoring.conversation import Said, Touched
from pytest_agentbench.authoring.logs import read_conversation
from pytest_agentbench.testing import ToolCall
from tests.support.projects import write
from tests.support.sessions import ANSWERS, CALLS, DRAFT, REQUESTS, SEED, record_session

BEDS = {
    "id": "beds",
    "type": "contain",
    "args": {"file": "run_workspace/beds.txt", "keywords": ["12"]},
}


def agentbench(*arguments, succeeds=True):
    command = [Path(sys.executable).with_name("agentbench"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def files(folder):
    paths = (one for one in folder.rglob("*") if one.is_file())
    return {one.relative_to(folder).as_posix(): one.read_bytes().decode() for one in paths}


def messages(conversation):
    return [one.text for one in conversation.events if isinstance(one, Said)]


SHOWN = [text for pair in zip(REQUESTS, ANSWERS, strict=True) for text in pair]


@pytest.mark.parametrize("cli", CALLS)
def test_a_real_log_becomes_a_task_that_validates_and_runs(project, cli):
    log, workspace = record_session(project, cli)
    conversation = read_conversation(log)
    assert (conversation.format, conversation.cwd) == (cli, "/workspace")
    assert messages(conversation) == SHOWN
    later = {name for name, text in files(workspace).items() if "LATER" in text}
    assert later == {"plan.txt", "notes.txt", "beds.txt", "more/summary.txt"}

    shutil.rmtree(project.root / "benchmark_tasks/session")
    task = project.root / "benchmark_tasks/garden"
    command = ["reconstruct", log, "--workspace", workspace, "--out", task, "--request", "2"]
    if cli == "codex":
        # Its log does not tell a new file from an overwritten one, so the author has to.
        assert "beds.txt" in agentbench(*command, succeeds=False)
        assert not task.exists()
        command += ["--drop", "beds.txt", "--drop", "more"]
    agentbench(*command)

    written = files(task)
    assert [name for name, text in written.items() if "LATER" in text or "UNSEEN" in text] == []
    assert REQUESTS[1] in written["instruction.md"]
    (history,) = (text for name, text in written.items() if name.endswith("chat_history.json"))
    assert REQUESTS[0] in history
    assert ANSWERS[0] in history
    assert "INJECTED" not in history
    assert "ASK-TWO" not in history
    seed = files(task / "workspace_seed")
    seed.pop("session_chat_history.json", None)
    assert seed == SEED | {"draft.txt": DRAFT}

    write(task / "evaluator/checks.yaml", {"checks": [BEDS]})
    write(task / "solution/solve.sh", "grep -q 'bed 2' plan.txt && echo 12 >/workspace/beds.txt\n")
    agentbench("validate", task, "--sandbox=bubblewrap")
    assert project.run("--agent=oracle").expect(passed=1).trial["partial"] == 1


def test_claude_code_subagents_change_files_and_say_nothing(project):
    def overwrite(name):
        path = {"file_path": f"/workspace/{name}"}
        return [ToolCall("Read", path), ToolCall("Write", path | {"content": "new\n"})]

    seed = {"plan.txt": "old\n", "long.txt": "a line\n" * 2500, "dos.txt": "a\r\nb\r\n"}
    helper = {"description": "Plan", "prompt": "UNSEEN", "run_in_background": False}
    delegated = [ToolCall("Agent", helper), *overwrite("plan.txt"), "UNSEEN"]
    calls = [overwrite("dos.txt"), delegated, overwrite("long.txt")]
    log, _ = record_session(project, "claude-code", calls, seed)

    conversation = read_conversation(log)
    assert messages(conversation) == SHOWN
    touched = [one for one in conversation.events if isinstance(one, Touched)]
    assert [(one.action, Path(one.path).name, one.existed, one.before) for one in touched] == [
        ("read", "dos.txt", True, b"a\nb\n"),
        ("write", "dos.txt", True, b"a\nb\n"),
        ("read", "plan.txt", True, b"old\n"),
        ("write", "plan.txt", True, None),
        ("read", "long.txt", True, seed["long.txt"].encode()),
        ("write", "long.txt", True, None),
    ]
