"""One long conversation, recorded against a model that answers at once, and then replayed."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from statistics import median

from . import tasks
from .context import Context
from .endpoints import require_calls
from .figures import MB, Figure
from .project import PROGRAMS, Project, Run, temporary_project


@contextmanager
def instant_model(project: Project) -> Iterator[None]:
    """`--model=instant`, which asks for the next page without parsing the request."""
    pages = count()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            page = next(pages)
            function = {"name": "read", "arguments": json.dumps({"page": page})}
            call = {"id": f"call_{page}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
            choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
            usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
            body = json.dumps({"id": f"c{page}", "choices": [choice], "usage": usage}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        project.configure("models.instant", base_url=f"http://127.0.0.1:{server.server_port}/v1")
        try:
            yield
        finally:
            server.shutdown()


def measure(context: Context) -> Iterator[Figure]:
    calls = context.size(500, quick=5)
    recorded: list[Run] = []
    replayed: list[Run] = []
    with temporary_project(context) as project, instant_model(project):
        project.configure("agents.talker", command=f"python3 talker.py {calls} && {tasks.SOLVE}")
        talker = {"workspace_seed/talker.py": (PROGRAMS / "talker.py").read_text()}
        project.add_task("talk", {**tasks.trivial(), **talker})

        def run(source: str) -> Run:
            done = project.run(context.backend, "--agent=talker", source, passes=1)
            require_calls(done, calls)
            return done

        for _ in range(context.size(3, quick=1)):
            recorded.append(run("--model=instant"))
            replayed.append(run(f"--bench-replay={recorded[-1].folder}"))

    def peak(runs: list[Run]) -> float:
        return max(one.controller["peak_rss"] for one in runs) / MB

    recording, replay = (median(one.span for one in runs) for runs in (recorded, replayed))
    # The first run may also fetch bubblewrap, which takes more memory than recording does.
    yield Figure(f"recording {calls} calls: peak memory", peak(recorded[-1:]), "MB")
    yield Figure("replaying them: peak memory", peak(replayed), "MB", ("<", 120))
    yield Figure(f"recording {calls} calls: the trial", recording, "s")
    yield Figure("replaying them: the trial", replay, "s", ("<=", recording))
