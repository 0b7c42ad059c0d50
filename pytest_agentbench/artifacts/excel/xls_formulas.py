"""The source of an .xls formula, which is stored in postfix tokens.

xlrd's decompiler serves its own debugging: it doubles a negated operand and drops brackets.
"""

from __future__ import annotations

import struct
from typing import Any

from xlrd.biffh import error_text_from_code, unpack_unicode_update_pos
from xlrd.formula import func_defs, get_externsheet_local_range

from pytest_agentbench.artifacts.excel.cell_formatting import Place
from pytest_agentbench.artifacts.workbook import UNREAD_FORMULA, address, plain

_INFIX = dict(enumerate([*"+-*/^&<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 0x03))
_UNARY = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
# Hints for Excel's own evaluator, by their size.
_HINTS = {0x26: "6x", 0x27: "6x", 0x28: "6x", 0x29: "2x"}
_NAMED_FUNCTION = 255


def decode(book: Any, code: bytes, place: Place) -> str:
    try:
        return "=" + _Decoder(book, code, place).run()
    except (LookupError, ValueError, struct.error):
        return UNREAD_FORMULA


class _Decoder:
    def __init__(self, book: Any, code: bytes, place: Place) -> None:
        self._book, self._code, self._place = book, code, place
        self._position = 0
        self._stack: list[str] = []

    def run(self) -> str:
        while self._position < len(self._code):
            (token,) = self._take("B")
            # Two bits of an operand's token say only how it is passed.
            token = token if token < 0x20 else token & 0x1F | 0x20
            if token in _HINTS:
                self._take(_HINTS[token])
            elif token == 0x19:
                flags, count = self._take("BH")
                self._position += 2 * (count + 1) if flags & 0x04 else 0
                if flags & 0x10:
                    self._stack.append(f"SUM({self._stack.pop()})")
            else:
                self._stack.append(self._piece(token))
        (formula,) = self._stack
        return formula

    def _take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._code, self._position)
        self._position += struct.calcsize(f"<{layout}")
        return values

    def _pop(self, count: int) -> list[str]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _piece(self, token: int) -> str:  # noqa: C901
        if token in _INFIX:
            return _INFIX[token].join(self._pop(2))
        if token in _UNARY:
            return _UNARY[token].format(self._stack.pop())
        match token:
            case 0x16:
                return ""
            case 0x17:
                text, self._position = unpack_unicode_update_pos(self._code, self._position, 1)
                return '"{}"'.format(text.replace('"', '""'))
            case 0x1C:
                return str(error_text_from_code[self._take("B")[0]])
            case 0x1D | 0x1E | 0x1F:
                return plain(self._take("?Hd"[token - 0x1D])[0])
            case 0x21:
                name, count = func_defs[self._take("H")[0]][:2]
                return f"{name}({','.join(self._pop(count))})"
            case 0x22:
                count, number = self._take("BH")
                given = self._pop(count & 0x7F)
                name = given.pop(0) if number == _NAMED_FUNCTION else func_defs[number][0]
                return f"{name}({','.join(given)})"
            case 0x23:
                return str(self._book.name_obj_list[self._take("I")[0] - 1].name)
            case 0x24 | 0x2C:
                return self._cell(*self._take("HH"), offsets=token == 0x2C)
            case 0x25 | 0x2D:
                return self._area(offsets=token == 0x2D)
            case 0x3A:
                return self._sheet() + self._cell(*self._take("HH"), offsets=False)
            case 0x3B:
                return self._sheet() + self._area(offsets=False)
        raise ValueError(token)

    def _cell(self, row: int, flagged: int, *, offsets: bool) -> str:
        column, free_column, free_row = flagged & 0xFF, flagged & 0x4000, flagged & 0x8000
        if offsets:
            row = (row + self._place[0] - 1) % 2**16 if free_row else row
            column = (column + self._place[1] - 1) % 2**8 if free_column else column
        letters = address(0, column + 1)[:-1]
        return f"{'' if free_column else '$'}{letters}{'' if free_row else '$'}{row + 1}"

    def _area(self, *, offsets: bool) -> str:
        top, bottom, left, right = self._take("4H")
        ends = [self._cell(top, left, offsets=offsets), self._cell(bottom, right, offsets=offsets)]
        if (top, bottom) == (0, 2**16 - 1) and not offsets:
            ends = [end.rstrip("$0123456789") for end in ends]
        return ":".join(ends)

    def _sheet(self) -> str:
        first, last = get_externsheet_local_range(self._book, self._take("H")[0])
        if first < 0 or first != last:
            raise ValueError(first)
        return "'{}'!".format(self._book.sheet_names()[first].replace("'", "''"))
