"""The Kubernetes back end on a real cluster, as a user who has only the guide's Role."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import replace

import pytest

from pytest_agentbench.core import config
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Bundle, Mount, SandboxSpec
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox.bundles import Bundler
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.sandbox.kubernetes.api import Namespace
from pytest_agentbench.sandbox.kubernetes.backend import Kubernetes
from tests.sandbox import test_contract, test_limits
from tests.support.cluster import OTHER_IMAGE, shared_cluster
from tests.support.cluster_node import GATEWAY
from tests.support.projects import AGENTBENCH, ANSWER, Run, write
from tests.support.sandboxes import eventually, opened, running

# The part of what every back end must do that depends on more than the supervisor.
test_user = test_contract.test_the_agent_is_not_root_and_owns_only_its_folders
test_large_streams = (
    test_contract.test_large_streams_arrive_whole_and_an_unread_input_does_not_block
)
test_side_by_side = test_contract.test_commands_run_side_by_side
test_stop = test_contract.test_stop_kills_even_detached_processes_and_keeps_the_files
test_folders = test_contract.test_a_folder_goes_in_and_comes_out_the_same
test_runaways = test_limits.test_each_runaway_ends_as_the_agents_failure_and_the_run_goes_on
test_cpu_limit = test_limits.test_the_cpu_limit_is_set_and_may_exceed_the_machine
box = test_contract.box


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    try:
        docker = Docker()
    except SandboxError as error:
        pytest.skip(f"the cluster gets its image from Docker: {error}")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / "cluster"
    with shared_cluster(folder, docker) as cluster, pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(cluster.kubeconfig))
        yield cluster


@pytest.fixture(scope="module")
def backend(cluster):
    return Kubernetes()


@pytest.fixture
def namespace(cluster, monkeypatch):
    """One that no other test has pods in."""
    name = f"n{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("KUBECONFIG", str(cluster.add_namespace(name, "ReadWriteOnce")))
    return name


def configured(**settings):
    backend = Kubernetes()
    backend.config = replace(backend.config, cluster=config.Cluster(**settings))
    return backend


def pod_of(box):
    return box._process.pod["metadata"]["name"]


@contextmanager
def started(project, *args):
    """In a named image, which spares a new namespace the install of Node.js."""
    out, arguments = project.arguments(*args, f"--bench-image={OTHER_IMAGE}", sandbox="kubernetes")
    with subprocess.Popen([sys.executable, "-m", "pytest", *arguments]) as process:
        try:
            yield process, Run(None, out)
        finally:
            process.kill()


def test_even_root_has_no_way_out_and_no_token(cluster, backend):
    reach = f"timeout 20 bash -c 'echo >/dev/tcp/{GATEWAY}/6443'"  # Our own API server.
    image = backend.prepare(None, print).description
    plain = f"plain-{uuid.uuid4().hex[:8]}"
    cluster.kubectl("run", plain, "--restart=Never", f"--image={image}", "--", "sh", "-c", reach)
    with opened(backend, sudo=True) as box:
        assert box.run("sudo -n id -u").stdout == "0\n"
        assert "not permitted" in box.run("sudo ip link set eth0 up").stderr
        assert "Network is unreachable" in box.run(f"sudo {reach}").stderr
        assert box.run("ip -o link show up | cut -d: -f2").stdout == " lo\n"
        assert box.run("sudo test -e /var/run/secrets").exit_code == 1
        assert "KUBERNETES" not in box.run("env").stdout
        assert (
            box.run("python3 -c 'import socket; socket.create_server((\"\", 81))'").exit_code == 0
        )
        assert cluster.kubectl("logs", pod_of(box)) == ""
    cluster.kubectl("wait", f"pod/{plain}", "--for=jsonpath={.status.phase}=Succeeded")


def test_memory_is_held_below_the_limit_at_which_a_cluster_kills_the_whole_pod(backend):
    hog = "python3 -c 'import time; keep = b\"x\" * (200 << 20); time.sleep(600)'"
    with opened(backend, limits=Limits(memory_mb=300, cpus=1)) as box:
        assert box.run("head -c 400M /dev/zero >cached; cat cached >/dev/null").exit_code == 0
        assert not box.audit().hit
        bystander = box.run("sleep 600 & echo $!").stdout
        assert box.run("tail /dev/zero").exit_code == 137
        assert box.run(f"for n in {{1..12}}; do {hog} & done; wait -n").exit_code == 137
        eventually(lambda: box.run("pgrep -cf '^python3 -c import time'").stdout in ("0\n", "1\n"))
        assert box.run(f"kill {bystander}").exit_code == 0
        by_kernel = "cd /sys/fs/cgroup; grep -hsw oom_kill memory.events memory/memory.oom_control"
        assert box.run(by_kernel).stdout == "oom_kill 0\n"
        assert box.audit().hit == ["memory_mb"]


def test_services_faults_commands_and_images(project, cluster):
    service = {"command": "echo 42 >a; python3 -m http.server 80", "port": 80, "image": "tools"}
    faults = {"http_faults": [{"kind": "http_503", "service": "shop", "max_injections": 1}]}
    checks = """
    def check_in_a_new_pod(trial):
        assert trial.run("cat /outputs/a.txt; ls /tmp").stdout == "42\\n"
    """
    project.task(
        "served",
        solve="touch /tmp/mine; ! curl -f http://shop/a && curl -f http://shop/a >/outputs/a.txt",
        checks=[ANSWER],
        settings={"services": {"shop": service}},
        files={"network_faults.yaml": faults, "evaluator/checks.py": checks},
    )
    project.task("named", settings={"environment": {"image": OTHER_IMAGE}})
    files = {"environment/Dockerfile": "FROM tools"}
    project.task("built", settings={"environment": {"build": True}}, files=files)
    project.write("agentbench.toml", f'[images]\ntools = "{OTHER_IMAGE}"')
    run = project.run("--agent=oracle", sandbox="kubernetes").expect(passed=2, errors=1)
    assert len(run.trials["served"]["checks"]) == 2
    assert run.trials["named"]["sandbox"]["image"] == OTHER_IMAGE
    assert "brings its own image, which needs Docker" in run.trials["built"]["reason"]


def test_an_agent_is_installed_once_for_all_workers(project, cluster):
    for name in "ab":
        project.task(name)
    install = f": {uuid.uuid4().hex}; date +%N >stamp"
    command = "! touch /agent/a && echo 42 >/outputs/a.txt && cp /agent/stamp /outputs"
    project.write("agentbench.toml", f'[agents.mine]\ninstall = "{install}"\ncommand = "{command}"')
    run = project.run("--agent=mine", "-n2", sandbox="kubernetes").expect(passed=2)
    assert len({run.file("outputs/stamp", one).read_text() for one in "ab"}) == 1


def test_an_unfinished_install_is_removed_and_a_whole_one_is_shared(
    cluster, namespace, tmp_path, monkeypatch
):
    backend = Kubernetes()
    bundle = Bundle("tool", "/tool", install='test -z "$(ls)"; touch whole')
    bundler = Bundler(backend, lambda: NetworkRouter(Policy(False)), print)
    half = backend.store.begin(bundler._key(bundle, backend.prepare(None, print)))
    with opened(backend, mounts=(Mount(half, "/tool", writable=True),)) as box:
        assert box.run("mkdir /tool/d; touch /tool/d/half; chmod 500 /tool/d").exit_code == 0
    assert not bundler.is_cached(bundle)
    bundler.equip(SandboxSpec(None), [bundle])
    monkeypatch.setenv("AGENTBENCH_CACHE", str(tmp_path))  # As on another machine.
    assert bundler.is_cached(bundle)
    assert [one.name for one in (cluster.folder / "volumes" / namespace).glob("*/*")] == ["whole"]


def test_an_evicted_pod_is_an_error_with_the_cause(project, cluster, namespace):
    marker = f"evicted-{uuid.uuid4().hex}"
    project.task("one", solve=f"echo 42 >/outputs/a.txt; exec -a {marker} sleep 600")
    with started(project, "--agent=oracle") as (process, run):
        eventually(lambda: running(marker), 300)
        (job,) = cluster.items("jobs", namespace)
        (pod,) = Namespace().find("pods", labelSelector=f"job-name={job['metadata']['name']}")
        name = pod["metadata"]["name"]
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        place = f"/api/v1/namespaces/{namespace}/pods/{name}/eviction"
        cluster.kubectl("create", f"--raw={place}", "-f-", stdin=json.dumps(eviction))
        process.wait(300)
    assert (run.trial["status"], run.trial["partial"]) == ("error", None)
    assert f"the pod {name} was evicted" in run.trial["reason"]


def test_a_pod_that_is_never_scheduled_is_an_error_with_the_cause(cluster, namespace):
    backend = Kubernetes()
    backend.prepare(None, print)
    settings = config.Cluster(reserve_memory_mb=9_000_000, start_timeout_sec=3)
    backend.config = replace(backend.config, cluster=settings)
    with pytest.raises(SandboxError, match=r"was never scheduled.*Insufficient memory"):
        opened(backend, limits=Limits(memory_mb=9_000_000))
    assert not cluster.items("jobs", namespace)


def test_running_and_waiting_pods_disappear_after_a_kill(project, cluster, namespace):
    marker = f"orphan-{uuid.uuid4().hex}"
    project.task("runs", solve=f"exec -a {marker} sleep 600")
    with started(project, "--agent=oracle"):
        eventually(lambda: running(marker), 300)
        # Or the wait for a start would also end a long trial.
        assert all(
            "activeDeadlineSeconds" not in j["spec"] for j in cluster.items("jobs", namespace)
        )
        settings = '[kubernetes]\nnode_selector = {pool = "none"}\nstart_timeout_sec = 5'
        project.write("agentbench.toml", settings)
        with started(project, "--agent=oracle"):
            api = Namespace()
            eventually(lambda: api.find("pods", fieldSelector="status.phase=Pending"))
    assert len(cluster.items("jobs", namespace)) == 2
    eventually(lambda: not running(marker))
    cluster.kubectl("wait", "jobs", "--all", "--for=delete", "-n", namespace, "--timeout=120s")
    eventually(lambda: not cluster.items("jobs,pods", namespace))


def test_a_missing_image_says_what_to_push(cluster, monkeypatch):
    with pytest.raises(
        SandboxError, match=r"cannot get the image 127.*docker push 127.0.0.1:1/a:1"
    ):
        configured(image="127.0.0.1:1/a:1").prepare(None, print)  # On the node's own loopback.
    monkeypatch.setenv("AGENTBENCH_BASE_IMAGE", "one that we never built on")
    wanted = r"docker build -t (REGISTRY/agentbench:\w+) \S+images.*image = \"\1\" under \[kubern"
    with pytest.raises(SandboxError, match=wanted):
        Kubernetes().prepare(None, print)


def test_what_a_namespace_lacks_is_named(cluster, namespace):
    eventually(lambda: cluster.items("serviceaccounts", namespace))
    cluster.kubectl("create", "quota", "none", "--hard=pods=0", "-n", namespace)
    eventually(lambda: cluster.items("quota", namespace)[0].get("status"))
    with pytest.raises(SandboxError, match=r"was never created.*exceeded quota"):
        configured(start_timeout_sec=2).prepare(None, print)
    level = "pod-security.kubernetes.io/enforce=baseline"
    cluster.kubectl("label", "namespace", namespace, level, "--overwrite")
    with pytest.raises(SandboxError, match=r"refuses the pod.*PodSecurity.*NET_ADMIN"):
        Kubernetes().prepare(None, print)
    cluster.kubectl("delete", "pvc", "agentbench", "-n", namespace)
    with pytest.raises(SandboxError, match="has no PersistentVolumeClaim named agentbench"):
        Kubernetes()
    cluster.kubectl("delete", "rolebinding", "agentbench", "-n", namespace)
    with pytest.raises(SandboxError, match=r"403.*forbidden.*needs the Role"):
        Kubernetes()


def test_the_kubeconfig_is_read_as_kubectl_reads_it(cluster, tmp_path, monkeypatch):
    base = json.loads(cluster.kubeconfig.read_text())
    answer = json.dumps({"status": base["users"][0]["user"]})
    program = {"apiVersion": "client.authentication.k8s.io/v1", "command": "echo", "args": [answer]}
    write(tmp_path / "first", {"users": [{"name": "user", "user": {"exec": program}}]})
    base["users"][0]["user"] = {"token": "expired"}
    base["clusters"][0]["cluster"]["certificate-authority"] = "authority.pem"
    write(tmp_path / "sub/second", base)
    write(tmp_path / "sub/authority.pem", (cluster.folder / "authority.pem").read_bytes())
    files = [str(tmp_path / name) for name in ("missing", "first", "sub/second")]
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(files))
    assert Kubernetes().store.find("nothing") is None
    monkeypatch.setenv("KUBECONFIG", files[2])
    with pytest.raises(SandboxError, match=r"401.*Log in"):
        Namespace().find("pods")


def test_without_a_kubeconfig_the_run_is_refused(project, monkeypatch):
    project.task("one")
    monkeypatch.setenv("KUBECONFIG", str(project.root / "none"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    run = project.run("--agent=oracle", sandbox="kubernetes")
    assert run.status == 4
    assert "cannot use the kubeconfig" in run.output


def test_the_doctor_tries_the_cluster_of_a_project_that_has_one(project, cluster, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    project.write("agentbench.toml", f'[kubernetes]\nimage = "{OTHER_IMAGE}"')
    said = subprocess.run([AGENTBENCH, "doctor"], capture_output=True, text=True).stdout
    assert f"kubernetes ready {OTHER_IMAGE};" in " ".join(said.split())
