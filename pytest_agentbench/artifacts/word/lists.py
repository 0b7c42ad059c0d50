"""The numbers and bullets that Word shows before paragraphs, but does not store."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from pytest_agentbench.artifacts.office.package import attribute, setting

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_CHINESE_UNITS = ("", *"一二三四五六七八九")


class Lists:
    def __init__(self, numbering: Element | None) -> None:
        self._numbering = Element("numbering") if numbering is None else numbering
        self._lists = {attribute(one, "numId"): one for one in self._numbering.findall("{*}num")}
        self._levels = {
            (attribute(shape, "abstractNumId"), _whole(attribute(level, "ilvl"), 0)): level
            for shape in self._numbering.findall("{*}abstractNum")
            for level in shape.findall("{*}lvl")
        }
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[str] = set()

    def level(self, list_id: str, level: str) -> Element | None:
        """The definition of one level of a list, with its indents."""
        instance, depth = self._lists.get(list_id), _whole(level, 0)
        for own in () if instance is None else instance.iterfind("{*}lvlOverride/{*}lvl"):
            if _whole(attribute(own, "ilvl"), 0) == depth:
                return own
        return self._levels.get((setting(instance, "abstractNumId"), depth))

    def next_label(self, list_id: str, level: str) -> str:
        """Count one more item, and return what stands before its text."""
        shape, depth = setting(self._lists.get(list_id), "abstractNumId"), _whole(level, 0)
        rule = self.level(list_id, level)
        if rule is None:
            return ""
        if setting(rule, "numFmt") == "bullet":
            return "- "
        counts = self._counts.setdefault(shape, {})
        if list_id not in self._begun:
            self._begun.add(list_id)
            for override in self._lists[list_id].findall("{*}lvlOverride[{*}startOverride]"):
                start = _whole(setting(override, "startOverride"), 1)
                counts[_whole(attribute(override, "ilvl"), 0)] = start - 1
        counts[depth] = counts.get(depth, _whole(setting(rule, "start"), 1) - 1) + 1
        for deeper in [one for one in counts if one > depth]:
            del counts[deeper]

        def numeral(slot: re.Match[str]) -> str:
            at = int(slot[1]) - 1
            return _numeral(counts.get(at, 1), setting(self.level(list_id, str(at)), "numFmt"))

        label = re.sub(r"%([1-9])", numeral, setting(rule, "lvlText") or "")
        return f"{label} " if label.isascii() and label else label


def _whole(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,9}", text) else default


def _numeral(count: int, style: str | None) -> str:
    style = style or ""
    tens, units = divmod(count, 10)
    if style.endswith("Letter") and 1 <= count <= 26:
        text = chr(ord("a") + count - 1)
    elif style.endswith("Roman") and count < 40:
        text = "x" * tens + _ROMAN_UNITS[units]
    elif "Counting" in style and count < 100:
        text = (
            (_CHINESE_UNITS[tens] if tens > 1 else "") + "十" * bool(tens) + _CHINESE_UNITS[units]
        )
    else:
        text = str(count)
    return text.upper() if style.startswith("upper") else text
