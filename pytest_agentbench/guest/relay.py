"""Carries the sandbox's DNS and TCP to the host, which alone decides what gets through."""

from __future__ import annotations

import itertools
import socket
from contextlib import suppress

from .mux import Mux

NAMESERVER = "127.0.0.53"


class Relay:
    def __init__(self, mux: Mux) -> None:
        self._mux = mux
        self._listeners: dict[tuple[str, int], socket.socket] = {}
        self._numbers = itertools.count(1, 2)  # The host's streams are even.
        self._dns = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._dns.bind((NAMESERVER, 53))
        self._dns.setblocking(False)
        mux.watch(self._dns.fileno(), self._ask)

    def answer(self, client: tuple[str, int], packet: str) -> None:
        with suppress(OSError):
            self._dns.sendto(bytes.fromhex(packet), tuple(client))

    def listen(self, address: str, port: int) -> None:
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
