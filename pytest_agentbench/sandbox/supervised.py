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
from pytest_agentbench.sandbox import environment, terminal
from pytest_agentbench.sandbox.command import exchange
from pytest_agentbench.sandbox.supervisor_pipe import Message, Process, SupervisorPipe

MOST_FILES = 100_000
MOST_BYTES = 2 << 30
_PATIENCE = 120.0


class SupervisedSandbox:
    """``links`` has, for each folder that was collected, the target of each link in it."""

    workdir = "/workspace"
    home = environment.HOME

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
                **self._furnishing(spec, files),
                limits={**asdict(spec.limits), "enforced": self._enforced, "cores": cores},
                path=spec.path,
                hidden=spec.hidden_commands,
            )
            if stand_ins := system["stand_ins"]:
                spec = replace(spec, path=tuple(stand_ins.get(one, one) for one in spec.path))
                self.install_files(environment.system_files(spec))
            self._env = self._variables(spec, system["env"])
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
        cwd: str | None = None,
        timeout: float | None = None,
        log: Log | None = None,
    ) -> Completed:
        variables = {**self._env, **(env or {})}
        return self._run(command, stdin, variables, cwd, timeout, log, **self._as_agent())

    def _run(
        self,
        command: str | Sequence[str],
        stdin: str | bytes,
        env: Mapping[str, str],
        cwd: str | None,
        timeout: float | None,
        log: Log | None,
        **how: object,
    ) -> Completed:
        argv = ["bash", "-c", command] if isinstance(command, str) else list(command)
        place = str(self._located(cwd or ""))
        details = {"argv": argv, "env": {"PWD": place, **env}, "cwd": place, **how}
        number, reply, streams = self._pipe.ask("run", 3, **details)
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

    def interact(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        """Run a command of the agent's in a terminal, which is joined to ours."""
        variables = {"PWD": self.workdir, **self._env, **env}
        details = {"argv": argv, "env": variables, "cwd": self.workdir, **self._as_agent()}
        number, _, streams = self._pipe.ask("run", 3, terminal=terminal.size(), **details)
        terminal.attach(streams, lambda size: self._pipe.tell("resize", command=number, size=size))

    def write(self, path: str, content: str | bytes) -> None:
        self._write(path, content, 0o644, **self._as_agent())

    def _write(self, path: str, content: str | bytes, mode: int, **how: object) -> None:
        file, data = self._located(path), _as_bytes(content)
        details = {"root": str(file.parent), "claim": False, **how}
        with self._transfer("upload", f"write {file}", **details) as out:
            tree.write_entry(out, "file", file.name, size=len(data), mode=mode, mtime=time())
            out.write(data)
            tree.write_entry(out, "end", "")

    def read(self, path: str) -> bytes:
        file = str(self._located(path))
        with self._transfer("read", f"read {file}", path=file, most=MOST_BYTES) as source:
            return source.read()

    def upload(
        self, folder: Path, target: str, skip: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._upload(folder, target, skip, **self._as_agent())

    def _upload(
        self, folder: Path, target: str, skip: Callable[[str], bool], **how: object
    ) -> None:
        target = str(self._located(target))
        details = {"root": target, "claim": target.count("/") == 1, **how}
        with self._transfer("upload", f"copy {folder} in", **details) as out:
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
        return any(at == port for _, at in self._call("servers")["servers"])

    async def open_ports(self) -> tuple[int, ...]:
        """Those that programs in the sandbox serve to other machines."""
        try:
            reply = await asyncio.shield(asyncio.wrap_future(self._pipe.ask("servers")[1]))
        except SandboxError:
            return ()
        return tuple({at for address, at in reply["servers"] if address in ("0.0.0.0", "::")})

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

    def collect(
        self, root: str, destination: Path, limits: tuple[int, int] | None = None
    ) -> dict[str, str]:
        """``limits`` are the most files and bytes."""
        root = str(self._located(root))
        roots = (*environment.COLLECTED, root)
        details = {"root": root, "roots": roots, "limits": limits or (MOST_FILES, MOST_BYTES)}
        links = self.links[root] = {}
        with self._transfer("download", f"collect {root}", **details) as source:
            return tree.receive(source, str(destination), links=False, on_link=links.__setitem__)

    def close(self) -> None:
        self._pipe.close()
        self.network.close()
        self._process.destroy()

    def _furnishing(self, spec: SandboxSpec, files: Mapping[str, tuple[str, int]]) -> Message:
        """The files to write and to append to, and the folders to give to the agent."""
        written = {**environment.system_files(spec), **files}
        return {"files": written, "appended": {}, "folders": environment.folders(spec)}

    def _variables(self, spec: SandboxSpec, of_system: Mapping[str, str]) -> dict[str, str]:
        return environment.variables(spec, of_system)

    def _as_agent(self) -> Message:
        """What marks a request as the agent's."""
        return {}

    def _located(self, path: str) -> PurePosixPath:
        return PurePosixPath(self.workdir, path)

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


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content
