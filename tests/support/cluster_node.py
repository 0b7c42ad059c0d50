"""A real Kubernetes cluster of one node, as a program: cluster_node.py FOLDER PROGRAMS.

It has network, mount, process and cgroup namespaces of its own, and only its API is seen outside,
on a loopback port. It ends when nobody holds a lock on FOLDER/users any more. Its network plugin
knows nothing of NetworkPolicy.
"""

import fcntl
import json
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import trustme

GATEWAY = "10.88.0.1"
PAUSE = "agentbench-test/pause:1"
_CGROUPS = Path("/sys/fs/cgroup")
# The kubelet would set these for the whole machine, so it is shown files that already agree.
_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}
_CONTAINERD = """
version = 2
root = "{folder}/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "{folder}/cni"}}
"""


def outside(folder, programs):
    listener = socket.create_server(("127.0.0.1", 0))
    _write_credentials(folder, listener.getsockname()[1])
    groups = [_new_cgroup(parent) for _, _, parent in _hierarchies()]

    def enter():
        for group in groups:
            (group / "cgroup.procs").write_text("0")

    command = ["unshare", "--net", "--mount", "--uts", "--ipc", "--cgroup", "--pid", "--kill-child"]
    command += ["--mount-proc", sys.executable, __file__, folder, programs, str(listener.fileno())]
    try:
        subprocess.run(command, pass_fds=[listener.fileno()], preexec_fn=enter)
    finally:
        for group in groups:
            _remove_cgroup(group)
        subprocess.run(["rm", "-rf", *(folder / one for one in ("containerd", "kubelet", "etcd"))])


def inside(folder, programs, listener):
    _mount_own_system(folder)
    for line in ("link set lo up", "link add pods type bridge", "link set pods up"):
        _run("ip", *line.split())
    _run("ip", "address", "add", f"{GATEWAY}/16", "dev", "pods")
    threading.Thread(target=_forward, args=(listener,), daemon=True).start()
    threading.Thread(target=_end_when_unused, args=(folder,), daemon=True).start()

    def start(name, *flags):
        program = programs / name if (programs / name).exists() else name
        with open(folder / f"{name}.log", "w") as log:
            return subprocess.Popen([program, *flags], stdout=log, stderr=log, cwd=folder)

    _write_node_settings(folder)
    start("containerd", "--config=containerd.toml")
    start("etcd", "--data-dir=etcd", "--unsafe-no-fsync")
    start(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={GATEWAY}",
        "--tls-cert-file=server.pem",
        "--tls-private-key-file=server.pem",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=accounts.pem",
        "--service-account-signing-key-file=accounts.pem",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--kubelet-preferred-address-types=Hostname",
        "--disable-admission-plugins=TaintNodesByCondition",
    )
    _run("ctr", "--connect-timeout=60s", "-n", "k8s.io", "images", "import", folder / "images.tar")
    (folder / "images.tar").unlink()
    ready = [programs / "kubectl", f"--kubeconfig={folder}/inside.json", "get", "--raw=/readyz"]
    while subprocess.run(ready, capture_output=True).returncode:
        time.sleep(0.3)
    alone = "--kubeconfig=inside.json", "--leader-elect=false", "--secure-port=0"
    start("kube-scheduler", *alone)
    controllers = "serviceaccount,root-ca-cert-publisher,persistentvolume-binder,resourcequota"
    controllers += ",garbagecollector,job,ttl-after-finished,pvc-protection"
    start("kube-controller-manager", *alone, f"--controllers={controllers}")
    start(
        "kubelet",
        "--kubeconfig=inside.json",
        "--config=kubelet.json",
        f"--root-dir={folder}/kubelet",
        f"--node-ip={GATEWAY}",
        "--hostname-override=localhost",
    )
    while True:
        os.wait()  # As process 1, for containerd's orphans.


def _run(*command):
    subprocess.run(command, check=True)


def _hierarchies():
    """The place, the controllers and our own cgroup, of each hierarchy that is mounted."""
    is_v2 = (_CGROUPS / "cgroup.controllers").exists()
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        place = _CGROUPS / ("" if is_v2 else controllers.removeprefix("name=") or "unified")
        if place.is_dir():
            yield place, controllers, place / own.lstrip("/")


def _new_cgroup(parent):
    (group := parent / f"test-cluster-{os.getpid()}").mkdir()
    for name in ("cpuset.cpus", "cpuset.mems"):
        if (group / name).exists():
            (group / name).write_text((parent / name).read_text())
    if (group / "cpu.shares").exists():  # Or all its programs together would weigh as one process.
        (group / "cpu.shares").write_text("4096")
    return group


def _remove_cgroup(group):
    for _ in range(100):  # Each is busy for a moment after its last process.
        for inner, _, _ in os.walk(group, topdown=False):
            with suppress(OSError):
                os.rmdir(inner)
        if not group.exists():
            return
        time.sleep(0.1)


def _mount_own_system(folder):
    hierarchies = list(_hierarchies())
    _run("umount", "--recursive", "--lazy", _CGROUPS)
    for place in (_CGROUPS, "/run", "/var/lib", "/var/log"):
        _run("mount", "-t", "tmpfs", "tmpfs", place)
    for place, controllers, _ in hierarchies:
        place.mkdir(exist_ok=True)
        kind = ["cgroup", "-o", controllers] if controllers else ["cgroup2"]
        _run("mount", "-t", *kind, "cgroup", place)
    for name, value in _SYSCTLS.items():
        (copy := Path("/run", name.replace("/", "."))).write_text(f"{value}\n")
        _run("mount", "--bind", copy, f"/proc/sys/{name}")
    _run("mount", "--make-rshared", "/")  # Among our own namespaces: unshare has cut the ties.


def _write_credentials(folder, port):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    server = authority.issue_cert("127.0.0.1")
    server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    trustme.CA().private_key_pem.write_to_path(folder / "accounts.pem")
    admin, user = secrets.token_hex(), secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{admin},admin,1,system:masters\n{user},user,2\n")
    logins = {"inside": (admin, 6443), "admin": (admin, port), "user": (user, port)}
    for name, (token, at) in logins.items():
        cluster = {
            "server": f"https://127.0.0.1:{at}",
            "certificate-authority": str(folder / "authority.pem"),
        }
        context = {"cluster": "test", "user": name, "namespace": "agentbench"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": context}],
            "current-context": "test",
        }
        (folder / f"{name}.json").write_text(json.dumps(config))


def _write_node_settings(folder):
    (folder / "containerd.toml").write_text(_CONTAINERD.format(folder=folder, pause=PAUSE))
    (folder / "cni").mkdir(exist_ok=True)
    addresses = {"type": "host-local", "subnet": "10.88.0.0/16", "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "bridge": "pods", "isGateway": True, "ipam": addresses}
    network = {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}
    (folder / "cni/pods.conflist").write_text(json.dumps(network))
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": "127.0.0.1",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupDriver": "cgroupfs",
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "evictionHard": {"nodefs.available": "100Mi"},
        "failSwapOn": False,
        "imageGCHighThresholdPercent": 100,
        "makeIPTablesUtilChains": False,
        "oomScoreAdj": 0,
        "podPidsLimit": 512,
        "resolvConf": "",
        "volumePluginDir": "/run/volume-plugins",
    }
    (folder / "kubelet.json").write_text(json.dumps(kubelet))


def _forward(listener):
    """The listener was made outside, and so belongs to the machine's loopback."""

    def copy(source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 18):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def serve(client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", 6443)) as server:
            threading.Thread(target=copy, args=(server, client), daemon=True).start()
            copy(client, server)

    while True:
        threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()


def _end_when_unused(folder):
    with open(folder / "users") as users:
        fcntl.flock(users, fcntl.LOCK_EX)
        os._exit(0)  # The end of process 1 is the end of all.


if __name__ == "__main__":
    state, binaries = map(Path, sys.argv[1:3])
    if sys.argv[3:]:
        inside(state, binaries, socket.socket(fileno=int(sys.argv[3])))
    else:
        outside(state, binaries)
