"""What an agent, a sandbox and a back end must offer, and the plain data between them."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pytest_agentbench.core.containers import Container
from pytest_agentbench.core.limits import Limits

if TYPE_CHECKING:
    from pytest_agentbench.tasks.model import Task

Log = Callable[[bytes], object]
Progress = Callable[[str], object]


def stdout_of(log: Log) -> Log:
    """A job's log keeps standard output apart, since that can be the agent's answer."""
    return getattr(log, "stdout", log)


@dataclass(frozen=True)
class Bundle:
    """A folder that is built once, cached, and mounted read-only at ``target``.

    It is filled with the ``conda`` packages or a copy of ``files``, and then ``install`` runs in
    it, in an online sandbox that also has the bundles it ``needs``. ``path`` and ``env`` apply
    wherever it is mounted. ``skip`` says which of the files to leave out. ``downloads`` is where
    the install finds a folder that is kept for the next install of that name. A ``portable``
    one is installed once for all the images that tasks bring. ``last_path`` goes at PATH's end.
    """

    name: str
    target: str
    files: Path | None = None
    conda: tuple[str, ...] = ()
    install: str | None = None
    needs: tuple[Bundle, ...] = ()
    path: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    skip: Callable[[str], bool] | None = None
    downloads: str | None = None
    portable: bool = False
    last_path: tuple[str, ...] = ()


@dataclass(frozen=True)
class ModelTraits:
    """What is stated about a model, by its alias or its [models.NAME] table. None is unknown."""

    context_window: int | None = None
    max_output_tokens: int | None = None
    images: bool | None = None
    reasoning_effort: str | None = None


@dataclass(frozen=True)
class Endpoint:
    """The model gateway, as the sandbox reaches it. ``token`` is worth nothing elsewhere.

    It serves every protocol. ``protocol`` is the model's own, which needs no translation:
    openai-chat, openai-responses or anthropic. ``host_url`` is the gateway for code on the host.
    ``web_search`` is whether the provider's hosted search may be asked for in that protocol. It is
    None in the replay of a recording that does not say.
    """

    url: str
    token: str
    model: str
    protocol: str = "openai-chat"
    host_url: str = ""
    traits: ModelTraits = ModelTraits()
    web_search: bool | None = None


@dataclass(frozen=True)
class McpServer:
    """A ``command`` that the agent starts and talks to over stdio, or a ``url``."""

    command: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    is_sse: bool = False

    @property
    def transport(self) -> str:
        return "stdio" if not self.url else "sse" if self.is_sse else "streamable-http"

    def to_json(self) -> dict[str, object]:
        """As an entry of "mcpServers", the form that most clients read."""
        if self.url:
            return {
                "type": "sse" if self.is_sse else "http",
                "url": self.url,
                "headers": self.headers,
            }
        return {"command": self.command[0], "args": self.command[1:], "env": self.env}


@dataclass(frozen=True)
class Job:
    """One turn. ``prompt`` is ``preamble`` and the instruction, or else a later message.

    ``over`` is set when the turn or the trial ends. ``earlier`` has each earlier prompt and answer
    of this conversation. ``workdir`` and ``home`` are in the sandbox.
    """

    prompt: str
    task: Task
    endpoint: Endpoint | None
    log: Log
    preamble: str = ""
    over: threading.Event = field(default_factory=threading.Event)
    mcp: Mapping[str, McpServer] = field(default_factory=dict)
    turn: int = 1
    earlier: Sequence[tuple[str, str]] = ()
    workdir: str = "/workspace"
    home: str = "/home/agent"


class Agent(Protocol):
    """What ``--agent`` names.

    It may also have ``image`` (a Docker image to run in), ``secrets`` (values to redact from what
    is stored), ``takes_model = False`` (it has no use for ``--model``), ``own_preamble`` (text in
    place of ours) and ``other_models`` (labels of models, by the name that it asks for). With
    ``resume(sandbox, job)``, which is as ``run`` for each later turn, it can hold a conversation.
    ``mcp_transports`` lists those that it can use, if that is not all.
    """

    name: str
    needs_model: bool

    @property
    def version(self) -> str: ...

    def bundles(self, task: Task) -> Sequence[Bundle]:
        """What must be mounted in the sandbox before this task starts."""

    def run(self, sandbox: Sandbox, job: Job) -> int:
        """Work until done, and return an exit status. The limits are the caller's to enforce."""


@dataclass(frozen=True)
class Completed:
    """A command that ended. ``stdout`` and ``stderr`` hold the last 1 MB of each."""

    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool = False


class Stopped(Exception):
    """The sandbox was stopped, so it runs no more commands."""


class Relay(Protocol):
    """The listeners inside a sandbox, as the host controls them."""

    def listen(self, address: str, port: int) -> None: ...

    def unlisten(self, address: str, port: int) -> None: ...


class Network(Protocol):
    """The host's side of a sandbox's network. No call may block."""

    addresses: tuple[str, str]

    def attach(self, relay: Relay) -> None: ...

    def certificates(self) -> str:
        """The authorities that the sandbox trusts, as PEM."""

    def resolve(self, query: bytes, reply: Callable[[bytes], None]) -> None: ...

    def connect(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None: ...

    def knocked(self, address: str, port: int) -> None:
        """A client tried a port that was closed with ``unlisten``."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Mount:
    """``source`` is what the back end's store calls the folder."""

    source: str
    target: str
    writable: bool = False


@dataclass(frozen=True)
class SandboxSpec:
    """With a ``container``, the image is used as it was built, with no user or folders of ours."""

    network: Network
    limits: Limits = field(default_factory=Limits)
    image: str | None = None
    sudo: bool = False
    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    hidden_commands: tuple[str, ...] = ()
    last_path: tuple[str, ...] = ()
    container: Container | None = None


@dataclass(frozen=True)
class Audit:
    """Limits go by their names in Limits. ``host_trouble`` is a shortage that no limit caused."""

    enforced: Mapping[str, str | None]
    hit: Sequence[str] = ()
    stopped_by: str | None = None
    host_trouble: str | None = None


class Sandbox(Protocol):
    """A running sandbox, with /workspace, /outputs and /logs for its unprivileged user."""

    network: Network
    facts: Mapping[str, Any]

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
        """Run a bash script or an argument list. What it leaves in the background goes on."""

    def write(self, path: str, content: str | bytes) -> None:
        """Write a file as the agent's user."""

    def read(self, path: str) -> bytes: ...

    def upload(self, folder: Path, target: str, skip: Callable[[str], bool] = ...) -> None:
        """Copy a folder's content in, as the agent's user."""

    def install_files(self, files: Mapping[str, tuple[str, int]]) -> None:
        """Write system files, each given by its text and mode."""

    def serve(self, port: int, accept: Callable[[socket.socket], None]) -> None:
        """Hand each connection to 127.0.0.1:port to ``accept``, on the host and past all faults."""

    def stop(self) -> None:
        """Kill every process and refuse further commands. Files can still be read."""

    def audit(self, *, thorough: bool = False) -> Audit:
        """After ``stop``, which limits were reached. ``thorough`` measures the disk in any case."""

    def collect(self, root: str, destination: Path) -> dict[str, str]:
        """Copy a folder out, and return the relative paths that were left out, with why."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class System:
    """What a sandbox runs on. Installs are shared between sandboxes with the same ``id``."""

    id: str
    description: str
    architecture: str
    has_npm: bool = False
    is_a_tasks: bool = False


class Store(Protocol):
    """Where a back end keeps bundles."""

    id: str

    def find(self, key: str) -> str | None:
        """The mount source of a finished bundle."""

    def begin(self, key: str) -> str:
        """The mount source of a new, empty bundle."""

    def finish(self, key: str) -> str: ...


class Backend(Protocol):
    name: str
    store: Store

    def prepare(self, image: str | None, progress: Progress) -> System:
        """Fetch or build what sandboxes of this image need."""

    def open(self, spec: SandboxSpec) -> Sandbox: ...
