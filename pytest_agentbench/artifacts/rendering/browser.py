"""Screenshots of HTML and SVG, in a Chromium that reaches only the files we hand it."""

from __future__ import annotations

import contextlib
import io
import math
import mimetypes
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from PIL import Image
from playwright.sync_api import Browser, BrowserType, Error, Page, Route, sync_playwright

from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.artifacts.rendering.pictures import flattened, picture
from pytest_agentbench.artifacts.rendering.pieces import (
    Piece,
    RenderError,
    Rendering,
    RenderJob,
    sampling_note,
    spread,
)

# A page from file:// could show any file of the host. One from a web origin can show none.
_ORIGIN = "https://artifact.invalid"
_WIDTH, _HEIGHT, _SCREEN = 1280, 800, 1500
_LARGEST_FILE = 64 * MB
_SETTLE_MS = 1000
# For what request routing does not see: WebSockets, preconnects and WebRTC.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_FIT_DRAWING = """([width, height]) => {
    const svg = document.documentElement;
    if (!(svg instanceof SVGSVGElement)) return null;
    let box = svg.viewBox.baseVal;
    if (!box || !box.width || !box.height) {
        const drawn = svg.getBBox();
        const side = (name, end) => /^[^%]+$/.test(svg.getAttribute(name) || "")
            ? svg[name].baseVal.value : end;
        box = {width: side("width", drawn.x + drawn.width) || width,
               height: side("height", drawn.y + drawn.height) || height};
        svg.setAttribute("viewBox", `0 0 ${box.width} ${box.height}`);
    }
    const scale = Math.min(width / box.width, height / box.height);
    const size = [box.width, box.height].map(side => Math.max(1, Math.round(side * scale)));
    Object.assign(svg.style, {width: size[0] + "px", height: size[1] + "px", maxWidth: "none"});
    return size;
}"""
_PAGE_SIZE = """() => {
    const page = document.scrollingElement || document.documentElement;
    return [page.scrollWidth, page.scrollHeight];
}"""


class _Site:
    """Answers every request of the page: with a file under the root, or not at all."""

    def __init__(self, job: RenderJob) -> None:
        self._page = job.path.resolve()
        self._type = "image/svg+xml" if job.format == "svg" else "text/html"
        root = job.root and job.root.resolve()
        self._root = root if root and self._page.is_relative_to(root) else None
        inner = self._page.relative_to(self._root or self._page.parent)
        self.url = f"{_ORIGIN}/{quote(os.fsencode(inner))}"
        self.loaded: set[str] = set()
        self.blocked: set[str] = set()

    def answer(self, route: Route) -> None:
        url = route.request.url
        if not url.startswith(f"{_ORIGIN}/"):
            self.blocked.add(urlsplit(url).hostname or "")
            # Unlike other failures, this one leaves a page that redirects where it was.
            route.abort("aborted")
        elif url == self.url:
            _send(route, self._page, self._type)
        elif path := self._find(unquote(urlsplit(url).path)):
            _send(route, path, mimetypes.guess_type(path.name)[0] or "application/octet-stream")
        else:
            route.fulfill(status=404, body="")

    def _find(self, name: str) -> Path | None:
        if self._root is None:
            return None
        # The agent knew its folder as /outputs or /workspace.
        for inner in (name, name.removeprefix(f"/{self._root.name}/")):
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                path = (self._root / inner.lstrip("/")).resolve()
                inside = path.is_relative_to(self._root)
                if inside and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                    self.loaded.add(path.relative_to(self._root).as_posix())
                    return path
        return None


def _send(route: Route, path: Path, media_type: str) -> None:
    body = path.read_bytes()
    # Chromium detects UTF-8 in a local file, but not in one that is served.
    if media_type.startswith("text/") and not re.search(rb"charset\s*=", body[:1024], re.I):
        with contextlib.suppress(UnicodeDecodeError):
            body.decode()
            media_type += "; charset=utf-8"
    route.fulfill(body=body, content_type=media_type)


def render(job: RenderJob) -> Rendering:
    site = _Site(job)
    with sync_playwright() as playwright:
        browser = _launch(playwright.chromium, job.program)
        context = browser.new_context(
            viewport={"width": _WIDTH, "height": _HEIGHT},
            offline=True,
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
        )
        context.set_default_timeout(job.limits.seconds * 1000 / 3)
        context.route("**/*", site.answer)
        page = context.new_page()
        page.goto(site.url)
        page.wait_for_timeout(_SETTLE_MS)
        shot = (job.format == "svg" and _drawing(page, job)) or _screens(page, job)
        browser.close()
    hosts = ", ".join(sorted(site.blocked)[:5])
    note = f"it was rendered with the network off, so without what it loads from {hosts}"
    notes = (*shot.notes, note) if hosts else shot.notes
    return Rendering(shot.pieces, notes, tuple(sorted(site.loaded)))


def _launch(chromium: BrowserType, program: str | None) -> Browser:
    # Chromium's own sandbox does not start for root, nor in most containers.
    if os.geteuid():
        with contextlib.suppress(Error):
            return chromium.launch(executable_path=program, args=_NO_NETWORK, chromium_sandbox=True)
    try:
        return chromium.launch(executable_path=program, args=_NO_NETWORK)
    except Error as error:
        if "Executable doesn't exist" not in error.message:
            raise
        raise RenderError(
            "Chromium is not installed. Put it on PATH, name it in AGENTBENCH_CHROMIUM, "
            "or run `playwright install chromium`"
        ) from None


def _drawing(page: Page, job: RenderJob) -> Rendering | None:
    if not (size := page.evaluate(_FIT_DRAWING, [_WIDTH, _WIDTH])):
        return None
    page.set_viewport_size({"width": size[0], "height": size[1]})
    png = page.screenshot(omit_background=True, animations="disabled")
    image, ground = flattened(Image.open(io.BytesIO(png)))
    return Rendering((picture(f"the drawing{ground}", image, job.limits.pixels),))


def _screens(page: Page, job: RenderJob) -> Rendering:
    """In slices, since one picture of a long page would be too small to read."""
    full_width, height = page.evaluate(_PAGE_SIZE)
    width, height = min(max(full_width, _WIDTH), 2 * _WIDTH), max(height, _HEIGHT)
    total = math.ceil(height / _SCREEN)
    step = math.ceil(height / total)
    pieces: list[Piece] = []
    for index in spread(range(total), job.limits.pictures):
        top = min(index * step, height - step)
        # Lazy images and scroll effects appear only in view.
        page.evaluate("top => scrollTo({top, behavior: 'instant'})", top)
        page.wait_for_timeout(100)
        png = page.screenshot(
            full_page=True,
            clip={"x": 0, "y": top, "width": width, "height": step},
            animations="disabled",
        )
        label = f"screenshot {index + 1} of {total}, from the top down"
        pieces.append(picture(label, Image.open(io.BytesIO(png)), job.limits.pixels))
    notes = sampling_note(len(pieces), total, "screens")
    if full_width > width:
        notes += (f"only {width:,} of its {full_width:,} pixels of width are shown",)
    return Rendering(tuple(pieces), notes)
