"""Rendering a file in a child process, where a bomb or a crash harms only its own file."""

from __future__ import annotations

import os
import pkgutil
import resource
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from pytest_agentbench.artifacts.child_main import set_limit
from pytest_agentbench.artifacts.child_process import (
    ChildError,
    ChildProcess,
    NoAnswer,
    OutOfMemory,
)
from pytest_agentbench.artifacts.limits import MB, ChildLimits
from pytest_agentbench.artifacts.rendering.pieces import (
    RenderError,
    Rendering,
    RenderJob,
    RenderLimits,
)
from pytest_agentbench.core.errors import describe
from pytest_agentbench.core.scratch import Scratch

Given = TypeVar("Given")
Made = TypeVar("Made")

IMAGES = frozenset({"png", "jpeg", "gif", "webp", "bmp", "tiff"})
SOUNDS = frozenset({"mp3", "wav", "m4a", "flac", "ogg", "aac"})
VIDEOS = frozenset({"mp4", "mov", "avi", "mkv", "webm"})
OFFICE = frozenset({"docx", "pptx", "xlsx", "xls", "odt", "ods", "odp"})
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
SIDE_BY_SIDE = 2
_slots = threading.BoundedSemaphore(SIDE_BY_SIDE)


def can_render(format: str) -> bool:
    return format in _RENDERERS


def render(
    path: Path, format: str, *, root: Path | None = None, limits: RenderLimits | None = None
) -> Rendering:
    """Thread-safe. Raises RenderError, and gives nothing for a file that has no looks or sound.

    ``format`` is the file's ``Document.format``. A web page may load the files under ``root``.
    """
    if not can_render(format):
        return Rendering()
    program = find_libreoffice() if format in OFFICE else find_chromium() if format in WEB else None
    if format in OFFICE and program is None:
        raise RenderError("LibreOffice is not installed. Install it, with soffice on PATH")
    job = RenderJob(
        path.absolute(), format, root and root.absolute(), program, limits or RenderLimits()
    )
    return in_child(_render, job, job.limits)


def in_child(work: Callable[[Given], Made], given: Given, limits: RenderLimits) -> Made:
    try:
        with _slots, Scratch() as folder:
            return _call_in_child(work, given, limits, folder)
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


def _call_in_child(
    work: Callable[[Given], Made], given: Given, limits: RenderLimits, folder: Path
) -> Made:
    of_child = ChildLimits(limits.memory_mb, limits.seconds)
    try:
        with closing(ChildProcess("renderer", folder, _environment(folder))) as child:
            result: Made | str = child.call(_limited, work, given, limits, limits=of_child)
    except NoAnswer:
        result = f"it takes more than the limit of {limits.seconds:g} s"
    except OutOfMemory:
        result = f"it needs more than the limit of {limits.memory_mb} MB of memory"
    except ChildError as error:
        result = f"the renderer {error}"
    if isinstance(result, str):
        # Without the folder's random name, the same failure gives the same words.
        raise RenderError(result.replace(str(folder), "."))
    return result


def _limited(work: Callable[[Given], Made], given: Given, limits: RenderLimits) -> Made | str:
    """Runs in the child, and gives what was made or the reason why nothing was."""
    # The programs that a renderer starts must not be able to raise these again.
    set_limit(resource.RLIMIT_DATA, limits.memory_mb * MB, for_good=True)
    set_limit(resource.RLIMIT_FSIZE, 2048 * MB, for_good=True)
    try:
        return work(given)
    except RenderError as error:
        return str(error)
    except MemoryError:
        raise
    except Exception as error:
        cause = describe(error)
        if isinstance(given, RenderJob):
            cause = cause.replace(str(given.path), given.path.name)
        return f"the renderer failed ({cause.splitlines()[0][:200]})"


def _render(job: RenderJob) -> Rendering:
    rendering: Rendering = pkgutil.resolve_name(f"{__package__}.{_RENDERERS[job.format]}")(job)
    return rendering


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
    }
