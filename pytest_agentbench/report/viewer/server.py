"""The viewer's HTTP server."""

from __future__ import annotations

import asyncio
import mimetypes
import os
import socket
from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from aiohttp import web

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.report.page import page_of
from pytest_agentbench.report.trial_folder import plain_file
from pytest_agentbench.report.viewer.runs import ServedRun, ServedRuns

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
_EVERY_REPLY = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# What an agent wrote gets an origin of its own, runs no script and loads nothing.
_CONFINED = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# A browser shows these in a player or viewer of its own, which a sandbox would disable.
_INERT = ("audio/", "video/", "application/pdf")
_SHOWN = ("image/", "text/html", *_INERT)


def serve(listener: socket.socket, runs: ServedRuns, readers: Mapping[str, Reader]) -> None:
    """Until it is interrupted."""
    routes = _Routes(runs, readers)
    app = web.Application(middlewares=[_guard])
    app.router.add_get("/", routes.page)
    app.router.add_get("/runs", routes.listing)
    app.router.add_get("/runs/{run}/", routes.page)
    app.router.add_get("/runs/{run}/state", routes.state)
    app.router.add_get("/runs/{run}/trial", routes.trial)
    app.router.add_get("/runs/{run}/files/{path:.+}", routes.file)
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


def address_of(name: str) -> str:
    return f"/runs/{quote(name, safe='')}/"


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Another site can point a name of its own at this address. The port may be a tunnel's.
    host = request.headers.get("Host", "").lower()
    name, _, port = host.rpartition(":")
    if (name if port.isdecimal() else host) not in _LOCAL_NAMES:
        raise web.HTTPForbidden(text="The viewer answers only as localhost or 127.0.0.1.")
    try:
        response = await handler(request)
    except BenchError as error:
        response = web.Response(status=500, text=str(error))
    response.headers.update(_EVERY_REPLY)
    return response


class _Routes:
    def __init__(self, runs: ServedRuns, readers: Mapping[str, Reader]) -> None:
        self._runs, self._readers = runs, readers

    def _run(self, request: web.Request) -> ServedRun:
        if run := self._runs.by_name().get(request.match_info["run"]):
            return run
        raise web.HTTPNotFound(text="This project has no such run.")

    async def page(self, request: web.Request) -> web.Response:
        name = request.match_info.get("run")
        if name:
            self._run(request)
        return web.Response(text=page_of("served", {"run": name}), content_type="text/html")

    async def listing(self, _: web.Request) -> web.Response:
        def rows() -> list[dict[str, Any]]:
            runs = self._runs.by_name().items()
            found = [
                {"name": name, "link": address_of(name), **one.listing()} for name, one in runs
            ]
            return sorted(found, key=lambda one: (one["started"], one["name"]), reverse=True)

        return web.json_response(await asyncio.to_thread(rows))

    async def state(self, request: web.Request) -> web.Response:
        asked = request.query.get("known", ""), request.query.get("trial", "")
        return web.json_response(await asyncio.to_thread(self._run(request).state, *asked))

    async def trial(self, request: web.Request) -> web.Response:
        id = request.query.get("id", "")
        if found := await asyncio.to_thread(self._run(request).detail, id, self._readers):
            return web.json_response(found)
        raise web.HTTPNotFound(text="This run has no such trial.")

    async def file(self, request: web.Request) -> web.StreamResponse:
        name = os.fsdecode(unquote_to_bytes(request.rel_url.raw_path.split("/", 4)[4]))
        path = plain_file(self._run(request).path, name) if name.startswith("trials/") else None
        if not path:
            raise web.HTTPNotFound(text="This run has no such file.")
        kind = mimetypes.guess_type(path.name)[0] or ""
        with path.open("rb") as file:
            other = (
                "application/octet-stream"
                if b"\0" in file.read(4096)
                else "text/plain; charset=utf-8"
            )
        headers = {"Content-Type": kind if kind.startswith(_SHOWN) else other}
        if not kind.startswith(_INERT):
            headers["Content-Security-Policy"] = _CONFINED
        return web.FileResponse(path, headers=headers)
