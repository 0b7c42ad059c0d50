from pytest_agentbench.core.limits import Limits
from tests.support.projects import EXISTS
from tests.support.sandboxes import opened

HOG = "python3 -c 'import time; keep = b\"x\" * (600 << 20); time.sleep(600)'"
SMALL = {"environment": {"memory_mb": 300, "storage_mb": 50, "processes": 60, "cpus": 1}}


def test_each_runaway_ends_as_the_agents_failure_and_the_run_goes_on(project, backend):
    scripts = {
        "forks": "f() { f | f & }; f; sleep 600",
        "memory": HOG,
        "one-file": "cat /dev/zero >/workspace/big",
        "many-files": "for n in {1..999}; do head -c 2M /dev/zero >/tmp/$n; sleep .01; done",
        "recovers": f"{HOG} || echo smaller",
        "within": "head -c 40M /dev/zero >a; ln a b; truncate -s 45M c\n"
        "for n in {1..40}; do sleep 1 & done; wait",
    }
    for name, script in scripts.items():
        project.task(name, solve=f"touch /outputs/a.txt\n{script}", checks=[EXISTS], settings=SMALL)
    run = project.run("--agent=oracle", "--bench-timeout=120", sandbox=backend.name).expect(
        passed=6
    )
    endings = {name: (t["status"], t["limits"]["stopped_by"]) for name, t in run.trials.items()}
    assert endings == {
        "forks": ("agent_failed", "processes"),
        "memory": ("agent_failed", "memory_mb"),
        "one-file": ("agent_failed", "storage_mb"),
        "many-files": ("agent_failed", "storage_mb"),
        "recovers": ("finished", None),
        "within": ("finished", None),
    }
    assert "limit of 60 processes" in run.trials["forks"]["reason"]
    assert "memory limit of 300 MB" in run.trials["memory"]["reason"]
    assert "disk limit of 50 MB" in run.trials["one-file"]["reason"]
    assert run.trials["recovers"]["limits"]["hit"] == ["memory_mb"]
    enforced = run.trials["within"]["limits"]["enforced"]
    assert set(enforced) == {"seconds", "cpus", "memory_mb", "storage_mb", "processes"}
    assert all(enforced.values())


def test_the_cpu_limit_is_set_and_may_exceed_the_machine(backend):
    quota = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us"
    with opened(backend, limits=Limits(cpus=1)) as box:
        by_cgroup = box.audit().enforced["cpus"] == "cgroup"
        assert box.run(quota if by_cgroup else "nproc").stdout.split()[0] == (
            "100000" if by_cgroup else "1"
        )
    with opened(backend, limits=Limits(cpus=999)) as box:
        assert box.run("true").exit_code == 0
