"""The programs that agents and tasks need, as bundles."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from pytest_agentbench.core.protocols import Bundle

_PLACE = "/opt/agentbench"
_NODE = "24"
_PYTHON = "3.12"


def node(version: str = _NODE) -> Bundle:
    target = f"{_PLACE}/node-{version}"
    return Bundle(
        f"node@{version}",
        target,
        conda=(f"nodejs {version}.*",),
        # The package's bin also holds the tools of its libraries.
        install="mkdir commands; ln -s ../bin/{node,npm,npx} commands",
        path=(f"{target}/commands",),
        portable=True,
    )


def ripgrep() -> Bundle:
    target = f"{_PLACE}/ripgrep"
    return Bundle("ripgrep", target, conda=("ripgrep",), path=(f"{target}/bin",))


def uv() -> Bundle:
    target = f"{_PLACE}/uv"
    return Bundle("uv", target, conda=("uv",), path=(f"{target}/bin",))


def npm_package(package: str, version: str) -> Bundle:
    """Its commands are in ``{target}/bin``."""
    target = f"{_PLACE}/agent"
    spec = shlex.quote(f"{package}@{version}")
    install = f"npm install --global --prefix {target} --no-audit --no-fund -- {spec}"
    return Bundle(f"{package}@{version}", target, install=install, needs=(node(),), portable=True)


def python_application(package: str, version: str, command: str, extras: str = "") -> Bundle:
    """A virtual environment on a Python of its own. Neither is on the task's paths.

    ``{target}/commands`` holds ``command`` alone.
    """
    home = f"{_PLACE}/python-{_PYTHON}"
    python = Bundle(f"python@{_PYTHON}", home, conda=(f"python {_PYTHON}.*",))
    target = f"{_PLACE}/agent"
    spec = shlex.quote(f"{package}[{extras}]=={version}")
    install = (
        f"{home}/bin/python -I -m venv {target}\n"
        f"bin/python -I -m pip install -- {spec}\n"
        f"mkdir commands; ln -s ../bin/{command} commands"
    )
    return Bundle(f"{package}@{version}", target, install=install, needs=(python,), portable=True)


def spare_python() -> Bundle:
    """For an image that may have no Python. One that it has comes first on PATH."""
    target = f"{_PLACE}/spare-python"
    # Not a link, from which a virtual environment would not find its base.
    script = shlex.quote(f'#!/bin/sh\nexec {target}/bin/python3 "$@"')
    return Bundle(
        "spare python",
        target,
        conda=(f"python {_PYTHON}.*", "pip"),
        install=f"mkdir commands; echo {script} >commands/python3; chmod +x commands/python3",
        last_path=(f"{target}/commands",),
        portable=True,
    )


def python_packages(name: str, requirements: str) -> Bundle:
    target = f"{_PLACE}/packages"
    install = (
        f"printf %s {shlex.quote(requirements)} >/tmp/requirements.txt\n"
        f"python3 -m pip install --target {target} -r /tmp/requirements.txt"
    )
    return Bundle(
        name, target, install=install, path=(f"{target}/bin",), env={"PYTHONPATH": target}
    )


def conda_programs(name: str, specs: Sequence[str]) -> Bundle:
    target = f"{_PLACE}/programs"
    return Bundle(name, target, conda=tuple(specs), path=(f"{target}/bin",))
