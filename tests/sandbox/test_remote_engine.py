import os
import subprocess
import tempfile

import pytest

from tests.support.experiments import UNDISTURBED, results
from tests.support.machines import Machine, needs, sh


@pytest.mark.usefixtures("docker")
def test_a_remote_engine_that_restarts_costs_one_trial(experiment, monkeypatch):
    needs("dockerd", "docker")
    if not (image := os.environ.get("AGENTBENCH_BASE_IMAGE")):
        pytest.skip("needs AGENTBENCH_BASE_IMAGE, to copy to a second engine")
    project = experiment.project
    # A short path, since the engine makes sockets in it.
    with tempfile.TemporaryDirectory() as state, Machine([project.root, "/run"]) as machine:
        host = f"tcp://{machine.address}:2375"
        sh(f"echo '{{}}' >{state}/settings")
        command = (
            f"dockerd -H {host} --tls=false --config-file={state}/settings --bridge=none "
            f"--data-root={state}/data --exec-root={state}/exec --pidfile={state}/pid "
            "--iptables=false --ip-forward=false --ip-masq=false --cgroup-parent=agentbench"
        ).split()
        engine = machine.serve(command, 2375, stderr=subprocess.DEVNULL)
        sh(f"docker save {image} | docker -H {host} load")
        monkeypatch.setenv("DOCKER_HOST", host)

        experiment.stall(f"--bench-image={image}", sandbox="docker")
        engine.terminate()
        engine.wait(60)
        machine.serve(command, 2375, stderr=subprocess.DEVNULL)

        assert experiment.wait() == 1
        assert results(experiment.run) == UNDISTURBED | {"c-stalls": ("error", None, None, None)}
        experiment.assert_resumes(again=["c-stalls"])
        assert experiment.run.file("outputs/a.txt", "c-stalls").read_text() == "42\n"
        assert sh("docker ps --all --quiet") == ""
