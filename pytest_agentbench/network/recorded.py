"""A task's recorded pages: web/<host>/<path>."""

from __future__ import annotations

import mimetypes
import os
import ssl
import unicodedata
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from aiohttp import web

from pytest_agentbench.network import local_http
from pytest_agentbench.network.trust import own_authority
from pytest_agentbench.network.upstream import Streams

_TYPES = mimetypes.MimeTypes()  # Python's own table, so that every host answers alike.
_MORE_TYPES = {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".ics": "text/calendar",
    ".md": "text/markdown",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".webp": "image/webp",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


async def dial(host: str, site: Path, port: int) -> Streams:
    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, text="Method Not Allowed\n", headers={"Allow": "GET"})
        path, _, query = request.rel_url.raw_path_qs.partition("?")
        if not (page := _find(site, unquote(path), query)):
            return web.Response(status=404, text="Not Found\n")
        if page.parent == site / unquote(path).lstrip("/") and not path.endswith("/"):
            # As any server does for a folder, so that the page's relative links resolve.
            return web.Response(status=301, headers={"Location": f"/{path.lstrip('/')}/"})
        body = page.read_bytes()
        return web.Response(body=body, headers={"Content-Type": _content_type(page, body)})

    tls = None
    if port == 443:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        own_authority().issue_cert(host).configure_cert(tls)
    return await local_http.dial(answer, tls)


def _find(site: Path, path: str, query: str) -> Path | None:
    if ".." in path.split("/") or "\0" in path:
        return None
    path = path.strip("/")
    names = [path, f"{path}.html", f"{path}/index.html".lstrip("/")]
    if query and ".." not in unquote(query).split("/"):
        names = [f"{path}?{query}", f"{path}?{unquote(query)}", *names]
    for name in names:
        for spelling in (unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
            if os.path.isfile(site / spelling):
                return site / spelling
    return None


def _content_type(page: Path, body: bytes) -> str:
    suffix = Path(page.name.partition("?")[0]).suffix.lower()
    kind = _MORE_TYPES.get(suffix) or _TYPES.guess_type(f"page{suffix}")[0]
    if not kind:
        sniffed = {b"<": "text/html", b"{": "application/json", b"[": "application/json"}
        kind = sniffed.get(
            body.lstrip()[:1], "application/octet-stream" if b"\0" in body else "text/plain"
        )
    if kind.startswith("text/"):
        with suppress(UnicodeDecodeError):
            body.decode()
            return f"{kind}; charset=utf-8"
    return kind
