"""Makes an agent's virtual environment before its install, and keeps a copy of it afterwards.

The arguments are ``begin`` or ``keep``, the environment's folder, and the copy's file.
"""

from __future__ import annotations

import glob
import json
import os
import site
import subprocess
import sys
import venv
from importlib import metadata

# For a command that names the system's Python by its path.
_FOR_OTHER_PYTHONS = """\
import os, site, sys
own = "{}/lib/python%d.%d/site-packages" % sys.version_info[:2]
if own not in sys.path and os.path.isdir(own):
    sys.path.insert(0, own)
    site.addsitedir(own)
"""


def begin(folder: str, copy: str) -> None:
    if os.path.exists(copy):
        subprocess.run(["tar", "-xf", copy, "-C", os.path.dirname(folder)], check=True)
        _remove_local_packages(folder)
        return
    venv.create(folder, system_site_packages=True, symlinks=True)
    if sys.prefix != sys.base_prefix:  # The image has a virtual environment of its own.
        _write(f"{_packages(folder)}/agentbench.pth", "\n".join(site.getsitepackages()))
    for name in ("pip", "pip3"):
        _write(f"{folder}/bin/{name}", f'#!/bin/sh\nexec {folder}/bin/python -m pip "$@"\n')
        os.chmod(f"{folder}/bin/{name}", 0o755)


def keep(folder: str, copy: str) -> None:
    top, name = os.path.split(folder)
    _write(f"{top}/.packages/usercustomize.py", _FOR_OTHER_PYTHONS.format(folder))
    if os.path.exists(copy) or not os.path.isdir(folder):
        return
    for older in glob.glob(f"{os.path.dirname(copy)}/*.tar"):
        os.remove(older)
    subprocess.run(["tar", "-cf", f"{copy}.part", "-C", top, name], check=True)
    os.rename(f"{copy}.part", copy)


def _remove_local_packages(folder: str) -> None:
    """They were built from the source as it was, and an installer may take them for current."""
    for package in list(metadata.distributions(path=[_packages(folder)])):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if origin.get("url", "").startswith("file:"):
            files = [str(package.locate_file(one)) for one in package.files or ()]
            for file in filter(os.path.lexists, files):
                os.remove(file)
            for inner in sorted({os.path.dirname(file) for file in files}, reverse=True):
                while os.path.isdir(inner) and not os.listdir(inner) and inner != _packages(folder):
                    os.rmdir(inner)
                    inner = os.path.dirname(inner)


def _packages(folder: str) -> str:
    return glob.glob(f"{folder}/lib/python3*/site-packages")[0]


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    {"begin": begin, "keep": keep}[sys.argv[1]](*sys.argv[2:])
