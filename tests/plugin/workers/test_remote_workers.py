"""Each worker is in its own network namespace, with its own checkout, and cannot see ours."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.experiments import UNDISTURBED, results
from tests.support.machines import Machine, needs, sh
from tests.support.projects import ANSWER, EXISTS, rubric_files, write
from tests.support.react import CALL_COST, SOLVES, bash, configure
from tests.support.sandboxes import eventually, remove_cgroups

LINKED = {"id": "linked", "type": "command", "args": {"run": "test -L link && grep odd link"}}


class Remote:
    def __init__(self, machine, project, folder):
        self.machine = machine
        self.project = project
        self.folder = folder
        self.checkout = folder / "checkout"

    def sync(self, model=None):
        shutil.rmtree(self.checkout, ignore_errors=True)
        runs = shutil.ignore_patterns("run[0-9]*", "runpytest-*", "started")
        shutil.copytree(self.project.root, self.checkout, ignore=runs)
        if model:
            self.machine.forward(urlsplit(model.url).port)
            config = self.checkout / "agentbench.toml"
            config.write_text(config.read_text().replace("127.0.0.1", self.machine.gateway))

    def socket(self, port=8888):
        """execnet's server takes one worker. It gets an environment without the judge's key."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith("ANTHROPIC_")}
        address = f"{self.machine.address}:{port}"
        command = [sys.executable, "-m", "execnet.script.socketserver", address]
        self.server = self.machine.serve(command, port, env=environment, stdout=subprocess.DEVNULL)
        return f"--tx=socket={address}//chdir={self.checkout}"

    def ssh(self):
        needs("/usr/sbin/sshd", "ssh")
        at, address = self.folder, self.machine.address
        sh(f"for key in host user; do ssh-keygen -q -t ed25519 -N '' -f {at}/$key; done")
        passed = " ".join(f"{name}={os.environ[name]}" for name in ("AGENTBENCH_CACHE", "M_KEY"))
        write(
            at / "sshd_config",
            f"""
            ListenAddress {address}
            HostKey {at}/host
            AuthorizedKeysFile {at}/user.pub
            PasswordAuthentication no
            StrictModes no
            SetEnv {passed}
            """,
        )
        write(at / "known_hosts", f"{address} {(at / 'host.pub').read_text()}")
        write(
            at / "ssh_config",
            f"""
            IdentityFile {at}/user
            IdentitiesOnly yes
            UserKnownHostsFile {at}/known_hosts
            """,
        )
        self.machine.run("mkdir /run/sshd")
        self.machine.serve(["/usr/sbin/sshd", "-D", "-f", at / "sshd_config"], 22)
        how = f"ssh_config={at}/ssh_config//python={sys.executable}//chdir={self.checkout}"
        return f"--tx=2*ssh={address}//{how}"


@pytest.fixture
def remote(project, own_cache, tmp_path):
    (own_cache / "scratch").mkdir()
    (folder := tmp_path / "remote").mkdir()
    with Machine([project.root, own_cache / "scratch", "/run"]) as machine:
        made = Remote(machine, project, folder)
        made.scratch = lambda: machine.run(f"ls {own_cache}/scratch").split()
        yield made
        left = made.scratch()
    remove_cgroups(left)


@pytest.mark.parametrize("transport", ["socket", "ssh"])
def test_files_arrive_whole_and_earlier_runs_reach_the_worker(project, remote, transport):
    seed = os.urandom(300_000)
    for name in ("one", "two"):
        files = {**rubric_files(), "workspace_seed/.hidden/data": seed}
        project.task(name, checks=[EXISTS, ANSWER, LINKED], files=files)
    project.task("unselected", under=project.root / "other_tasks")
    work = (
        "echo 42 >/outputs/a.txt; seq 900000 >/outputs/big; mkdir /outputs/empty; echo hi >/logs/x;"
        " printf odd >/outputs/$'\\xff\\n名'; ln -s /outputs/*名 link"
    )

    def script(request):
        return [bash(work), SOLVES[1]][request.turn] if request.tools else verdict(request, 4)

    with ScriptedModel(script) as model:
        configure(project, model)
        remote.sync(model)
        workers = getattr(remote, transport)()
        arguments = "--agent", "react", "--model=m", "--bench-judge=m", "--bench-repeats=2"
        run = project.run(*arguments, workers, "benchmark_tasks").expect(passed=4)
    assert run.summary["configs"][0]["final"] == 1
    big = "".join(f"{number}\n" for number in range(1, 900_001))
    for folder in (run.path / trial["path"] for trial in run.summary["trials"]):
        assert (folder / "outputs/big").read_text() == big
        assert (folder / "outputs/__名").read_text() == "odd"
        assert (folder / "outputs/empty").is_dir()
        assert (folder / "logs/agent/x").read_text() == "hi\n"
        assert (folder / "workspace/.hidden/data").read_bytes() == seed
        assert (folder / "workspace/.hidden/data").stat().st_nlink > 1
    assert not (remote.checkout / "_pytest").exists()

    replay = project.run("--bench-replay", run.path, workers).expect(passed=4)
    assert replay.file("outputs/big", "one").read_text() == big
    for root in (project.root, remote.checkout):
        write(root / "benchmark_tasks/two/evaluator/checks.py", "def check_no(trial): assert 0")
    regrade = project.run("--bench-regrade", run.path, workers).expect(passed=2, failed=2)
    assert regrade.file("outputs/big", "two").read_text() == big
    eventually(lambda: not remote.scratch())


def test_the_cost_limit_holds_across_machines(project, remote):
    for name in "abc":
        project.task(name)
    with ScriptedModel(SOLVES) as model:
        configure(project, model, "anthropic")
        remote.sync(model)
        workers = remote.socket()
        limit = f"--bench-run-cost={3 * CALL_COST}"
        run = project.run("--agent=react", "--model=m", limit, workers).expect(passed=2, skipped=1)
        project.resume(run, workers).expect(passed=3)
    assert len(model.requests) == 6


def test_a_stale_checkout_gives_no_score(project, remote):
    project.task("same")
    project.task("edited")
    remote.sync()
    workers = remote.socket()
    project.write("benchmark_tasks/edited/workspace_seed/.new", "")
    run = project.run("--agent=oracle", workers).expect(passed=1, errors=1)
    assert "the worker's copy of benchmark_tasks/edited differs" in run.trials["edited"]["reason"]
    assert "(workspace_seed/.new)" in run.trials["edited"]["reason"]
    project.task("added")
    project.write("conftest.py", "import os")
    run = project.run("--agent=oracle", workers)
    assert run.status == 4
    assert "differs from the controller in conftest.py, task benchmark_tasks/added" in run.output


@pytest.mark.parametrize("loss", ["killed", "unplugged"])
def test_a_lost_worker_costs_only_its_trial(experiment, remote, monkeypatch, loss):
    monkeypatch.setenv("AGENTBENCH_WORKER_PATIENCE", "6")
    remote.sync()
    experiment.stall(remote.socket())
    remote.server.kill() if loss == "killed" else remote.machine.unplug()
    assert experiment.wait() == 2
    assert "is lost and not replaced" in experiment.output
    finished = {name: UNDISTURBED[name] for name in ("a-right", "b-wrong")}
    assert results(experiment.run) == finished | {"c-stalls": ("error", None, None, None)}
    experiment.assert_resumes(again=["c-stalls", "d-last"])
    eventually(lambda: loss == "killed" or not remote.scratch())


def test_a_worker_gives_up_on_a_controller_that_it_never_heard(project, remote, monkeypatch):
    """Beats sent while a worker starts are dropped, so it can be cut off before its first."""
    monkeypatch.setenv("AGENTBENCH_WORKER_PATIENCE", "3")
    project.task("stalls", solve="sleep 40; echo 42 >/outputs/a.txt")
    silent_controller = """
        import execnet
        import pytest

        @pytest.hookimpl(tryfirst=True)
        def pytest_configure_node(node):
            send = node.gateway._send

            def send_all_but_beats(code, channel=0, data=b""):
                if data != execnet.gateway_base.dumps_internal("beat"):
                    send(code, channel, data)

            node.gateway._send = send_all_but_beats
    """
    project.write("conftest.py", silent_controller)
    remote.sync()
    run = project.run("--agent=oracle", remote.socket())
    assert run.status != 0
    assert "[gw0] node down" in run.output


def test_the_other_workers_go_on(experiment, remote):
    remote.sync()
    (experiment.project.root / "stall").unlink()
    (experiment.project.root / "hold").touch()
    holding = """
def pytest_runtest_call():
    import time
    while (Path(__file__).parent / "hold").exists():
        time.sleep(0.05)
"""
    for root in (experiment.project.root, remote.checkout):
        write(root / "conftest.py", (root / "conftest.py").read_text() + holding)
    experiment.stall("--tx=popen", remote.socket())
    remote.server.kill()
    eventually(lambda: "is lost" in experiment.output)
    (experiment.project.root / "hold").unlink()
    assert experiment.wait() == 1
    assert results(experiment.run) == UNDISTURBED | {"c-stalls": ("error", None, None, None)}


def test_a_remote_sandbox_stops_with_its_controller(experiment, remote):
    remote.sync()
    experiment.stall(remote.socket())
    experiment.process.kill()
    experiment.wait()
    experiment.assert_resumes(again=["c-stalls", "d-last"])
    eventually(lambda: not remote.scratch())


def test_a_worker_that_cannot_be_reached_is_a_usage_error(project, remote):
    project.task("one")
    run = project.run("--agent=oracle", "--tx=popen", f"--tx=socket={remote.machine.address}:1")
    assert (run.status, run.path.exists()) == (4, False)
    assert f"cannot start the worker {remote.machine.address}:1" in run.output


def test_a_worker_that_cannot_load_the_project_is_not_started_again_and_again(project, remote):
    project.task("one")
    remote.sync()
    write(remote.checkout / "conftest.py", "import absent")
    run = project.run("--agent=oracle", f"--tx=popen//chdir={remote.checkout}")
    assert (run.status, run.output.count("replacing crashed")) == (4, 1)
    assert "worker gw0 ended before it had collected" in run.output


def test_a_worker_selects_what_the_controller_would(project, remote, monkeypatch):
    suite = project.root / "suite"
    for name in ("right", "wrong", "ignored"):
        project.task(name, solve=f"[ {name} = wrong ] || echo 42 >/outputs/a.txt", under=suite)
    agents = """
        from pytest_agentbench.agents.baselines import Oracle

        def pytest_agentbench_agents():
            return {"mine": Oracle}
    """
    project.write("suite/conftest.py", agents)
    remote.sync()
    monkeypatch.setenv("PYTEST_ADDOPTS", "--agent=mine")
    arguments = "suite", f"--ignore={suite}/ignored"
    with monkeypatch.context() as patch:
        patch.delenv("PYTEST_ADDOPTS")
        workers = remote.socket()
    project.run(*arguments, workers).expect(passed=1, failed=1)
    project.run(*arguments, workers, "--lf").expect(failed=1)
    project.write("suite/conftest.py", agents + "\n")
    assert (
        "differs from the controller in suite/conftest.py" in project.run("suite", workers).output
    )
