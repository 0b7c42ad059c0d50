from dataclasses import replace

from pytest_agentbench.report.summary import markdown, trial_table
from pytest_agentbench.results.record import Tokens
from pytest_agentbench.results.summary import configurations
from tests.support.stored_runs import failing


def test_with_nothing_to_judge_no_judge_score_is_shown_and_the_stored_one_stays(project):
    project.task("plain")
    run = project.run("--agent=oracle").expect(passed=1)
    rows = [
        r"plain +finished +1.0000 +- +1.0000",
        r"oracle +- +normal +1 +0 +1.0000 +1.0000 +- +1.0",
    ]
    run.result.stdout.re_match_lines(rows)
    assert "| 1.0000 | 1.0000 | - | 1.0000 |" in (run.path / "summary.md").read_text()
    assert (run.trial["judge"], run.summary["configs"][0]["judge"]) == (1, 1)


def test_the_judges_usage_stands_apart_and_estimates_are_marked():
    exact = failing("a", tokens=Tokens(total=100), cost=1.0)
    exact = replace(exact, judge_tokens=Tokens(total=7), judge_cost=0.25, judge_calls=1)
    guessed = replace(exact, task="b", estimated_calls=2)
    (group,) = configurations([exact, guessed])
    assert [row[-4:] for row in trial_table(group).rows] == [
        ["tokens", "cost", "judge tokens", "judge cost"],
        ["100", "$1.0000", "7", "$0.2500"],
        ["~100", "~$1.0000", "7", "$0.2500"],
    ]
    text = "\n".join(markdown(group.records)).replace("\\", "")
    assert "| ~100 | ~$1.0000 |" in text
    assert "| 2 | 14 | $0.5000 |" in text
    assert "hold estimates, for 2 model calls" in text
    assert "~" not in "".join(markdown([exact]))
