"""A sandbox that is a task's image as it was built: its users, folders and variables."""

from __future__ import annotations

import posixpath
import stat
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Completed, Log, SandboxSpec, Stopped
from pytest_agentbench.sandbox import environment
from pytest_agentbench.sandbox.accounts import ROOT, Account, find_account
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.sandbox.supervisor_pipe import Message, Process


class ImageSandbox(SupervisedSandbox):
    """The usual methods act as the agent, during its turn. The others act for the task.

    ``image`` is the image's configuration, as Docker gives it. ``lookups`` has the DNS queries of
    the last watched command.
    """

    def __init__(
        self,
        process: Process,
        spec: SandboxSpec,
        facts: Mapping[str, Any],
        enforced: Mapping[str, str | None],
        image: Mapping[str, Any],
    ) -> None:
        assert spec.container
        self.container = spec.container
        self.image = image
        self.workdir = posixpath.join("/", self.container.workdir or image.get("WorkingDir") or "")
        self.lookups: set[bytes] = set()
        self._spec = spec
        self._agent: Account | None = None
        of_image = dict(one.partition("=")[::2] for one in image.get("Env") or ())
        self._tasks_env = {**environment.OF_ANY_IMAGE, **of_image, **self.container.env}
        super().__init__(process, spec, facts, uid=0, enforced=enforced, files={})

    def begin_turn(self, user: str | None) -> None:
        """Let the agent act, as this user or else the container's."""
        account = self._agent = self._account(user)
        self.home = self._tasks_env.get("HOME", account.home)
        if account.ids[0] and self.execute(["test", "-w", self.home], user=user).exit_code:
            self.home = environment.HOME  # An agent must be able to keep its settings.
            self.execute(f"install -d -m 777 {self.home}", user="0")
        self._env = environment.for_agent(self._spec, {**self._tasks_env, "HOME": self.home})

    def end_turn(self) -> None:
        """Kill the agent's commands, but not the servers that it leaves, and refuse it any more."""
        self._agent = None
        self._call("end_turn")

    def execute(
        self,
        command: str | Sequence[str],
        *,
        user: str | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        log: Log | None = None,
        watched: bool = False,
    ) -> Completed:
        """Run a command with nothing of the agent's or of ours on its PATH."""
        account = self._account(user)
        variables = {"HOME": account.home, **self._tasks_env, **(env or {})}
        if watched:
            self.lookups = set()
        how = {"account": account.ids, "watched": watched}
        return self._run(command, b"", variables, None, timeout, log, **how)

    def put(self, source: Path, target: str, skip: Callable[[str], bool] = lambda _: False) -> None:
        """Copy a file, or a folder's content, in as root."""
        if source.is_dir():
            self._upload(source, target, skip, account=ROOT.ids)
        else:
            self._write(target, source.read_bytes(), source.stat().st_mode, account=ROOT.ids)

    def real_path(self, path: str) -> str:
        return str(self._call("mode", path=str(self._located(path)))["path"])

    def fetch(self, path: str, destination: Path) -> dict[str, str]:
        """Copy a file or a folder out, if it is there. Returns what was left out."""
        found = self._call("mode", path=str(self._located(path)))
        if stat.S_ISDIR(found["mode"]):
            return self.collect(found["path"], destination)
        if stat.S_ISREG(found["mode"]):
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.write_bytes(self.read(found["path"]))
            destination.chmod(found["mode"] & 0o755 | 0o600)
        return {}

    def close(self) -> None:
        """The next trial need not wait for the container's removal. The process's exit does."""
        self._pipe.close()
        self.network.close()
        threading.Thread(
            target=self._process.destroy, name="agentbench-remove", daemon=False
        ).start()

    def _account(self, user: str | None) -> Account:
        named = user or self.container.user or self.image.get("User") or "0"
        if named in ("0", "root"):
            return ROOT
        return find_account(named, self._text("/etc/passwd"), self._text("/etc/group"))

    def _text(self, path: str) -> str:
        with suppress(SandboxError):
            return self.read(path).decode(errors="replace")
        return ""

    def _furnishing(self, spec: SandboxSpec, files: Mapping[str, tuple[str, int]]) -> Message:
        written, appended = environment.additions_to_an_image(spec)
        return {"files": written, "appended": appended, "folders": [], "made": [self.workdir]}

    def _variables(self, spec: SandboxSpec, of_system: Mapping[str, str]) -> dict[str, str]:
        return {}

    def _as_agent(self) -> Message:
        if not self._agent:
            raise Stopped("the agent's turn is over, and it runs no more commands")
        return {"account": self._agent.ids, "is_agents": True}

    def _on_event(self, event: Message) -> None:
        if event["op"] == "dns" and event["watched"]:
            self.lookups.add(bytes.fromhex(f"0000{event['packet'][4:]}"))  # Less its random id.
        super()._on_event(event)
