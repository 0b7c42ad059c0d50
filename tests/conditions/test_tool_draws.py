import json
from collections import Counter
from contextlib import closing

import pytest

from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.tool_draws import ToolDraws
from pytest_agentbench.tasks.tool_faults import DELAY, FIELD_MISSING, TIMEOUT, ToolFault

MANY = 4000


@pytest.fixture
def draws(tmp_path):
    with closing(EventLog(tmp_path / "log")) as log:
        yield lambda *faults, seed=1: ToolDraws("tool", faults, seed, log)


@pytest.mark.parametrize(("first", "second"), [(0, 1), (0.15, 0.25), (0.4, 0.35), (0.9, 0.5)])
def test_calls_fail_at_the_configured_rates_and_the_first_fault_wins(draws, first, second):
    tool = draws(ToolFault("A", first, MANY, 1), ToolFault("B", second, MANY, 2))
    seen = Counter(tool.begin(False).get("fail") for _ in range(MANY))
    for status, rate in ((1, first), (2, (1 - first) * second)):
        assert abs(seen[status] - MANY * rate) <= 4 * (MANY * rate * (1 - rate)) ** 0.5


def test_the_first_call_fails_at_the_configured_rate_across_seeds(draws):
    failed = ["fail" in draws(ToolFault("A", 0.35), seed=n).begin(False) for n in range(MANY)]
    assert sum(failed) / MANY == pytest.approx(0.35, abs=0.03)


def test_time_outs_follow_the_seed_and_cover_their_range(draws):
    def waits(seed):
        fault = ToolFault(TIMEOUT, 1, 500, min_timeout_seconds=3, max_timeout_seconds=9)
        tool = draws(fault, seed=seed)
        return [tool.begin(False)["wait"] for _ in range(500)]

    assert waits(1) == waits(1) != waits(2)
    assert 3 <= min(waits(1)) < 3.2 and 8.8 < max(waits(1)) <= 9


def test_recovery_is_real_work_that_began_after_the_last_fault(draws):
    tool = draws(ToolFault(DELAY), ToolFault("A"))
    delayed = tool.begin(False)
    tool.begin(False)
    tool.end(delayed["call"], 0, [])
    assert tool.begin(True) == {}
    tool.end(tool.begin(False)["call"], 1, [])
    assert [(one["kind"], one["recovered"]) for one in tool.met()] == [(DELAY, True), ("A", False)]
    tool.end(tool.begin(False)["call"], 0, [])
    assert all(one["recovered"] for one in tool.met())
    assert tool.begin(False) == {}


def test_an_omission_counts_only_when_a_field_was_removed(draws, tmp_path):
    tool = draws(ToolFault(FIELD_MISSING, fields=("a", "b")))
    tool.end(tool.begin(False)["call"], 0, ["other"])
    assert tool.met() == []
    call = tool.begin(False)["call"]
    tool.end(call, 0, ["b"])
    tool.end(call, 0, ["b"])
    assert [(one["count"], one["recovered"]) for one in tool.met()] == [(1, False)]
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    steps = [line.get("event", line.get("fault_injected")) for line in lines]
    assert steps == ["selected", "skip", False, "selected", True]
    assert lines[-1]["removed_fields"] == ["b"]
