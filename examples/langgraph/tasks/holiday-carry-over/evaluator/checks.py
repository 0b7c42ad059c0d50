from pytest_agentbench import required


@required
def check_the_search_finds_the_section(trial):
    found = [call.result or "" for call in trial.tool_calls if call.name == "search_handbook"]
    assert any(section.startswith("Holidays") for section in found), found


def check_the_answer(trial):
    assert trial.contains("run_logs/answer.md", "5") or "five" in trial.answer.lower()
