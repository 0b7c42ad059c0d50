def check_the_stock_went_down(trial):
    assert trial.json("run_workspace/stock.json") == {"bolt": 28, "hinge": 3}


def check_the_answer(trial):
    assert trial.contains("run_logs/answer.md", "28")
