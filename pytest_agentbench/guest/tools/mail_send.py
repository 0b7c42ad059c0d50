"""The mail_send tool, which delivers to folders."""

from __future__ import annotations

import argparse
import hashlib
import itertools
import re
from email import policy, utils
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path

from .fields import Omission

_DOMAIN = "example.com"
_ADDRESS = re.compile(r"([\w!#$%&'*+=?^`{|}~-]+(?:\.[\w!#$%&'*+=?^`{|}~-]+)*)@([\w.-]+)")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mail_send",
        description="Put a message, as an .eml file, in the folder of each recipient and of the "
        "sender. A folder is named after the person, or the part of the address before the @.",
        epilog="Example: mail_send --to Bob,carol@example.com --subject Hello --body 'See you.'",
    )
    add = parser.add_argument
    add("--to", required=True, action="append", metavar="A[,B]", help="names or addresses")
    add("--subject", required=True)
    add("--body", required=True, help="the text itself")
    add("--sender", "--from", default="agent", help="default: %(default)s")
    add("--mail-root", type=Path, default="/outputs/emails", help="default: %(default)s")
    return parser


def main(arguments: list[str], omission: Omission | None = None) -> int:
    given = _parser().parse_args(arguments)
    names = [name for one in given.to for name in re.findall(r'(?:"[^"]*"|[^,;，；、])+', one)]
    recipients = [_person(name) for name in names if name.strip()]
    if not recipients:
        raise ValueError("--to names nobody. Give a name or an address.")
    people = [*recipients, _person(given.sender)]
    data = _compose([address for _, address in people], given.subject, given.body)
    if omission:
        data = omission.from_mail(data)
    stem = re.sub(r"[^\w.-]+", "_", given.subject, flags=re.ASCII).strip("._")[:200] or "message"
    folders = [given.mail_root / name for name in dict.fromkeys(name for name, _ in people)]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    print("sent mail:", *(_deliver(folder, stem, data) for folder in folders), sep="\n")
    return 0


def _person(text: str) -> tuple[str, Address]:
    """The name of the person's folder, and their address."""
    text = text.strip()
    named = re.fullmatch(r"(.*)<(.*)>", text)
    shown, spec = (named[1].strip().strip('"'), named[2].strip()) if named else ("", text)
    address = _ADDRESS.fullmatch(spec)
    if not address and re.fullmatch(r"[^@/\\<>.][^@/\\<>]*", spec):
        if spec.isascii() and _ADDRESS.fullmatch(f"{spec}@{_DOMAIN}"):
            local = spec
        else:
            digest = hashlib.sha256(spec.encode(errors="replace")).hexdigest()
            shown, local = shown or spec, f"user-{digest[:8]}"
        folder, domain = spec, _DOMAIN
    elif address:
        folder, local, domain = address[1], address[1], address[2]
    else:
        folder = ""
    if not folder or re.search(r"[\x00-\x1f\x7f]", text) or len(folder) > 64:
        raise ValueError(
            f"{text!r} is not a name or an address. Write it as Bob or bob@{_DOMAIN}, in at most "
            "64 characters, with no slash and no dot at the start."
        )
    return folder, Address(shown, local, domain)


def _compose(addresses: list[Address], subject: str, body: str) -> bytes:
    # An address outside ASCII can only be written as raw UTF-8 (RFC 6532).
    raw = not all(address.addr_spec.isascii() for address in addresses)
    message = EmailMessage(policy.default.clone(utf8=raw))
    message["From"] = addresses[-1]
    message["To"] = addresses[:-1]
    message["Subject"] = " ".join(subject.splitlines())
    message["Date"] = utils.formatdate(usegmt=True)
    message["Message-ID"] = utils.make_msgid(domain=_DOMAIN)
    message.set_content(body)
    return message.as_bytes()


def _deliver(folder: Path, stem: str, data: bytes) -> Path:
    numbers = itertools.count(2)
    path = folder / f"{stem}.eml"
    while True:
        try:
            with path.open("xb") as file:
                file.write(data)
            return path
        except FileExistsError:
            path = folder / f"{stem}_{next(numbers)}.eml"
