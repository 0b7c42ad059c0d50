"""Decoding text that does not say how it was saved."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from pytest_agentbench.artifacts.reader import Unreadable

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Statistical detectors misjudge the few words of a short answer. So each reading is scored by
# how much of it lies in its standard's own ranges of punctuation and everyday characters.
_EVERYDAY = {
    "gb18030": ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7F9)),
    "cp950": ((0xA140, 0xC67E),),
    "cp932": ((0x8140, 0x8396), (0x889F, 0x9872)),
    "euc_jp": ((0xA1A1, 0xA5F6), (0xB0A1, 0xCFD3)),
    "cp949": ((0xA1A1, 0xA3FE), (0xB0A1, 0xC8FE)),
}
# What programs mean by these names.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "shift_jis": "cp932"}
_PLAUSIBLE = 0.5
_SAMPLE = 2000
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")


def is_binary(head: bytes) -> bool:
    sample = head.decode(_wide_or_marked(head) or "latin-1", "replace")
    return len(_CONTROL.findall(sample)) > max(1, len(sample) // 25)


def decode(data: bytes) -> list[str]:
    """The likeliest reading, followed by any others that the bytes leave open."""
    if is_binary(data[:4096]):
        raise Unreadable("it holds binary data, not text")
    return [text.replace("\r\n", "\n").replace("\r", "\n") for text in _readings(data)]


def decode_declared(data: bytes, charset: str | None) -> list[str]:
    """Like decode, but heeds a declared charset unless the bytes show it to be wrong."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        if charset and not _wide_or_marked(data):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(charset).name
                return [data.decode(_SUPERSETS.get(name, name)).replace("\r\n", "\n")]
    if charset and charset.lower().startswith("iso-2022"):
        with suppress(LookupError, ValueError):
            return [data.decode(charset).replace("\r\n", "\n")]
    return decode(data)


def _readings(data: bytes) -> list[str]:
    if encoding := _wide_or_marked(data):
        return [data.decode(encoding, "replace")]
    if data.isascii():
        return [data.decode()]
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if not broken:
        # A few Chinese words in GBK, such as 小时, are also well-formed UTF-8.
        doubtful = len(data) < _SAMPLE and "\u0250" <= max(text) < "\u0800"
        return [text, *(_legacy(data)[:1] if doubtful else ())]
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    if sound >= 3 * broken:
        return [text]
    return _legacy(data) or [_detected(data) or text]


def _wide_or_marked(data: bytes) -> str | None:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) <= max(3 * min(even, odd), len(head) // 50):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    return encoding if len(data) % 2 == 0 else None


def _legacy(data: bytes) -> list[str]:
    scored = []
    for encoding in (*_EVERYDAY, "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        first = _FOREIGN.search(text)
        runs = _FOREIGN.findall(text[first.start() :][: 10 * _SAMPLE]) if first else []
        score = _western(runs) if encoding == "cp1252" else _everyday(runs, encoding)
        if score >= _PLAUSIBLE:
            scored.append((score, text))
    return [text for _, text in sorted(scored, key=lambda pair: -pair[0])]


def _everyday(runs: list[str], encoding: str) -> float:
    codes = [int.from_bytes(one.encode(encoding, "replace")) for one in "".join(runs)[:_SAMPLE]]
    if encoding in ("gb18030", "cp949"):
        # Both put their rare extensions on the low second bytes.
        codes = [code if code & 0xFF >= 0xA1 else 0 for code in codes]
    hits = sum(any(low <= code <= high for low, high in _EVERYDAY[encoding]) for code in codes)
    return hits / max(len(codes), 1)


def _western(runs: list[str]) -> float:
    """Accented letters stand alone among plain ones. Where all do, this reading wins a tie."""
    weights = {1: 1.01, 2: 1.2}
    return sum(weights.get(len(run), 0) for run in runs) / max(sum(map(len, runs)), 1)


def _detected(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return None if best is None else str(best)
