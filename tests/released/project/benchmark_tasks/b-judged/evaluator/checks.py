from pytest_agentbench import Trial


def check_short(trial: Trial):
    assert len(trial.text("run_outputs/a.txt").split()) == 1
