"""Finding out, before any trial, whether this machine lets bubblewrap make our sandbox."""

from __future__ import annotations

import socket
import subprocess
from collections.abc import Callable
from contextlib import closing
from glob import glob

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Relay, Sandbox, SandboxSpec

_LIFT_LIMIT = "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
_UNLOAD_PROFILE = "sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict"
_DENIALS = ("[Errno 1]", "[Errno 13]")  # EPERM and EACCES, as the guest's Python reports them.


def require_namespaces(program: str) -> None:
    command = [program, "--unshare-pid", "--unshare-net", "--proc", "/proc"]
    # Not all of /, which fails whenever another program unmounts something at that moment.
    for folder in ("/usr", "/bin", *glob("/lib*")):
        command += ["--ro-bind-try", folder, folder]
    probe = subprocess.run([*command, "/bin/sh", "-c", ":"], capture_output=True, text=True)
    if probe.returncode:
        raise SandboxError(
            f"bubblewrap cannot make a sandbox here ({probe.stderr.strip()}). Allow unprivileged "
            f"user namespaces (on Ubuntu, where AppArmor limits them: {_LIFT_LIMIT}), or start a "
            "Docker engine."
        )


def require_capabilities(open_sandbox: Callable[[SandboxSpec], Sandbox]) -> None:
    """Set up a real sandbox and run a command in it, as every trial does."""
    try:
        with closing(open_sandbox(SandboxSpec(_NoNetwork()))) as sandbox:
            done = sandbox.run(":")
        if done.exit_code:
            raise SandboxError(f"bubblewrap's sandbox cannot run a command: {done.stderr}")
    except SandboxError as error:
        cause = str(error).strip().splitlines()[-1]
        if not any(denial in cause for denial in _DENIALS):
            raise
        raise SandboxError(
            f"bubblewrap starts, but what runs in it gets no capabilities ({cause}). On Ubuntu "
            "that is AppArmor's limit on user namespaces, with its profile bwrap-userns-restrict. "
            f"Start a Docker engine, or lift both: {_UNLOAD_PROFILE} && {_LIFT_LIMIT}"
        ) from None


class _NoNetwork:
    addresses = "10.0.0.1", "255.255.0.0"

    def attach(self, relay: Relay) -> None:
        pass

    def certificates(self) -> str:
        return ""

    def resolve(self, query: bytes, reply: Callable[[bytes], None]) -> None:
        pass

    def connect(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        client.close()

    def knocked(self, address: str, port: int) -> None:
        pass

    def close(self) -> None:
        pass
