import random
from dataclasses import replace

import msgspec
import pytest

from pytest_agentbench.results.record import ArtifactVerdict, CheckResult, TrialRecord
from pytest_agentbench.results.run import trial_path
from pytest_agentbench.results.scores import with_verdicts
from pytest_agentbench.results.summary import configurations
from tests.support.scored import with_checks

BLANK = TrialRecord(
    task="t", agent="a", model=None, noise="normal", repeat=1, path="", status="finished"
)


def checked(*statuses):
    return with_checks(BLANK, [CheckResult(str(n), status) for n, status in enumerate(statuses)])


def test_skipped_checks_are_left_out_and_an_error_leaves_no_score():
    assert (checked("passed", "failed", "skipped").partial, checked("passed").complete) == (
        0.5,
        True,
    )
    for record in (checked("passed", "error"), checked("skipped")):
        assert (record.status, record.partial, record.complete) == ("error", None, None)


def test_missing_artifacts_count_zero_and_unsupported_ones_are_left_out():
    judged, missing, unsupported = (
        ArtifactVerdict("a", "f", status, score)
        for status, score in (("judged", 0.8), ("missing", 0.0), ("unsupported", None))
    )
    record = with_verdicts(checked("passed", "failed"), [judged, missing, unsupported])
    assert (record.judge, record.final) == (0.4, 0.43)
    assert with_verdicts(record, [unsupported]).final == 0.5
    assert msgspec.convert(record.to_json(), TrialRecord) == record


def test_repeats_are_averaged_before_tasks():
    records = [replace(BLANK, task=task, partial=p) for task, p in (("a", 1), ("a", 1), ("b", 0))]
    assert configurations(records)[0].mean("partial").value == 0.5


@pytest.mark.parametrize("seed", range(20))
def test_the_bounds_hold_the_mean_that_the_lost_trials_would_have_given(seed):
    chance = random.Random(seed)
    true = [replace(BLANK, task=chance.choice("abcd"), partial=chance.random()) for _ in range(12)]
    lost = chance.sample(range(12), chance.randint(1, 11))
    seen = [
        replace(r, partial=None, status="error") if n in lost else r for n, r in enumerate(true)
    ]
    mean = configurations(seen)[0].mean("partial")
    assert mean.scored == 12 - len(lost)
    assert mean.bounds[0] <= configurations(true)[0].mean("partial").value <= mean.bounds[1]


def test_trials_never_share_a_folder():
    names = ["a/b", "a_b", "A_B", "..", "报告" * 200, "报告" * 201]
    paths = {trial_path("task", name).lower() for name in names}
    assert len(paths) == len(names)
    assert all(path.count("/") == 1 and len(path.encode()) < 255 for path in paths)
