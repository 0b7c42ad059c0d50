"""Finding secrets and personal data in text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    kind: str


_KEY = (
    r"(?<![\w-])(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{40,}"
    r"|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|LTAI\w{12,}"
    r"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|(?:xai|pypi)-[\w-]{40,}|bce-v3/[\w/-]{30,}"
    r"|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:[^-]|-(?!----)){20,20000}-----END [A-Z ]{0,40}-----|(?:\s+[A-Za-z0-9+/=]{16,})+)"
)
_VALUE_END = r"(?:[\"'`,;<>()\[\]{}\\]|&\w+=|[^!-~]|\Z)"
_ASSIGNED = (
    r"(?i)(?:password|passwd|passphrase|_pwd|_pass|secret|token|(?:api|access|secret)[_ -]?key"
    r"|密码|口令|密钥)\\?[\"']?[ \t]{0,8}(?:[:=：]|is |是|为)[ \t]{0,8}"
    r"(?:\\?[\"'](?P<quoted>[^\s\"'\\]{6,})\\?[\"']"
    # A repeated group would keep state for each character of a long value.
    rf"|(?![!-~]{{0,5}}{_VALUE_END})(?P<value>(?>[!-~]+?(?={_VALUE_END})))(?![(\[]))"
)
# A bare "page" must be the whole name: a shop_page_token may well grant access.
_PAGING_NAME = (
    r"(?i)(?:(?<![a-z0-9])(?<![a-z0-9][_-])(?:page|skip|delta|starting)"
    r"|(?:next|prev|previous)(?:[_ -]?(?:page|sync))?|continuation|pagination|paging)"
    r"[_ -]?token\W*$"
)
_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|changeme|dummy|x{4}|\*{3}|\.{3}|^your|^[$<{%]"
    r"|^pass(?:word)?$"
)
_PHONE_WORD = r"(?i)phone|mobile|\btel\b|\bcall\b|\bfax\b|电话|手机|联系"
_CARD_WORD = r"(?i)card|visa|amex|\bpan\b|\bcc\b|卡"
_BUSINESS_LABEL = (
    r"(?i)(?:\b(?:invoice|batch|lot|order|serial|tracking|sku|part|ref|po|imei|isbn)"
    r"(?:[ _](?:no|number|id))?|[单批编票货]号|订单|批次)[\s\"'.:：#=]*$"
)
# Digits that are a number of their own, and no piece of a code, a decimal or a hash.
_ALONE = r"(?<!\w)(?<!\w[-.])(?:{})(?!\w|[-.]\d)"
_SHARED_HOMES = r"(?i)user\d*|username|you|me|name|agent|runner|ubuntu|node|shared|public|default"


def find(text: str) -> list[Found]:
    """In order, and without overlaps."""
    return disjoint([*_secrets(text), *_addresses(text), *_numbers(text)])


def disjoint(spans: Iterable[Found]) -> list[Found]:
    """Spans that overlap become one, of the first one's kind, so that no piece is left over."""
    kept: list[Found] = []
    for span in sorted(spans, key=lambda one: (one.start, -one.end)):
        if kept and span.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(span.end, kept[-1].end))
        else:
            kept.append(span)
    return kept


def digits(value: str) -> str:
    return re.sub(r"[^0-9]", "", value)


def _scan(kind: str, pattern: str, text: str, holds: Callable[[str], object]) -> Iterator[Found]:
    # In ASCII mode, a value is set apart from the Chinese words that touch it.
    for match in re.finditer(pattern, text, re.ASCII):
        start, end = match.span(match.lastgroup or 0)
        if match.lastgroup == "value":
            end = start + len(text[start:end].rstrip("."))
        if holds(text[start:end]):
            yield Found(start, end, kind)


def _secrets(text: str) -> Iterator[Found]:
    yield from _scan("private key", _PRIVATE_KEY, text, bool)
    yield from _scan("API key", _KEY, text, lambda key: _is_real(key) and not _is_words(key))
    header = r"(?:Bearer|Authorization: Basic) (?P<value>[\w.~+/=-]{16,})"
    yield from _scan("API key", header, text, _is_password)
    url = r"://[^\s:/@]{0,64}:(?!\d+[?#])(?P<url>[^\s/\"']{1,200})@\w"
    yield from _scan("password", url, text, _is_real)
    for found in _scan("password", _ASSIGNED, text, _is_real):
        value = text[found.start : found.end]
        before = text[max(found.start - 50, 0) : found.start]
        if (name := re.search(_PAGING_NAME, before)) and not name[0].isupper():
            continue
        # Letters alone are prose or a variable, unless written as in a .env file or a literal.
        literal = re.search(r"(?:PASSWORD=|(?i:password)[\"']? ?[:=] ?[\"'])$", before)
        if _is_password(value) or (literal and value.isalpha() and not value.istitle()):
            yield found


def _is_real(value: str) -> bool:
    return not re.search(_PLACEHOLDER, value)


def _is_words(value: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{1,15}(?:[-_][a-z]{1,15})+", value))


def _is_password(value: str) -> bool:
    is_code = re.match(r"[a-z_]+\d?\.[a-z_]|[./~]+\w+/|\w+://", value)
    return _is_real(value) and not is_code and bool(re.search(r"[\d!@#$%^*+]", value))


def _addresses(text: str) -> Iterator[Found]:
    if "@" in text:
        mail = r"(?<![\w.+-])(?:(?<=\\)[nrt])?(?P<to>[\w.+-]{1,64}@(?:[\w-]+\.)+[A-Za-z]{2,24})\b"
        for found in _scan("mail address", mail, text, _is_mailbox):
            if not re.search(
                r"://[^\s/?]*:[^\s/?]*$|UID:$", text[max(found.start - 80, 0) : found.start]
            ):
                yield found
    home = (
        r"(?:(?:(?<![\w.])|(?<=\\n)|(?<=/mnt/c))/(?:home|Users)/|\b[A-Za-z]:\\{1,2}Users\\{1,2})"
        r"(?P<user>(?u:\w(?:[\w.-]*\w)?))"
    )
    yield from _scan("user name", home, text, lambda name: not re.fullmatch(_SHARED_HOMES, name))


def _is_mailbox(address: str) -> bool:
    reserved = r"[@.](?:example\.(?:com|org|net)|example|test|invalid|localhost)$"
    other = r"^(?:git|no-?reply)@|\.(?:png|jpe?g|gif|svg|webp|js|css|json|service)$"
    return not re.search(f"{reserved}|{other}", address.lower())


def _numbers(text: str) -> Iterator[Found]:
    iban = r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)\b"
    for found in _scan("IBAN", iban, text, bool):
        value = text[found.start : found.end]
        # The last group may be the next word, such as a currency.
        if whole := next(filter(_is_iban, (value, value.rpartition(" ")[0])), None):
            yield found._replace(end=found.start + len(whole))
    phones = [
        r"\+[1-9]\d{0,2}(?:[ -]?\(\d{1,4}\))?(?:[ -]?\d){6,12}",
        r"(?:\([2-9]\d\d\) ?|(?:1-)?[2-9]\d\d-)[2-9]\d\d-\d{4}",
        r"1[3-9]\d[ -]\d{4}[ -]\d{4}",
    ]
    cards = [r"\d{4}(?:[ -]\d{4}){3}", r"\d{4}[ -]\d{6}[ -]\d{5}"]
    # A bare run of digits is too often something else, unless the text speaks of such things.
    phones += [r"1[3-9]\d{9}"] if re.search(_PHONE_WORD, text, re.ASCII) else []
    cards += [r"\d{15,19}"] if re.search(_CARD_WORD, text, re.ASCII) else []
    labelled = (
        r"(?i)(?:\b(?:(?:tele)?phone|mobile|tel|fax)|电话|手机号?)[\"'.:： ]{1,4}"
        r"(?P<number>\(?\d(?:[ ()-]{0,2}\d){8,13})(?!\w)"
    )
    ssn = r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"
    for found in (
        *_scan("Chinese ID number", _ALONE.format(r"[1-8]\d{16}[\dXx]"), text, _is_chinese_id),
        *_scan("payment card", _ALONE.format("|".join(cards)), text, _is_card),
        *_scan("US SSN", _ALONE.format(ssn), text, bool),
        *_scan("phone number", _ALONE.format("|".join(phones)), text, _is_phone),
        *_scan("phone number", labelled, text, _is_phone),
    ):
        if not re.search(_BUSINESS_LABEL, text[max(found.start - 24, 0) : found.start]):
            yield found


def _is_phone(value: str) -> bool:
    """555-0100 to 555-0199 are set aside for fiction."""
    return len(digits(value)) >= 10 and not re.search(r"55501\d\d$", digits(value))


def _is_card(value: str) -> bool:
    number = digits(value)
    issued = r"(?:4\d|5[1-5]|2[2-7]|35|6[05])\d{14}|3[47]\d{13}|62\d{14,17}"
    luhn = sum(sum(divmod(int(one) * (1 + n % 2), 10)) for n, one in enumerate(number[::-1]))
    return bool(re.fullmatch(issued, number)) and luhn % 10 == 0


def _is_iban(value: str) -> bool:
    code = value.replace(" ", "")
    countries = (
        "AD AE AT BE BG BH BR CH CY CZ DE DK EE EG ES FI FR GB GI GR HR HU IE IL IS IT JO KW KZ "
        "LB LI LT LU LV MC MT NL NO PK PL PT QA RO RS SA SE SI SK SM TR UA"
    )
    if len(code) < 15 or code[:2] not in countries.split() or code[2:4] == "00":
        return False
    return int("".join(str(int(one, 36)) for one in code[4:] + code[:4])) % 97 == 1


def _is_chinese_id(value: str) -> bool:
    try:
        born = date.fromisoformat(value[6:14])
    except ValueError:
        return False
    total = sum(int(one) * 2 ** (17 - n) for n, one in enumerate(value[:17]))
    return 1900 <= born.year < 2100 and value[17].upper() == "10X98765432"[total % 11]
