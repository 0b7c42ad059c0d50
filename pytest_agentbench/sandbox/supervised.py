"""A sandbox that is driven through its supervisor: the same on every back end."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from time import time
from typing import Any

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Audit, Completed, Log, SandboxSpec, Stopped
from pytest_agentbench.guest import tree
from pytest_agentbench.sandbox import environment
from pytest_agentbench.sandbox.command import exchange
from pytest_agentbench.sandbox.supervisor_pipe import Message, Process, SupervisorPipe

MOST_FILES = 100_000
MOST_BYTES = 2 << 30
_PATIENCE = 120.0


class SupervisedSandbox:
    """``links`` has, for each folder that was collected, the target of each link in it."""

    def __init__(
        self,
        process: Process,
        spec: SandboxSpec,
        facts: Mapping[str, Any],
        *,
        uid: int,
        nested: bool = False,
        enforced: Mapping[str, str | None],
        cores: Sequence[int] = (),
        files: Mapping[str, tuple[str, int]],
    ) -> None:
        self.network = spec.network
        self.facts = facts
        self.links: dict[str, dict[str, str]] = {}
        self._process = process
        self._enforced = {**enforced, "storage_mb": "polling"}
        self._services: dict[int, Callable[[socket.socket], None]] = {}
        self._pipe = SupervisorPipe(process, self._on_event)
        try:
            system = self._call(
                "setup",
                uid=uid,
                nested=nested,
                addresses=spec.network.addresses,
                files={**environment.system_files(spec), **files},
                folders=environment.folders(spec),
                limits={**asdict(spec.limits), "enforced": self._enforced, "cores": cores},
                path=spec.path,
                hidden=spec.hidden_commands,
            )
            if stand_ins := system["stand_ins"]:
                spec = replace(spec, path=tuple(stand_ins.get(one, one) for one in spec.path))
                self.install_files(environment.system_files(spec))
            self._env = environment.variables(spec, system["env"])
            self.network.attach(self)
        except BaseException:
            self.close()
            raise

    def run(
        self,
        command: str | Sequence[str],
        *,
        stdin: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: str = "/workspace",
        timeout: float | None = None,
        log: Log | None = None,
    ) -> Completed:
        argv = ["bash", "-c", command] if isinstance(command, str) else list(command)
        variables = {**self._env, "PWD": cwd, **(env or {})}
        number, reply, streams = self._pipe.ask("run", 3, argv=argv, env=variables, cwd=cwd)
        stdout, stderr, timed_out = exchange(
            streams,
            _as_bytes(stdin),
            log,
            timeout,
            lambda: self._pipe.tell("interrupt", command=number),
        )
        result = reply.result()
        if result.get("stopped"):
            raise Stopped("the sandbox was stopped, and runs no more commands")
        return Completed(result["exit_code"], stdout, stderr, timed_out)

    def write(self, path: str, content: str | bytes) -> None:
        file, data = _located(path), _as_bytes(content)
        with self._transfer("upload", f"write {file}", root=str(file.parent), claim=False) as out:
            tree.write_entry(out, "file", file.name, size=len(data), mode=0o644, mtime=time())
            out.write(data)
            tree.write_entry(out, "end", "")

    def read(self, path: str) -> bytes:
        file = str(_located(path))
        with self._transfer("read", f"read {file}", path=file, most=MOST_BYTES) as source:
            return source.read()

    def upload(
        self, folder: Path, target: str, skip: Callable[[str], bool] = lambda _: False
    ) -> None:
        target = str(_located(target))
        with self._transfer(
            "upload", f"copy {folder} in", root=target, claim=target.count("/") == 1
        ) as out:
            for kind, path, source in tree.walk_trusted(str(folder), skip):
                if kind == "file":
                    tree.write_file(out, path, source)
                else:
                    tree.write_entry(out, kind, path, target=source if kind == "link" else None)
            tree.write_entry(out, "end", "")

    def install_files(self, files: Mapping[str, tuple[str, int]]) -> None:
        self._call("write", files=dict(files))

    def serve(self, port: int, accept: Callable[[socket.socket], None]) -> None:
        self._services[port] = accept
        self.listen("127.0.0.1", port)

    def is_served(self, port: int) -> bool:
        """Whether a program in the sandbox listens on the port."""
        return bool(self._call("is_served", port=port)["is_served"])

    async def dial(self, port: int) -> socket.socket:
        """Connect to that program. Raises OSError."""
        while True:
            try:
                _, reply, (stream,) = self._pipe.ask("dial", 1, port=port)
                # The pipe's thread settles the reply, and must not find it cancelled.
                state = (await asyncio.shield(asyncio.wrap_future(reply)))["state"]
            except SandboxError as error:
                raise ConnectionError(str(error)) from None
            if state == "open":
                return stream
            stream.close()
            if state == "shut":
                raise ConnectionRefusedError(f"nothing listens on port {port}")
            await asyncio.sleep(0.05)

    def listen(self, address: str, port: int) -> None:
        self._pipe.tell("listen", address=address, port=port)

    def unlisten(self, address: str, port: int) -> None:
        self._pipe.tell("unlisten", address=address, port=port)

    def stop(self) -> None:
        self._call("stop")

    def audit(self, *, thorough: bool = False) -> Audit:
        return Audit(self._enforced, **self._call("audit", thorough=thorough)["audit"])

    def collect(self, root: str, destination: Path) -> dict[str, str]:
        root = str(_located(root))
        roots = (*environment.COLLECTED, root)
        details = {"root": root, "roots": roots, "limits": (MOST_FILES, MOST_BYTES)}
        links = self.links[root] = {}
        with self._transfer("download", f"collect {root}", **details) as source:
            return tree.receive(source, str(destination), links=False, on_link=links.__setitem__)

    def close(self) -> None:
        self._pipe.close()
        self.network.close()
        self._process.destroy()

    def _call(self, op: str, **details: Any) -> Message:
        return _awaited(self._pipe.ask(op, **details)[1])

    @contextmanager
    def _transfer(self, op: str, purpose: str, **details: Any) -> Iterator[BufferedIOBase]:
        _, reply, (data, complaints) = self._pipe.ask(op, 2, **details)
        data.settimeout(_PATIENCE)
        failure = None
        with data, complaints:
            try:
                with data.makefile("rwb") as channel:
                    yield channel
            except (OSError, EOFError, ValueError) as error:
                failure = error
                data.close()
            exit_code = _awaited(reply)["exit_code"]
            if failure and not isinstance(failure, ConnectionError | EOFError):
                raise SandboxError(f"cannot {purpose}: {failure}")
            if exit_code or failure:
                said = ""
                with suppress(OSError):
                    said = complaints.recv(4096).decode(errors="replace").strip()
                raise SandboxError(f"cannot {purpose}: {said or failure or f'status {exit_code}'}")

    def _on_event(self, event: Message) -> None:
        if event["op"] == "dns":
            self.network.resolve(
                bytes.fromhex(event["packet"]),
                lambda answer: self._pipe.tell("dns", client=event["client"], packet=answer.hex()),
            )
        elif event["op"] == "knock":
            self.network.knocked(event["address"], event["port"])
        elif event["op"] == "connect":
            stream, address, port = event["stream"], event["address"], event["port"]
            client = self._pipe.accept(stream)
            if address == "127.0.0.1":
                self._services[port](client)
            else:
                self.network.connect(address, port, client, lambda: self._pipe.reset(stream))


def _awaited(reply: Future[Message]) -> Message:
    try:
        return reply.result(_PATIENCE)
    except TimeoutError:
        raise SandboxError(f"the sandbox did not answer for {_PATIENCE:.0f} s") from None


def _located(path: str) -> PurePosixPath:
    return PurePosixPath("/workspace", path)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content
