"""Carries the sandbox's DNS and TCP to the host, which alone decides what gets through."""

from __future__ import annotations

import ctypes
import itertools
import socket
import struct
from collections.abc import Container
from contextlib import suppress

from .mux import Mux

NAMESERVER = "127.0.0.53"

_SO_ATTACH_FILTER = 26
# Classic BPF: skip the IP header, load the TCP flags, and keep the packet if they are SYN alone.
_ONLY_SYN = ((0xB1, 0, 0, 0), (0x50, 0, 0, 13), (0x15, 0, 1, 2), (6, 0, 0, 80), (6, 0, 0, 0))


class GuestRelay:
    def __init__(self, mux: Mux) -> None:
        self._mux = mux
        self._listeners: dict[tuple[str, int], socket.socket] = {}
        self._closed: set[tuple[str, int]] = set()
        self._syn_watcher_socket: socket.socket | None = None
        self._numbers = itertools.count(1, 2)  # The host's streams are even.
        self._dns = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._dns.bind((NAMESERVER, 53))
        self._dns.setblocking(False)
        mux.watch(self._dns.fileno(), self._ask)

    def answer(self, client: tuple[str, int], packet: str) -> None:
        with suppress(OSError):
            self._dns.sendto(bytes.fromhex(packet), tuple(client))

    def listen(self, address: str, port: int) -> None:
        self._closed.discard((address, port))
        if (address, port) in self._listeners:
            return
        # The agent may hold the port with a server of its own, which then answers in our place.
        with suppress(OSError):
            listener = socket.create_server((address, port), backlog=512)
            listener.setblocking(False)
            self._listeners[address, port] = listener
            self._mux.watch(listener.fileno(), lambda: self._accept(listener, address, port))

    def unlisten(self, address: str, port: int) -> None:
        if listener := self._listeners.pop((address, port), None):
            self._mux.unwatch(listener.fileno())
            listener.close()
        self._closed.add((address, port))
        if not self._syn_watcher_socket:
            with suppress(OSError):
                self._syn_watcher_socket = syn_watcher = _syn_watcher()
                self._mux.watch(syn_watcher.fileno(), lambda: self._report_attempt(syn_watcher))

    def dial(self, port: int, stream: int) -> str:
        """Tie a stream of the host's to a server in this sandbox. Says "open", "busy" or "shut"."""
        for address in _listening(port, self._listeners):
            connection = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
            connection.settimeout(0.02)  # Everything else waits meanwhile.
            try:
                connection.connect((address, port))
            except OSError as error:
                connection.close()
                self._mux.reset(stream)
                return "busy" if isinstance(error, TimeoutError) else "shut"
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._mux.attach(stream, connection)
            return "open"
        self._mux.reset(stream)
        return "shut"

    def is_served(self, port: int) -> bool:
        """Found without connecting, which a server would take for a client."""
        return bool(_listening(port, self._listeners))

    def _report_attempt(self, syn_watcher: socket.socket) -> None:
        """The kernel refuses a closed port by itself, so the host would not hear of the attempt."""
        with suppress(OSError):
            packet = syn_watcher.recv(80)
            tcp = (packet[0] & 15) * 4
            address = socket.inet_ntoa(packet[16:20])
            port = int.from_bytes(packet[tcp + 2 : tcp + 4], "big")
            if (address, port) in self._closed:
                self._mux.send({"op": "knock", "address": address, "port": port})

    def _ask(self) -> None:
        with suppress(OSError):
            packet, client = self._dns.recvfrom(4096)
            self._mux.send({"op": "dns", "client": client, "packet": packet.hex()})

    def _accept(self, listener: socket.socket, address: str, port: int) -> None:
        with suppress(OSError):
            connection, _ = listener.accept()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            number = next(self._numbers)
            self._mux.send({"op": "connect", "stream": number, "address": address, "port": port})
            self._mux.attach(number, connection)


def _listening(port: int, ours: Container[tuple[str, int]]) -> list[str]:
    """The addresses at which a program of the sandbox's listens on this port."""
    found = []
    for name, family in (("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)):
        with suppress(OSError), open(f"/proc/net/{name}", "rb") as table:
            for row in map(bytes.split, table):
                digits, _, at = row[1].partition(b":")
                if row[3] == b"0A" and int(at, 16) == port:
                    words = [int(digits[n : n + 8], 16) for n in range(0, len(digits), 8)]
                    address = socket.inet_ntop(family, struct.pack(f"={len(words)}I", *words))
                    found.append({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address))
    return [address for address in found if (address, port) not in ours]


def _syn_watcher() -> socket.socket:
    watcher = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *op) for op in _ONLY_SYN))
    program = struct.pack("HP", len(_ONLY_SYN), ctypes.addressof(code))
    watcher.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)
    watcher.setblocking(False)
    return watcher
