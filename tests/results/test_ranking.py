import random

from pytest_agentbench.report.ranking import headline
from pytest_agentbench.results.ranking import rankings
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import configurations


def rank(scores, noise=lambda agent: "normal"):
    records = [
        TrialRecord(
            task=f"t{number}",
            agent=agent,
            model=None,
            noise=noise(agent),
            repeat=1,
            path="",
            status="error" if value is None else "finished",
            **dict.fromkeys(("partial", "judge", "final"), value),
        )
        for agent, values in scores.items()
        for number, value in enumerate(values)
    ]
    return rankings(configurations(records))


def test_an_error_on_a_hard_task_does_not_make_an_agent_best():
    (ranking,) = rank({"errs": [0.8, 0.8, None], "steady": [0.9, 0.9, 0.1], "down": [None] * 3})
    assert (ranking.best, ranking.tasks, ranking.rivals[0].behind) == ("steady / normal", 2, 0.1)
    assert "may be chance" in headline(ranking) and "no lead could count" in headline(ranking)
    assert ranking.left_out == ["down / normal"]


def test_a_tie_has_no_winner_and_one_configuration_no_ranking():
    assert headline(rank({"a": [1, 0], "b": [0, 1]})[0]).startswith("Tied for best")
    assert rank({"a": [1, 0]}) == []


def test_each_noise_level_is_ranked_apart():
    found = rank(dict.fromkeys("abcd", (1, 0)), lambda agent: "low" if agent in "ab" else "high")
    assert [(one.best, len(one.rivals)) for one in found] == [("a / low", 1), ("c / high", 1)]


def test_the_best_of_equal_agents_is_rarely_beyond_chance():
    chance = random.Random(1)
    found = [
        rank({agent: [chance.random() < 0.5 for _ in range(30)] for agent in "abcd"})[0]
        for _ in range(300)
    ]
    assert sum(any(rival.beyond_chance for rival in one.rivals) for one in found) <= 15
