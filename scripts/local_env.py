"""The checkout's own virtual environment, made on first use."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def run_module(module: str, arguments: list[str], requirement: list[str]) -> NoReturn:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or newer, and {sys.executable} is older.")
    os.chdir(ROOT)
    stamp = VENV / f".installed-{module}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {module} into {VENV} (once)", flush=True)
        if not (VENV / "bin" / "pip").exists() and subprocess.call(
            [sys.executable, "-m", "venv", VENV]
        ):
            sys.exit("Python cannot make a virtual environment. On Debian, install python3-venv.")
        if status := subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *requirement]):
            sys.exit(status)
        stamp.write_text(wanted)
    os.execv(PYTHON, [str(PYTHON), "-m", module, *arguments])
