"""DNS packets."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

import dns.exception
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset


async def answer(
    packet: bytes, lookup: Callable[[str, bool], Awaitable[str | None]]
) -> bytes | None:
    """``lookup(name, wants_address)`` gives an address or None, or raises OSError for SERVFAIL."""
    try:
        query = dns.message.from_wire(packet)
        (question,) = query.question
        response = dns.message.make_response(query, recursion_available=True)
    except (dns.exception.DNSException, ValueError):
        return None
    wants_address = question.rdtype == dns.rdatatype.A
    try:
        address = await lookup(question.name.to_text(omit_final_dot=True).lower(), wants_address)
    except OSError:
        response.set_rcode(dns.rcode.SERVFAIL)
    else:
        if address is None:
            response.set_rcode(dns.rcode.NXDOMAIN)
        elif wants_address:
            response.answer.append(dns.rrset.from_text(question.name, 0, "IN", "A", address))
    return response.to_wire()


def asked_for(packet: bytes) -> str | None:
    """The name whose address a query asks for."""
    try:
        (question,) = dns.message.from_wire(packet).question
    except (dns.exception.DNSException, ValueError):
        return None
    name = question.name.to_text(omit_final_dot=True).lower()
    return name if question.rdtype == dns.rdatatype.A else None
