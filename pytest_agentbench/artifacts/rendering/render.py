"""Rendering a file in a child process, where a bomb or a crash harms only its own file."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from pytest_agentbench.artifacts.rendering.pieces import (
    Piece,
    RenderError,
    Rendering,
    RenderJob,
    RenderLimits,
    holds_pictures,
)
from pytest_agentbench.core.errors import describe
from pytest_agentbench.core.scratch import Scratch

IMAGES = frozenset({"png", "jpeg", "gif", "webp", "bmp", "tiff"})
SOUNDS = frozenset({"mp3", "wav", "m4a", "flac", "ogg", "aac"})
VIDEOS = frozenset({"mp4", "mov", "avi", "mkv", "webm"})
OFFICE = frozenset({"docx", "pptx", "xlsx"})
WEB = frozenset({"html", "svg"})
_RENDERERS = {
    "pdf": "pictures:render_pdf",
    **dict.fromkeys(IMAGES, "pictures:render_image"),
    **dict.fromkeys(SOUNDS | VIDEOS, "audio_video:render"),
    **dict.fromkeys(OFFICE, "libreoffice:render"),
    **dict.fromkeys(WEB, "browser:render"),
}
_MAC_LIBREOFFICE = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH")
_slots = threading.BoundedSemaphore(2)


def can_render(path: Path, format: str) -> bool:
    """A workbook of cells alone is better read than seen."""
    return holds_pictures(path) if format == "xlsx" else format in _RENDERERS


def render(
    path: Path, format: str, *, root: Path | None = None, limits: RenderLimits | None = None
) -> Rendering:
    """Thread-safe. Raises RenderError, and gives nothing for a file that has no looks or sound.

    ``format`` is the file's ``Document.format``. A web page may load the files under ``root``.
    """
    if not can_render(path, format):
        return Rendering()
    program = find_libreoffice() if format in OFFICE else find_chromium() if format in WEB else None
    if format in OFFICE and program is None:
        raise RenderError("LibreOffice is not installed. Install it, with soffice on PATH")
    job = RenderJob(
        path.absolute(), format, root and root.absolute(), program, limits or RenderLimits()
    )
    try:
        with _slots, Scratch() as folder:
            return _collect(folder, _run(job, folder))
    except OSError as error:
        raise RenderError(f"the renderer could not run ({describe(error)})") from None


def find_libreoffice() -> str | None:
    return _first_program("soffice", "libreoffice", _MAC_LIBREOFFICE)


def find_chromium() -> str | None:
    """None leaves it to Playwright to find its own."""
    if not (chosen := os.environ.get("AGENTBENCH_CHROMIUM", "").strip()):
        return _first_program("chromium", "google-chrome", "chromium-browser", "chrome")
    if found := _first_program(os.path.expanduser(chosen)):
        return found
    raise RenderError(f"AGENTBENCH_CHROMIUM names {chosen}, which is no program. Correct it")


def _first_program(*names: str) -> str | None:
    return next(map(os.path.abspath, filter(None, map(shutil.which, names))), None)


def _run(job: RenderJob, folder: Path) -> int:
    (folder / "job").write_bytes(pickle.dumps(job))
    function = f"{__package__}.{_RENDERERS[job.format]}"
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", function],
            # The worker ends when this pipe closes, so it does not outlive us.
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=_environment(folder),
            start_new_session=True,
        )
    with process:
        try:
            return process.wait(job.limits.seconds)
        except subprocess.TimeoutExpired:
            raise RenderError(f"it takes more than the limit of {job.limits.seconds:g} s") from None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _environment(folder: Path) -> dict[str, str]:
    """Built from nothing, so that no key of the host's is in it."""
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual)
    browsers = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or f"{caches}/ms-playwright"
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PLAYWRIGHT_BROWSERS_PATH": browsers,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }


def _collect(folder: Path, status: int) -> Rendering:
    if status:
        said = (folder / "log").read_bytes()[-300:].decode(errors="replace").strip()
        last_line = said.rpartition("\n")[2]
        raise RenderError(f"the renderer ended with status {status}. {last_line}".strip())
    result = json.loads((folder / "result").read_bytes())
    if "error" in result:
        # Without the folder's random name, the same failure gives the same words.
        raise RenderError(result["error"].replace(str(folder), "."))
    pieces = [
        Piece(label, media_type, (folder / f"piece{index}").read_bytes())
        for index, (label, media_type) in enumerate(result["pieces"])
    ]
    return Rendering(tuple(pieces), tuple(result["notes"]), tuple(result["loaded"]))
