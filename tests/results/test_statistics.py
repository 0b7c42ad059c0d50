import random
from itertools import combinations
from statistics import fmean

import pytest

from pytest_agentbench.results.statistics import interval, paired_drop, pass_all_k, pass_at_k
from pytest_agentbench.results.summary import configurations
from tests.support.scored import run_of


def group(scores, **fields):
    return configurations(run_of(scores, **fields))[0]


@pytest.mark.parametrize(
    ("passed", "wilson"), [(0, (0, 0.2775)), (8, (0.4902, 0.9433)), (10, (0.7225, 1))]
)
def test_zeros_and_ones_get_wilsons_interval(passed, wilson):
    found = interval(group([1] * passed + [0] * (10 - passed)), "complete")
    assert found == pytest.approx(wilson, abs=1e-4)


def test_equal_scores_have_a_width_that_repeats_do_not_shrink():
    low, high = interval(group([0.7] * 10), "final")
    assert low < 0.6 and high > 0.75
    assert interval(group([[0.7] * 5] * 10), "final") == (low, high)


def test_no_interval_without_two_tasks_and_a_mean():
    assert interval(group([[1, 0], None]), "partial") is None
    assert interval(group([1, 0], judge=None, final=None), "final") is None


@pytest.mark.parametrize(("tasks", "a", "b"), [(5, 2, 2), (15, 3, 0.3), (60, 0.5, 0.5)])
def test_intervals_cover_the_true_mean(tasks, a, b):
    chance = random.Random(1)
    samples = ([chance.betavariate(a, b) for _ in range(tasks)] for _ in range(300))
    found = [interval(group(sample), "final") for sample in samples]
    assert all(0 <= low < high <= 1 for low, high in found)
    assert fmean(low <= a / (a + b) <= high for low, high in found) >= 0.93


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_pass_rates_are_the_mean_over_every_choice_of_k_trials(k):
    trials = [1, 0, 1, 1, 0]
    assert pass_at_k(group([trials]), k) == pytest.approx(fmean(map(any, combinations(trials, k))))
    assert pass_all_k(group([trials]), k) == pytest.approx(fmean(map(all, combinations(trials, k))))


def test_errored_trials_are_not_failures():
    assert pass_all_k(group([[1, 1, None], [0, None, None]]), 2) == 1
    assert pass_at_k(group([[1, 1, None]]), 3) is None


def test_the_drop_is_over_common_tasks():
    assert paired_drop(group([1, 0.5, 0]), group([[1, 0], 0.5, None]), "final") == 0.25
    assert paired_drop(group([1, None]), group([None, 1]), "final") is None
