import itertools
import math
import random
from collections import Counter

import pytest

from pytest_agentbench import NetworkFault, NetworkFaults
from pytest_agentbench.conditions.schedule import schedule
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.network_faults import default_network_faults, read_network_faults

KINDS = ("dns_fail", "latency_loss", "block_ip")


def until(seconds, faults, seed):
    return list(itertools.takewhile(lambda one: one.at <= seconds, schedule(faults, seed)))


def test_the_default_start_up_faults_run_one_after_another():
    moments = [(m.at, m.event, m.fault.kind) for m in until(44, default_network_faults(), 1)]
    for number, kind in enumerate(KINDS):
        assert (8 * number, "apply", kind) in moments
        assert (8 * number + 8, "clear", kind) in moments
    assert len(moments) == 9


@pytest.mark.parametrize("seed", range(12))
def test_schedules_match_their_configured_rates(seed):
    chance, ticks = random.Random(seed), 2000
    periodic = tuple(NetworkFault(kind, chance.uniform(0, 90), chance.random()) for kind in KINDS)
    faults = NetworkFaults(periodic=periodic) if seed else default_network_faults()
    moments = [one for one in until(45 * ticks, faults, seed) if one.phase == "periodic"]
    assert [one.at for one in moments] == sorted(one.at for one in moments)
    counts = Counter((one.event, one.fault) for one in moments)
    for fault in faults.periodic:
        rate = fault.probability
        assert counts["selected", fault] + counts["skip", fault] == ticks
        assert abs(counts["apply", fault] - ticks * rate) <= 4 * math.sqrt(
            ticks * rate * (1 - rate)
        )
        starts, ends = (
            [m.at for m in moments if (m.event, m.fault) == (e, fault)] for e in ("apply", "clear")
        )
        assert ends == [
            at + fault.duration_seconds
            for at in starts
            if at + fault.duration_seconds <= 45 * ticks
        ]


def test_start_up_faults_are_drawn_too():
    faults = NetworkFaults(startup=(NetworkFault("dns_fail", 1, 0.3),))
    assert 240 < sum(next(schedule(faults, seed)).event == "selected" for seed in range(1000)) < 360


def test_the_seed_decides():
    faults = default_network_faults()
    assert until(1800, faults, 5) == until(1800, faults, 5) != until(1800, faults, 6)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{kind: dns_fial, duration_seconds: 1}", "Did you mean 'dns_fail'"),
        ("{kind: dns_fail}", "duration_seconds is missing"),
        ("{kind: dns_fail, duration_seconds: 1, probability: 35}", "probability must be at most 1"),
        ("{kind: block_ip, duration_seconds: 1, ip: a.example}", "Use `host` for a name"),
        ("{kind: block_ip, duration_seconds: 1, host: 'https://a.example'}", "a bare name"),
    ],
)
def test_a_bad_fault_names_its_file_and_fix(tmp_path, entry, message):
    (tmp_path / "network_faults.yaml").write_text(f"startup_faults: [{entry}]")
    with pytest.raises(TaskError, match=rf"network_faults.yaml: startup_faults\[0\].*{message}"):
        read_network_faults(tmp_path, [])
