import json

import pytest

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.report.trial_diff import counterparts, diff_trials
from pytest_agentbench.report.trial_folder import Seeds, TrialFolder
from tests.support.pages import put, trial


def folder(path, prompt="Go, at 10:15", said="Fine.", calls=("ls", "make"), result="ok", file="42"):
    def step(command):
        call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": command}}
        results = [{"source_call_id": "1", "content": result if command == "make" else ""}]
        return {
            "source": "agent",
            "message": said,
            "tool_calls": [call],
            "observation": {"results": results},
        }

    steps = [{"source": "user", "message": prompt}, *map(step, calls)]
    put(path, {"trajectory.json": json.dumps({"steps": steps}), "outputs/a.txt": file})
    return TrialFolder(trial("t"), path, Seeds(None))


@pytest.mark.parametrize(
    ("change", "headline", "differing"),
    [
        ({"prompt": "Go, at 11:40", "said": "Right."}, "are the same", 0),
        ({"prompt": "Stop"}, "a prompt differs (user message)", 1),
        ({"calls": ("ls", "pwd", "make")}, "a tool call is new (bash)", 2),
        ({"calls": ("ls",)}, "a tool call is missing (bash)", 2),
        ({"result": "failed", "file": "41"}, "a result differs (bash)", 2),
        ({"file": "41"}, "a file differs (outputs/a.txt)", 1),
    ],
)
def test_the_first_difference_and_the_steps_after_it_line_up(tmp_path, change, headline, differing):
    sides = folder(tmp_path / "old"), folder(tmp_path / "new", **change)
    diff = diff_trials(*sides, DocumentCache(pytest_agentbench_readers()))
    assert (headline in diff.headline, sum(a != b for a, b in diff.rows)) == (True, differing)


def test_a_trial_is_held_against_its_own_repeat_unless_only_another_did_better():
    old = [trial("t", score, repeat=n) for n, score in enumerate((0.75, 0.25, 1.0), 1)]
    new = [trial("t", 0.5, repeat=n) for n in (1, 2)]
    assert [one.repeat for one, _ in counterparts(old, new)] == [1, 3]
