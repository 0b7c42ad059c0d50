"""Process 1 of every sandbox: it runs commands, moves files and relays the network.

Nothing inside can signal it, and it exits when its pipe to the host closes, which takes every
process in the sandbox with it. It imports all it needs at the start and uses no threads, so it
goes on working in a sandbox that an agent has wrecked or filled.
"""

from __future__ import annotations

import fcntl
import os
import signal
import socket
import struct
import termios
import warnings  # noqa: F401  os.execvpe imports it late.
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase, FileIO

from . import processes, system, tree
from .mux import Mux
from .relay import GuestRelay
from .watch import LimitMonitor

TYPE_CHECKING = False  # Importing typing would slow the start of every sandbox.
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]


class Supervisor:
    def __init__(self) -> None:
        self._mux = Mux(0, 1, self._handle)
        self._relay: GuestRelay
        self._user: system.User
        self._watch: LimitMonitor | None = None
        self._children: dict[int, Message] = {}
        self._stopped = False
        self._stop_requests: list[Message] = []

    def serve(self) -> None:
        wake, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Process 1 gets no signal without a handler.
        self._mux.watch(wake, lambda: self._reap(wake))
        while self._mux.open:
            pause = self._watch.step() if self._watch and not self._stopped else None
            if self._watch and self._watch.stopped_by and not self._stopped:
                self._on_stop({})
            self._mux.step(0.002 if self._stop_requests else pause)
            if self._stop_requests and not _kill_all():
                for request in self._stop_requests:
                    self._reply(request)
                self._stop_requests.clear()

    def _handle(self, message: Message) -> None:
        try:
            getattr(self, f"_on_{message['op']}")(message)
        except Exception as error:
            for number in message.get("streams", ()):
                self._mux.reset(number)
            self._reply(message, error=f"{type(error).__name__}: {error}")

    def _reply(self, request: Message, **result: object) -> None:
        self._mux.send({"op": "reply", "id": request.get("id"), **result})

    def _on_setup(self, message: Message) -> None:
        os.umask(0o022)
        system.raise_open_files()
        system.open_low_ports()
        system.claim_addresses(*message["addresses"])
        self._relay = GuestRelay(self._mux, message["addresses"][0])
        self._user = system.User(message["uid"], message["nested"])
        self._user.shield_supervisor()
        if is_a_pod := message.get("is_a_pod", False):
            system.leave_only_loopback()
            system.require_shield()
        system.write_files(message["files"])
        system.append_to_files(message["appended"])
        self._user.register()
        for folder in message.get("made", ()):
            os.makedirs(folder, exist_ok=True)
        for folder in message["folders"]:
            os.makedirs(folder, exist_ok=True)
            self._user.own(folder)
        self._watch = LimitMonitor(message["limits"], is_a_pod)
        folders = [*message["path"], *os.get_exec_path()]
        stand_ins = system.hide_commands(folders, message["hidden"])
        os.environ.pop("LC_CTYPE", None)  # Python set it, not the image.
        self._reply(message, env=dict(os.environ), stand_ins=stand_ins)

    def _on_write(self, message: Message) -> None:
        system.write_files(message["files"])
        self._reply(message)

    def _on_listen(self, message: Message) -> None:
        self._relay.listen(message["address"], message["port"])

    def _on_unlisten(self, message: Message) -> None:
        self._relay.unlisten(message["address"], message["port"])

    def _on_dial(self, message: Message) -> None:
        self._reply(message, state=self._relay.dial(message["port"], message["streams"][0]))

    def _on_servers(self, message: Message) -> None:
        self._reply(message, servers=self._relay.servers())

    def _on_dns(self, message: Message) -> None:
        self._relay.answer(message["client"], message["packet"])

    def _on_run(self, message: Message) -> None:
        if self._stopped:
            for number in message["streams"]:
                self._mux.reset(number)
            self._reply(message, stopped=True)
            return
        assert self._watch
        self._watch.begin()
        if message.get("terminal"):
            feed, stdin = os.openpty()
            out, stdout = os.dup(feed), os.dup(stdin)
            message["master"] = out
            _resize(out, message["terminal"])
        else:
            (stdin, feed), (out, stdout) = os.pipe(), os.pipe()
        err, stderr = os.pipe()
        ours = FileIO(feed, "w"), FileIO(out), FileIO(err)
        for number, end in zip(message["streams"], ours, strict=True):
            self._mux.attach(number, end)
        theirs = [stdin, stdout, stderr]
        try:
            pid = self._spawn(message, (stdin, stdout, stderr), lambda: self._execute(message))
            self._relay.watched = pid if message.get("watched") else self._relay.watched
            # The host feeds and times a command until its output ends, so that must not come early.
            message["held"] = theirs.pop()
        finally:
            for fd in theirs:
                os.close(fd)

    def _execute(self, message: Message) -> None:
        user = self._user_of(message)
        if message.get("terminal"):
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            os.dup2(1, 2)
        for fd in (0, 1, 2):
            user.own(fd)  # Or the command could not open /dev/stdout.
        assert self._watch
        self._watch.volunteer()
        user.become()
        self._watch.confine()
        # Python ignores the first two, and nohup or a shell on the host may have the others.
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_DFL)
        os.chdir(message["cwd"])
        os.execvpe(message["argv"][0], message["argv"], message["env"])

    def _user_of(self, message: Message) -> system.User:
        account = message.get("account")
        return system.User(account[0], False, *account[1:]) if account else self._user

    def _on_end_turn(self, message: Message) -> None:
        for pid, request in self._children.items():
            if request.get("is_agents"):
                processes.kill_all_but_servers(pid)
        self._reply(message)

    def _on_mode(self, message: Message) -> None:
        path = os.path.realpath(message["path"])
        self._reply(message, path=path, mode=os.stat(path).st_mode if os.path.exists(path) else 0)

    def _on_interrupt(self, message: Message) -> None:
        for pid, request in self._children.items():
            if request["id"] == message["command"]:
                for target in (-pid, pid):
                    with suppress(ProcessLookupError):
                        os.kill(target, signal.SIGKILL)

    def _on_resize(self, message: Message) -> None:
        for request in self._children.values():
            if request["id"] == message["command"]:
                _resize(request["master"], message["size"])

    def _on_stop(self, message: Message) -> None:
        if self._watch and not self._stopped:
            self._watch.glance()
        self._stopped = True
        self._stop_requests.append(message)

    def _on_audit(self, message: Message) -> None:
        assert self._watch
        self._reply(message, audit=self._watch.audit(message["thorough"]))

    def _on_upload(self, message: Message) -> None:
        def receive(channel: BufferedIOBase) -> None:
            user = self._user_of(message)
            if message["claim"] and not os.path.lexists(message["root"]):
                os.makedirs(message["root"])
                user.own(message["root"])
            user.become()
            tree.receive(channel, message["root"], links=True)

        self._transfer(message, receive)

    def _on_download(self, message: Message) -> None:
        def send(channel: BufferedIOBase) -> None:
            collector = tree.Collector(channel, message["roots"], *message["limits"])
            collector.send(message["root"])
            tree.write_entry(channel, "end", "")

        self._transfer(message, send)

    def _on_read(self, message: Message) -> None:
        def send(channel: BufferedIOBase) -> None:
            if not os.path.isfile(message["path"]):
                raise FileNotFoundError(f"{message['path']} is not a file")
            with open(message["path"], "rb") as file:
                channel.write(file.read(message["most"]))

        self._transfer(message, send)

    def _transfer(self, message: Message, work: Callable[[BufferedIOBase], None]) -> None:
        def run() -> None:
            with socket.socket(fileno=0).makefile("rwb") as channel:
                work(channel)

        (ours, theirs), (complaints, stderr) = socket.socketpair(), os.pipe()
        self._mux.attach(message["streams"][0], ours)
        self._mux.attach(message["streams"][1], FileIO(complaints))
        with theirs, FileIO(stderr, "w"):
            self._spawn(message, (theirs.fileno(), stderr, stderr), run)

    def _spawn(self, request: Message, stdio: tuple[int, ...], work: Callable[[], None]) -> int:
        if pid := os.fork():
            self._children[pid] = request
            return pid
        status = 127
        try:
            signal.set_wakeup_fd(-1)
            os.setsid()
            for number, fd in enumerate(stdio):
                os.dup2(fd, number)
            for name in os.listdir("/proc/self/fd"):
                if int(name) > 2:
                    with suppress(OSError):
                        os.close(int(name))
            work()
            status = 0
        except BaseException as error:
            culprit = f"{request['argv'][0]}: " if "argv" in request else ""
            os.write(2, f"{culprit}{error}\n".encode(errors="replace"))
        finally:
            os._exit(status)

    def _reap(self, wake: int) -> None:
        os.read(wake, 1 << 16)
        with suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self._relay.watched:
                    self._relay.watched = None
                if request := self._children.pop(child[0], None):
                    # A background process may hold the pipes open for as long as it likes.
                    for number in request["streams"][1:]:
                        self._mux.end_after(number, _bytes_waiting)
                    if "held" in request:
                        os.close(request["held"])
                    code = os.waitstatus_to_exitcode(child[1])
                    self._reply(request, exit_code=code if code >= 0 else 128 - code)


def _kill_all() -> bool:
    """Kill every other process, and say whether there was any."""
    try:
        os.kill(-1, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


def _resize(terminal: int, size: list[int]) -> None:
    with suppress(OSError):
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))


def _bytes_waiting(fd: int) -> int:
    count: int = struct.unpack("i", fcntl.ioctl(fd, termios.FIONREAD, bytes(4)))[0]
    return count


def main() -> None:
    if os.getpid() != 1:
        raise SystemExit("the supervisor must be process 1 of a sandbox")
    Supervisor().serve()
    os._exit(0)
