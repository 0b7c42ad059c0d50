"""The files, folders and variables that every sandbox starts with."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from pytest_agentbench.core.protocols import SandboxSpec
from pytest_agentbench.guest.relay import NAMESERVER

HOME = "/home/agent"
HOSTNAME = "sandbox"
COLLECTED = ("/outputs", "/workspace", "/logs")
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_AUTHORITIES = "/opt/agentbench/authorities.pem"
_AUTHORITY_VARIABLES = (
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_FILE",
)
_SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
_PROFILE = "/etc/profile.d/agentbench.sh"
_NAME_FILES = {
    "/etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
    "/etc/resolv.conf": f"nameserver {NAMESERVER}\n",
}
OF_ANY_IMAGE = {
    "HOSTNAME": HOSTNAME,
    "PATH": SYSTEM_PATH,
    **dict.fromkeys(_AUTHORITY_VARIABLES, _SYSTEM_AUTHORITIES),
}


def folders(spec: SandboxSpec) -> list[str]:
    """The folders that belong to the agent's user."""
    return [HOME, *COLLECTED, *(mount.target for mount in spec.mounts if mount.writable)]


def system_files(spec: SandboxSpec) -> dict[str, tuple[str, int]]:
    authorities = spec.network.certificates()
    texts = {
        **_NAME_FILES,
        # A login shell resets PATH before it reads this.
        _PROFILE: f'PATH={shlex.quote(_own_path(spec))}:"$PATH"\n',
        _SYSTEM_AUTHORITIES: authorities,
        _AUTHORITIES: authorities,
    }
    return {path: (text, 0o644) for path, text in texts.items()}


def variables(spec: SandboxSpec, of_system: Mapping[str, str]) -> dict[str, str]:
    return {
        **of_system,
        **dict.fromkeys(_AUTHORITY_VARIABLES, _AUTHORITIES),
        "HOME": HOME,
        "LANG": "C.UTF-8",
        "LOGNAME": "agent",
        "NODE_PATH": f"{HOME}/.local/lib/node_modules",
        "PATH": ":".join((_own_path(spec), of_system.get("PATH", SYSTEM_PATH), *spec.last_path)),
        "PIP_BREAK_SYSTEM_PACKAGES": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "SHELL": "/bin/bash",
        "USER": "agent",
        "npm_config_prefix": f"{HOME}/.local",
        "npm_config_update_notifier": "false",
        **spec.env,
    }


def _own_path(spec: SandboxSpec) -> str:
    return ":".join(("/opt/agentbench/bin", f"{HOME}/.local/bin", *spec.path))


def additions_to_an_image(spec: SandboxSpec) -> tuple[dict[str, tuple[str, int]], dict[str, str]]:
    """The files to write, and those to append to, so that the image keeps its own authorities."""
    authorities = f"\n{spec.network.certificates()}"
    texts = {
        **_NAME_FILES,
        _PROFILE: '[ -z "${AGENTBENCH_PATH-}" ] || PATH=$AGENTBENCH_PATH\n',
        # Installing ca-certificates makes the system's file anew from this folder.
        "/usr/local/share/ca-certificates/agentbench.crt": authorities,
    }
    return {path: (text, 0o644) for path, text in texts.items()}, {_SYSTEM_AUTHORITIES: authorities}


def for_agent(spec: SandboxSpec, of_task: Mapping[str, str]) -> dict[str, str]:
    """An agent's variables in a task's image."""
    path = ":".join(("/opt/agentbench/bin", *spec.path, of_task["PATH"], *spec.last_path))
    variables = {"SHELL": "/bin/bash", **of_task, **spec.env, "PATH": path, "AGENTBENCH_PATH": path}
    if "PYTHONPATH" in of_task and "PYTHONPATH" in spec.env:
        variables["PYTHONPATH"] += f":{of_task['PYTHONPATH']}"
    return variables
