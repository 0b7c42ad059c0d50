import random
from math import comb
from statistics import fmean

import pytest

from pytest_agentbench.results import significance
from pytest_agentbench.results.significance import detectable_drop, p_value, too_few
from scripts.simulate_gate import Scenario, pass_or_fail, rare_crash


def test_single_trials_give_the_sign_test():
    tasks = [([1], [0])] * 8 + [([0], [1])] * 2 + [([1], [1])] * 30
    assert p_value(tasks, 0.03) == (1 + 10 + 45) / 1024


def test_one_task_gives_fishers_test():
    assert p_value([([1, 1, 1, 1], [0, 0])], 0.03) == 1 / comb(6, 2)


def test_rounding_does_not_break_ties():
    assert p_value([([0.1 + 0.2], [0.3])] * 50, 0.03) == 1
    assert p_value([([1], [2 / 3]), ([1 / 3], [2 / 3])], 0.03) == 0.75


def test_random_deals_agree_with_the_exact_count(monkeypatch):
    tasks = [([1, 0.5, 1], [0.5, 0]), ([0.7, 0.2], [0.4, 0.3, 0.1]), ([1], [0.9])]
    exact = p_value(tasks, 0.03)
    for limit in ("_MOST_EXACT_STEPS", "_MOST_LISTED_DEALS"):
        monkeypatch.setattr(significance, limit, 0)
        assert p_value(tasks, 0.03) == pytest.approx(exact, rel=0.3)


def test_too_few_means_that_the_worst_outcome_would_pass():
    chance = random.Random(0)
    for _ in range(100):
        sizes = [(chance.randint(1, 2), chance.randint(1, 2)) for _ in range(chance.randint(1, 6))]
        tasks = [([1] * before, [0] * after) for before, after in sizes]
        assert too_few(tasks, 0.03) == (p_value(tasks, 0.03) > 0.03)


def test_steady_scores_do_not_claim_to_detect_everything():
    assert detectable_drop([([1], [1])] * 60, 0.03) == pytest.approx(6 / 60)


def fired(scenario, count):
    return fmean(comparison.regressed for comparison in scenario.comparisons(count))


@pytest.mark.parametrize(
    ("scenario", "count"),
    [
        (Scenario(200), 40),
        (Scenario(10, (1, 1), configurations=6), 100),
        (Scenario(10, draw=pass_or_fail), 300),
        (Scenario(12, (5, 1), draw=rare_crash), 300),
    ],
)
def test_identical_agents_rarely_fire_the_gate(scenario, count):
    assert fired(scenario, count) <= 0.05


def test_a_five_point_drop_fires_the_gate():
    assert fired(Scenario(200, drop=0.05), 40) >= 0.95


def test_the_detectable_drop_is_detected_about_as_often_as_stated():
    stated = fmean(one.pairs[0].detectable_drop for one in Scenario(20).comparisons(30))
    assert 0.7 <= fired(Scenario(20, drop=stated), 100) <= 0.92


def test_auto_repeats_keep_the_false_alarms_and_the_power_with_half_the_trials():
    same, worse = (
        list(
            map(
                fmean,
                zip(*Scenario(8, (5, 5), draw=pass_or_fail, drop=drop).in_rounds(100), strict=True),
            )
        )
        for drop in (0, 0.6)
    )
    assert same[1] <= 0.05
    assert worse[1] >= worse[0] - 0.05 > 0.9
    assert (same[2] + worse[2]) / 2 <= 2.5
