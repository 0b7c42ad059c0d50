"""Moving the relay's listeners off the ports that programs in the sandbox may want.

Linux lets no server bind 0.0.0.0:80 while the relay listens on port 80 of any address. So the relay
listens on a spare port, and an nftables rule of the sandbox's own network leads clients there.
"""

from __future__ import annotations

import socket
import struct

_FIRST_SPARE = 61000  # Above the ports that Linux gives to clients.
_NETFILTER, _NFTABLES = 12, 10
_BEGIN, _END, _TABLE, _CHAIN, _RULE = 16, 17, 0, 3, 6
_REQUEST, _ACKNOWLEDGE, _CREATE = 1, 4, 0x400
_NAME = b"agentbench\0"
_OUTPUT_HOOK, _NAT_PRIORITY = 3, -100
_IP_HEADER, _TCP_HEADER = 1, 2
_EQUAL, _UNEQUAL = 0, 1


class PortMapping:
    """For every address that shares the first two bytes of the sandbox's ``own``, but that one."""

    def __init__(self, own: str) -> None:
        self._own = socket.inet_aton(own)
        self._places: dict[int, int] = {}
        self._netlink: socket.socket | None = None

    def place_of(self, port: int) -> int:
        """Where to listen. It is the port itself on a kernel that has no NAT for us."""
        if port not in self._places:
            spare = _FIRST_SPARE + len(self._places)
            try:
                self._add_rule(port, spare)
            except (OSError, struct.error):
                spare = port
            self._places[port] = spare
        return self._places[port]

    def _add_rule(self, port: int, spare: int) -> None:
        hook = _fields({1: _OUTPUT_HOOK, 2: _NAT_PRIORITY})
        steps = [
            *_compare(_IP_HEADER, 16, _EQUAL, self._own[:2]),
            *_compare(_IP_HEADER, 16, _UNEQUAL, self._own),
            *_compare(_IP_HEADER, 9, _EQUAL, bytes([socket.IPPROTO_TCP])),
            *_compare(_TCP_HEADER, 2, _EQUAL, struct.pack("!H", port)),
            _step(b"immediate", {1: 1, 2: _fields({1: struct.pack("!H", spare)})}),
            _step(b"nat", {1: 1, 2: socket.AF_INET, 5: 1}),
        ]
        batch = [
            _message(_BEGIN, _REQUEST, b""),
            _change(_TABLE, 0, {1: _NAME}),
            _change(_CHAIN, 0, {1: _NAME, 3: _NAME, 4: hook, 7: b"nat\0"}),
            _change(_RULE, _ACKNOWLEDGE, {1: _NAME, 2: _NAME, 4: b"".join(steps)}),
            _message(_END, _REQUEST, b""),
        ]
        # It stays open, since closing one waits for the kernel to tidy up.
        self._netlink = self._netlink or socket.socket(
            socket.AF_NETLINK, socket.SOCK_RAW, _NETFILTER
        )
        self._netlink.send(b"".join(batch))
        if error := struct.unpack_from("i", self._netlink.recv(4096, socket.MSG_DONTWAIT), 16)[0]:
            self._netlink.close()
            raise OSError(-error, "nftables refused the rule")


def _compare(header: int, offset: int, operator: int, value: bytes) -> list[bytes]:
    return [
        _step(b"payload", {1: 1, 2: header, 3: offset, 4: len(value)}),
        _step(b"cmp", {1: 1, 2: operator, 3: _fields({1: value})}),
    ]


def _step(name: bytes, fields: dict[int, int | bytes]) -> bytes:
    return _fields({1: _fields({1: name + b"\0", 2: _fields(fields)})})


def _fields(fields: dict[int, int | bytes]) -> bytes:
    """The keys are the numbers of the attributes in linux/netfilter/nf_tables.h."""
    packed = b""
    for number, value in fields.items():
        data = struct.pack("!i", value) if isinstance(value, int) else value
        packed += struct.pack("HH", len(data) + 4, number) + data + bytes(-len(data) % 4)
    return packed


def _change(kind: int, flags: int, fields: dict[int, int | bytes]) -> bytes:
    return _message(_NFTABLES << 8 | kind, _REQUEST | _CREATE | flags, _fields(fields))


def _message(kind: int, flags: int, body: bytes) -> bytes:
    family = struct.pack("!BBH", socket.AF_INET, 0, _NFTABLES)
    return struct.pack("IHHII", 20 + len(body), kind, flags, 0, 0) + family + body
