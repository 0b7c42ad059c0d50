"""Carries the sandbox's DNS and TCP to the host, which alone decides what gets through."""

from __future__ import annotations

import ctypes
import itertools
import socket
import struct
from contextlib import suppress

from .mux import Mux
from .port_mapping import PortMapping
from .processes import LISTENING, sent_from, sockets

NAMESERVER = "127.0.0.53"

_SO_ATTACH_FILTER = 26
# Classic BPF: skip the IP header, load the TCP flags, and keep the packet if they are SYN alone.
_ONLY_SYN = ((0xB1, 0, 0, 0), (0x50, 0, 0, 13), (0x15, 0, 1, 2), (6, 0, 0, 80), (6, 0, 0, 0))


class GuestRelay:
    """Each lookup says whether it is that of the ``watched`` command."""

    def __init__(self, mux: Mux, own_address: str) -> None:
        self.watched: int | None = None
        self._mux = mux
        self._mapping = PortMapping(own_address)
        self._listeners: dict[tuple[str, int], socket.socket] = {}
        self._closed: dict[tuple[str, int], int] = {}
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
        place = address, port if address == "127.0.0.1" else self._mapping.place_of(port)
        self._closed.pop(place, None)
        if place in self._listeners:
            return
        # Without a mapping, a server of the agent's may hold the port, and answers in our place.
        with suppress(OSError):
            listener = socket.create_server(place, backlog=512)
            listener.setblocking(False)
            self._listeners[place] = listener
            self._mux.watch(listener.fileno(), lambda: self._accept(listener, address, port))

    def unlisten(self, address: str, port: int) -> None:
        place = address, self._mapping.place_of(port)
        if listener := self._listeners.pop(place, None):
            self._mux.unwatch(listener.fileno())
            listener.close()
        self._closed[place] = port
        if not self._syn_watcher_socket:
            with suppress(OSError):
                self._syn_watcher_socket = syn_watcher = _syn_watcher()
                self._mux.watch(syn_watcher.fileno(), lambda: self._report_attempt(syn_watcher))

    def dial(self, port: int, stream: int) -> str:
        """Tie a stream of the host's to a server in this sandbox. Says "open", "busy" or "shut"."""
        for bound in (address for address, at in self.servers() if at == port):
            address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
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

    def servers(self) -> list[tuple[str, int]]:
        """Where programs listen. Found without connecting, which they would take for a client."""
        places = (one[:2] for one in sockets("tcp") if one[2] == LISTENING)
        return [place for place in places if place not in self._listeners]

    def _report_attempt(self, syn_watcher: socket.socket) -> None:
        """The kernel refuses a closed port by itself, so the host would not hear of the attempt."""
        with suppress(OSError):
            packet = syn_watcher.recv(80)
            tcp = (packet[0] & 15) * 4
            address = socket.inet_ntoa(packet[16:20])
            place = address, int.from_bytes(packet[tcp + 2 : tcp + 4], "big")
            if port := self._closed.get(place):
                self._mux.send({"op": "knock", "address": address, "port": port})

    def _ask(self) -> None:
        with suppress(OSError):
            packet, client = self._dns.recvfrom(4096)
            watched = self.watched is not None and sent_from(self.watched, client[1])
            query = {"client": client, "packet": packet.hex(), "watched": watched}
            self._mux.send({"op": "dns", **query})

    def _accept(self, listener: socket.socket, address: str, port: int) -> None:
        with suppress(OSError):
            connection, _ = listener.accept()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            number = next(self._numbers)
            self._mux.send({"op": "connect", "stream": number, "address": address, "port": port})
            self._mux.attach(number, connection)


def _syn_watcher() -> socket.socket:
    watcher = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *op) for op in _ONLY_SYN))
    program = struct.pack("HP", len(_ONLY_SYN), ctypes.addressof(code))
    watcher.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)
    watcher.setblocking(False)
    return watcher
