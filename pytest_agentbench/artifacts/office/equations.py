"""An equation of Word or PowerPoint, written on one line as people type it."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import setting, tag

_SIGNS = {"sup": "^", "sub": "_", "lim": "_"}


def linear(element: Element) -> str:
    name = tag(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    parts = [(tag(one), linear(one)) for one in element if not tag(one).endswith("Pr")]
    named, texts = dict(parts), [text for _, text in parts]
    if name == "f":
        return f" {_whole(named.get('num', ''))}/{_whole(named.get('den', ''))} "
    if name == "rad":
        degree = f"[{named['deg']}]" if named.get("deg") else ""
        return f"√{degree}{_whole(named.get('e', ''))}"
    if name == "d":
        start, between, end = (
            usual if (given := setting(element, f"dPr/{key}Chr")) is None else given
            for key, usual in (("beg", "("), ("sep", "|"), ("end", ")"))
        )
        return start + between.join(map(str.strip, texts)) + end
    if name in _SIGNS:
        inner = "".join(texts)
        return inner and f"{_SIGNS[name]}{_whole(inner)} "
    start = (setting(element, "naryPr/chr") or "∫") if name == "nary" else ""
    text = start + (" " if name in ("m", "mr", "eqArr", "func") else "").join(texts)
    if name != "oMath":
        return text
    # The spaces above only keep figures apart.
    return re.sub(r"(?<=\S) +(?=[-+=*/^_),.])|(?<=[-+=*/(]) +", "", text).rstrip()


def _whole(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\w.,]+|\([^()]*\)", text) else f"({text})"
