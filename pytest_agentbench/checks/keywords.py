"""Finding a keyword in a document the way a person does."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.checks.random_ids import is_in_random_id
from pytest_agentbench.checks.signs import CURRENCY, LEADING_POINT, UNIT, signs

Keyword = str | int | float
_KEYWORD = {"type": ["string", "number"], "pattern": r"\S", "description": "more than white space"}
KEYWORDS = {**_KEYWORD, "type": ["array", "string", "number"], "items": _KEYWORD, "minItems": 1}
"""The schema of one keyword or several."""

_INVISIBLE = re.compile("\xad\n?|[\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_TYPOGRAPHY = (("[‘’]", "'"), ("[“”]", '"'), ("[‐‑−]", "-"))
_WIDE_NUMERAL = re.compile("[０-９．－]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]")
_AMOUNT = re.compile(
    rf"(?P<minus>[-–])?(?:(?P<currency>{CURRENCY} ?)(?P<inner_minus>-)?)?"
    r"(?P<figure>(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?)"
    rf"(?P<unit> ?{UNIT})?",
    re.I,
)
_LEADING_POINT = re.compile(LEADING_POINT)
_APART = r"(?<![0-9])(?<![0-9][,.])[1-9]"
# It starts at a number's first comma, as commas are found much faster than numbers.
_GROUPED = re.compile(
    rf",(?:(?<={_APART},)|(?<={_APART}[0-9],)|(?<={_APART}[0-9][0-9],))"
    r"[0-9]{3}(?:,[0-9]{3})*(?!,?[0-9])"
)
_VULGAR_FRACTION = re.compile("(?<=[0-9])[¼-¾⅐-⅞]")
_CONTEXT = 30


class SearchableText:
    def __init__(self, document: Document) -> None:
        self._document = document

    def find(self, keyword: Keyword) -> str | None:
        """The keyword's first occurrence with some context, if it occurs."""
        word = _tidy(spell(keyword)).strip()
        amount = _AMOUNT.fullmatch(_with_zeros(word))
        matches = self._amounts(amount) if amount else self._matches(word)
        if found := next(matches, None):
            return found.string[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT].strip()
        return None

    def _matches(self, word: str) -> Iterator[re.Match[str]]:
        pattern = self._phrase_pattern(_fold(word))
        return (found for text in self._phrases() for found in re.finditer(pattern, text))

    def _amounts(self, amount: re.Match[str]) -> Iterator[re.Match[str]]:
        """With a currency or a unit the keyword is sought as text, but its sign still counts."""
        if amount["currency"] or amount["unit"]:
            currency, rest = amount["currency"] or "", amount["figure"] + (amount["unit"] or "")
            lead = self._phrase_pattern(_fold(currency)) + "[-–(]?" if currency else ""
            pattern = rf"{lead}(?<![0-9]\.)(?P<figure>{self._phrase_pattern(_fold(rest))})"
            texts, digits = self._phrases_with_zeros, None
        else:
            digits = amount["figure"].replace(",", "")
            pattern, texts = _number_pattern(digits), self._numbers
        sign = -1 if amount["minus"] or amount["inner_minus"] else 1
        is_zero = not amount["figure"].strip("0.,")
        for text in texts:
            for found in _in_lines_with(digits, re.compile(pattern), text):
                if is_in_random_id(text, *found.span("figure")):
                    continue
                if is_zero or sign in signs(text, found.start("figure")):
                    yield found

    def _phrases(self) -> Iterator[str]:
        """The first nearly always has the keyword, and is the cheapest to make."""
        yield self._first_phrase
        yield from self._other_phrases

    @cached_property
    def _first_phrase(self) -> str:
        return _fold(_tidy(self._document.text))

    @cached_property
    def _other_phrases(self) -> list[str]:
        texts = [_tidy(text) for text in (self._document.text, *self._document.spellings)]
        # Commas go first, as folding turns the Chinese one between two numbers into one of them.
        _, *others = dict.fromkeys((*texts, *map(_ungrouped, texts)))
        return list(map(_fold, others))

    @cached_property
    def _phrases_with_zeros(self) -> list[str]:
        return [_with_zeros(text) for text in self._phrases()]

    @cached_property
    def _numbers(self) -> list[str]:
        document = self._document
        whole = (document.text, *document.spellings)
        texts = whole if document.fields is None else (document.fields,)
        return [_with_zeros(_ungrouped(_tidy(text))) for text in texts]

    def _phrase_pattern(self, word: str) -> str:
        pieces = []
        for before, letter in zip(" " + word, word, strict=False):
            if letter.isspace():
                pieces.append("" if before.isspace() else r"\s+")
                continue
            if self._document.wrapped and not before.isspace():
                if before in "-/" or _UNSPACED.search(before + letter):
                    pieces.append(r"(?: *\n *)?")
                elif before.isalpha() and letter.isalpha():
                    pieces.append(r"(?:-\n)?")
            pieces.append(re.escape(letter))
        return "".join(pieces)


def spell(keyword: Keyword) -> str:
    if isinstance(keyword, float):
        return format(Decimal(repr(keyword)), "f").removesuffix(".0")
    return str(keyword)


def _number_pattern(number: str) -> str:
    digits = re.escape(number)
    if "." in number:
        return rf"(?<![0-9])(?P<figure>{digits})"
    start = r"(?<![0-9])0*"
    alone = rf"(?<![0-9]\.){start}{digits}(?:\.0+)?(?!\.?[0-9])"
    # Three or more parts, as in 2024.05.17, are a date or a version and not a fraction.
    dotted = (
        rf"{start}{digits}(?=(?:\.[0-9]+){{2}})"
        rf"|(?<=[0-9]\.){start}{digits}(?=\.[0-9])"
        rf"|[0-9]\.[0-9]+\.0*{digits}(?![0-9])"
    )
    return f"(?=[0-9])(?P<figure>{alone}|{dotted})"


def _in_lines_with(
    digits: str | None, pattern: re.Pattern[str], text: str
) -> Iterator[re.Match[str]]:
    """The matches of a pattern that stays within a line and needs ``digits``, if any are given."""
    if digits is None:
        yield from pattern.finditer(text)
        return
    end = 0
    while (at := text.find(digits, end)) >= 0:
        end = text.find("\n", at) + 1 or len(text)
        yield from pattern.finditer(text, text.rfind("\n", 0, at) + 1, end)


def _with_zeros(text: str) -> str:
    return _LEADING_POINT.sub("0.", text)


def _tidy(text: str) -> str:
    if text.isascii():
        return text
    text = _WIDE_NUMERAL.sub(lambda one: unicodedata.normalize("NFKC", one[0]), text)
    for pattern, plain in _TYPOGRAPHY:
        text = re.sub(pattern, plain, text)
    return _INVISIBLE.sub("", text)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    apart = _VULGAR_FRACTION.sub(r" \g<0>", text)
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", apart).casefold())
    return folded.replace("\u2044", "/")


def _ungrouped(text: str) -> str:
    return _GROUPED.sub(lambda one: one[0].replace(",", ""), text) if "," in text else text
