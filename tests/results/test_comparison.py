import pytest

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.results.comparison import compare, require_comparable
from pytest_agentbench.results.record import ArtifactVerdict
from tests.support.scored import run_of, trial

GOOD, BAD = [1] * 6, [0.5] * 6
UNJUDGED = {"judge": None, "final": None}


def test_only_a_drop_is_a_regression():
    assert compare(run_of(GOOD), run_of(BAD)).regressed
    for before, after in ((BAD, GOOD), (GOOD, GOOD)):
        found = compare(run_of(before), run_of(after))
        assert (found.regressed, found.problem) == (False, None)


def test_a_matrix_shares_the_level():
    other = run_of(GOOD, noise="high")
    found = compare(run_of(GOOD) + other, run_of(BAD) + other)
    assert [one.level for one in found.pairs] == [0.015, 0.015]
    assert not found.regressed


@pytest.mark.parametrize(("agent", "partner"), [("a@1.9", "a@1.9"), ("a@2", "a@1.10")])
def test_the_exact_version_is_preferred_and_then_the_highest(agent, partner):
    baseline = run_of(GOOD, agent="a@1.9") + run_of(GOOD, agent="a@1.10")
    assert compare(baseline, run_of(GOOD, agent=agent)).pairs[0].baseline_agent == partner


def test_other_labels_pair_only_on_request_and_without_doubt():
    baseline, current = run_of(GOOD), run_of(BAD, model="other")
    assert "has no mine / other / normal" in compare(baseline, current).problem
    assert compare(baseline, current, across_labels=True).regressed
    assert compare(baseline + run_of(GOOD, agent="b"), current, across_labels=True).problem


@pytest.mark.parametrize(("before", "after"), [(UNJUDGED, {"final": 0}), ({}, UNJUDGED)])
def test_an_unjudged_side_means_partial_scores(before, after):
    found = compare(run_of(GOOD, **before), run_of(GOOD, **after))
    assert (found.pairs[0].metric, found.regressed, found.problem) == ("partial", False, None)
    assert "not judged" in found.pairs[0].notes[0]


def test_changed_and_errored_tasks_are_set_aside():
    baseline = run_of([1, None, 1, [1, 1], 1, 1])
    current = [*run_of([None, 1, 1, [1, None]]), trial("t4", 0, task_digest="new"), trial("x", 0)]
    (found,) = compare(baseline, current).pairs
    assert found.set_aside == {
        "t0": "errored in this run",
        "t1": "errored in the baseline",
        "t4": "content changed",
        "t5": "not in this run",
        "x": "not in the baseline",
    }
    assert (found.tasks, found.current) == (2, 1)
    assert found.warnings == ["Left out of this run: 1 errored trial of t3."]


@pytest.mark.parametrize(
    ("current", "problem"),
    [
        ([], "no trials"),
        (run_of([None] * 6), "errored in this run"),
        (run_of(GOOD, artifacts=[ArtifactVerdict("a", "a", "error", None)], **UNJUDGED), "errored"),
        (run_of(GOOD, task_digest="new"), "content changed"),
        (run_of(GOOD, judge_model="k"), "judged by j, not k"),
        (run_of(GOOD) + run_of(GOOD, noise="high"), "has no mine / m / high"),
    ],
)
def test_the_gate_never_passes_on_nothing(current, problem):
    assert problem in compare(run_of(GOOD, judge_model="j"), current).problem


def test_other_conditions_are_warned_of():
    baseline = run_of(GOOD, sandbox={"backend": "docker", "internet": True}, faults={"tools": True})
    now = run_of(GOOD, sandbox={"backend": "other", "internet": False}, faults={"tools": False})
    assert compare(baseline, now).pairs[0].warnings == [
        "The back end differs: docker in the baseline, other now.",
        "The internet setting differs: on in the baseline, off now.",
        "The tool faults setting differs: on in the baseline, off now.",
    ]


def test_in_a_replay_one_newly_failing_check_is_a_regression():
    baseline = [trial("t", 0.5, 1, passed="a", failed="b"), trial("t", 0, 2, failed="ab")]
    swapped = [trial("t", 0.5, 1, passed="b", failed="a")]
    assert not compare(baseline, swapped).regressed
    assert compare(baseline, swapped, replay=True).regressed
    assert compare(baseline, [trial("t", 0, 1, failed="ab", replayed=True)]).regressed
    assert not compare(baseline, baseline[1:], replay=True).regressed


def test_a_diverged_trial_is_a_regression():
    assert compare(run_of([1]), run_of([1], status="diverged", replayed=True)).regressed


PLAN = {
    "configurations": [("mine@2", "m", "normal")],
    "digests": {"t0": "same", "t1": "new"},
    "judge": "j",
    "replay": False,
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"configurations": [("mine", None, "normal")]}, "has no mine / normal"),
        ({"digests": {"t0": "new"}}, "has changed"),
        ({"digests": {"x": "same"}}, "lacks a score"),
        ({"judge": "k"}, "judged by j, not k"),
    ],
)
def test_a_plan_that_cannot_be_compared_is_refused(change, message):
    baseline = run_of(GOOD, judge_model="j")
    for fine in ({}, {"digests": None}, {"judge": None}, {"judge": None, "replay": True}):
        require_comparable(baseline, **{**PLAN, **fine})
    with pytest.raises(ConfigError, match=message):
        require_comparable(baseline, **{**PLAN, **change})


@pytest.mark.parametrize("baseline", [[], run_of([None])])
def test_a_baseline_without_scores_is_refused(baseline):
    with pytest.raises(ConfigError, match=r"no trials|errored"):
        require_comparable(baseline, **PLAN)
