"""A run directory laid out from records, with no agent run."""

from pytest_agentbench.results.record import FORMAT, CheckResult, TrialRecord
from pytest_agentbench.results.summary import summarise
from tests.support.projects import write


def failing(task="t", detail="expected 42, but found 41", **fields):
    defaults = {
        "agent": "mine",
        "model": None,
        "noise": "normal",
        "repeat": 1,
        "path": f"trials/{task}",
        "status": "finished",
        "checks": [CheckResult("answer", "failed", detail)],
        "complete": False,
        "partial": 0.0,
    }
    return TrialRecord(task=task, **defaults | fields)


def store_run(folder, *records, instruction="Get the rate from https://rates.example.com."):
    write(folder / "run.json", {"format": FORMAT})
    write(folder / "summary.json", summarise(records, 0))
    for record in records:
        write(folder / record.path / "trial.json", {"format": FORMAT, **record.to_json()})
        write(folder / record.path / "instruction.md", instruction)
    return folder
