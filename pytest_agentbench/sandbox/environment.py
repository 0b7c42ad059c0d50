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


def folders(spec: SandboxSpec) -> list[str]:
    """The folders that belong to the agent's user."""
    return [HOME, *COLLECTED, *(mount.target for mount in spec.mounts if mount.writable)]


def system_files(spec: SandboxSpec) -> dict[str, tuple[str, int]]:
    authorities = spec.network.certificates()
    texts = {
        "/etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n",
        "/etc/resolv.conf": f"nameserver {NAMESERVER}\n",
        # A login shell resets PATH before it reads this.
        "/etc/profile.d/agentbench.sh": f'PATH={shlex.quote(_own_path(spec))}:"$PATH"\n',
        "/etc/ssl/certs/ca-certificates.crt": authorities,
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
        "PATH": f"{_own_path(spec)}:{of_system.get('PATH', SYSTEM_PATH)}",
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
