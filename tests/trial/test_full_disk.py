import pytest

from tests.support.experiments import UNDISTURBED, results
from tests.support.machines import needs, sh
from tests.support.projects import Run

FILLS = """
def pytest_runtest_call(item):
    if item.name == "a-right" and (Path(__file__).parent / "fill").exists():
        os.system("cat /dev/zero >{0}/filler")
"""


@pytest.fixture
def disk(tmp_path):
    needs("mount")
    (folder := tmp_path / "disk").mkdir()
    sh(f"mount -t tmpfs -o size=16m none {folder}")
    yield folder
    sh(f"umount --lazy {folder}")


def on_disk(experiment, disk, *arguments):
    (experiment.project.root / "stall").unlink()
    experiment.start(f"--bench-out={disk}/run", f"--junitxml={disk}/run.xml", *arguments)
    experiment.run = Run(None, disk / "run")
    return experiment.wait()


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_no_agent_starts_on_a_full_disk(experiment, disk, workers):
    project = experiment.project
    project.write("conftest.py", (project.root / "conftest.py").read_text() + FILLS.format(disk))
    project.write("fill", "")
    assert on_disk(experiment, disk, workers) == 2
    assert f"the disk that holds {disk}/run is full" in experiment.output
    assert results(experiment.run) == {"a-right": UNDISTURBED["a-right"]}
    (project.root / "fill").unlink()
    (disk / "filler").unlink()
    experiment.assert_resumes(again=["b-wrong", "c-stalls", "d-last"])


@pytest.mark.parametrize("place", [">/outputs/big", ""], ids=["deliverable", "log"])
def test_a_trial_that_does_not_fit_is_an_error_and_never_a_score(experiment, disk, place):
    solve = f"head -c 15900000 /dev/zero {place}; head -c 9M /dev/zero; echo 42 >/outputs/a.txt"
    experiment.project.write("benchmark_tasks/c-stalls/solution/solve.sh", solve)
    assert on_disk(experiment, disk) == 2
    run = experiment.run
    assert results(run)["c-stalls"] == ("error", None, None, None)
    assert "No space left on device" in run.trials["c-stalls"]["reason"]
    sh(f"mount -o remount,size=64m {disk}")
    experiment.assert_resumes(again=["c-stalls", "d-last"])


def test_a_sandbox_on_a_full_disk_is_not_the_agents_failure(experiment, disk, own_cache):
    (own_cache / "scratch").symlink_to(disk)
    (experiment.project.root / "stall").unlink()
    solve = "set -e; head -c 20M /dev/zero >/tmp/download; echo 42 >/outputs/a.txt"
    experiment.project.write("benchmark_tasks/c-stalls/solution/solve.sh", solve)
    experiment.start()
    assert experiment.wait() == 1
    assert "the host's disk is full" in experiment.run.trials["c-stalls"]["reason"]
    sh(f"mount -o remount,size=64m {disk}")
    experiment.assert_resumes(again=["c-stalls"])
