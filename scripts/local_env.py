"""The checkout's own virtual environment, made on first use."""

import ast
import hashlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
UV = VENV / "bin" / "uv"


def run_module(module: str, arguments: list[str], requirement: list[str]) -> NoReturn:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or newer, and {sys.executable} is older.")
    os.chdir(ROOT)
    stamp = VENV / f".installed-{module}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {module} into {VENV} (once)", flush=True)
        pip = make_environment()
        if not install_with_uv(pip, requirement):
            print("uv did not install it, so pip will, which takes longer.", flush=True)
            if status := subprocess.call([*pip, "install", "--quiet", *requirement]):
                sys.exit(status)
        stamp.write_text(wanted)
    os.execv(PYTHON, [str(PYTHON), "-m", module, *arguments])


def make_environment() -> list[str]:
    """Return a pip that installs into it. Borrowing ours saves the seconds of installing one."""
    if (VENV / "bin" / "pip").exists():
        return [str(PYTHON), "-m", "pip"]
    can_borrow = importlib.util.find_spec("pip") is not None
    if subprocess.call([sys.executable, "-m", "venv", VENV, *["--without-pip"] * can_borrow]):
        sys.exit("Python cannot make a virtual environment. On Debian, install python3-venv.")
    if can_borrow:
        return [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    return [str(PYTHON), "-m", "pip"]


def install_with_uv(pip: list[str], requirement: list[str]) -> bool:
    settings = pip_settings(pip)
    # uv reads none of pip's settings, and must not go to an index that the user has ruled out.
    if "no-index" in settings:
        return False
    index = {"UV_DEFAULT_INDEX": settings["index-url"]} if "index-url" in settings else {}
    if not UV.exists() and subprocess.call([*pip, "install", "--quiet", "uv>=0.8"]):
        return False
    command = [UV, "pip", "install", "--quiet", "--python", PYTHON, *requirement]
    # Otherwise Python compiles only the modules that are used, when they are first used.
    command += ["--compile-bytecode"] * sys.dont_write_bytecode
    if subprocess.call(command, env={**index, **os.environ}):
        return False
    # A bubblewrap sandbox borrows this pip read-only, and would compile it for every install.
    subprocess.run([PYTHON, "-c", "import pip._internal.commands.install"], capture_output=True)
    return True


def pip_settings(pip: list[str]) -> dict[str, str]:
    listed = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    pairs = [line.partition("=") for line in listed.splitlines()]
    return {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")
        for name, _, value in pairs
        if name.startswith(section)
    }
