"""Made-up trials, and reading the report's page."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace

from pytest_agentbench.recordings.recording import Recorder, Recording
from pytest_agentbench.recordings.trajectory import trajectory
from pytest_agentbench.results.record import (
    TrialRecord,
)

HOSTILE = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>$style&lt;"


def trial(task, partial=1.0, **fields):
    scores = {"complete": partial == 1, "partial": partial, "judge": partial, "final": partial}
    if partial is None:
        scores = {"status": "error"}
    usual = {"agent": "a", "model": None, "noise": "normal", "repeat": 1, "status": "finished"}
    return TrialRecord(task=task, **{**usual, "path": "trials/t", **scores, **fields})


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def steps(*moments, text="hello"):
    return json.dumps(
        {
            "steps": [
                {
                    "timestamp": f"2026-01-01T00:00:{second:02}+00:00",
                    "source": "agent",
                    "message": text,
                    "tool_calls": [{"function_name": "bash", "arguments": {"command": text}}],
                    "observation": {"results": [{"content": text}]},
                }
                for second in moments
            ]
        }
    )


def record_calls(folder, ends):
    """A real recording and its trajectory, of an agent that takes a second to start up."""
    recorder = Recorder(
        folder / "recording.jsonl.gz", model="m", protocol="openai-chat", redact=str
    )
    call = {"id": "c", "type": "function", "function": {"name": "bash", "arguments": "{}"}}
    reply = json.dumps({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]})
    for end in ends:
        request = {"messages": [{"role": "user", "content": f"question {end}"}]}
        exchange = SimpleNamespace(
            protocol="openai-chat",
            request=request,
            reply=reply,
            status=200,
            streamed=False,
            tokens=None,
            estimated=False,
            model=None,
            started=end - 0.5,
            ended=end,
        )
        recorder.add(exchange, end, None)
    recorder.close()
    recording = Recording.open(folder / "recording.jsonl.gz")
    started = datetime(2026, 1, 1, tzinfo=UTC)
    document = trajectory(recording, agent="a", version="1", model="m", prompt="", started=started)
    put(folder, {"trajectory.json": json.dumps(document)})


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def rows(page, section):
    return page.locator(f"{section} tbody tr").evaluate_all(
        r"rows => rows.map(row => [...row.cells].map(c => c.innerText.replace(/\s+/g, ' ').trim()))"
    )


def open_trial(page, number=0):
    page.evaluate(f"location.hash = 'trial-{number}'")
    page.wait_for_selector("dialog[open] #checks")
    return page.locator("dialog")
