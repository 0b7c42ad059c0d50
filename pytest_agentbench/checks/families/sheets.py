"""Checks on a workbook's sheets, and on the numbers, formulas and formatting of one sheet."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.excel.cell_formatting import ANY, Place
from pytest_agentbench.artifacts.reader import ReaderError
from pytest_agentbench.artifacts.workbook import (
    UNREAD_FORMULA,
    Cell,
    Sheet,
    address,
    column_number,
    plain,
)
from pytest_agentbench.checks.comparator import Comparator
from pytest_agentbench.checks.families.cells import COLUMN, ROW, SHEET
from pytest_agentbench.checks.font_names import font_key
from pytest_agentbench.checks.numbers import spelled, whole_number
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
    list_of,
)
from pytest_agentbench.core.errors import TaskError

_Test = Callable[[Sheet, Place, Args], None]
_NUMERAL = (
    r"[-+]?(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+|(?=\.[0-9]))(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?"
)
_PIECE = re.compile(r""""(?:[^"]|"")*"|'(?:[^']|'')*'!|[\w.$]+!?|\S""")


def _verify(test: _Test, args: Args, task: Path) -> None:
    for match in args["matches"]:
        if test is _comparator:
            Comparator(match["comparator"])
        elif test is _style and not _STYLE.keys() & match.keys():
            raise TaskError(f"a match names no formatting. Give one of {', '.join(_STYLE)}.")


def _on_cells(test: _Test, trial: Trial, args: Args) -> None:
    book, wrong, doubts = trial.workbook(args["file"]), [], []
    for match in args["matches"]:
        name, place = match.get("sheet"), (int(match["row"]), column_number(match["col"]))
        sheet = book.sheets[book.active] if name in (None, "") else book.sheet(str(name))
        if sheet is None:
            wrong.append(
                f"expected a sheet {name!r}, but found {[one.name for one in book.sheets]}"
            )
            continue
        try:
            test(sheet, place, {**args, **match})
        except AssertionError as error:
            wrong.append(f"{sheet.name}!{address(*place)}: {error}")
        except ReaderError as error:
            doubts.append(f"{sheet.name}!{address(*place)}: {error}")
    expect(not wrong, f"{args['file']}: {'; '.join(wrong)}")
    if doubts:
        raise ReaderError(f"{args['file']}: {'; '.join(doubts)}")


def _known(cell: Cell) -> Cell:
    if cell.unknown:
        raise ReaderError(f"it has no known value, as {cell.unknown}")
    return cell


def _decimal(value: Any) -> Decimal | None:
    text = unicodedata.normalize("NFKC", plain(value)).strip()
    if found := re.fullmatch(rf"[$¥€£]? ?({_NUMERAL}) ?(%)?", text):
        return Decimal(found[1].replace(",", "")) / (100 if found[2] else 1)
    is_signed = re.fullmatch(rf"[-−–($¥€£ ]+{_NUMERAL} ?%?\)?", text)
    return whole_number(text) if is_signed else None


def _number(sheet: Sheet, place: Place, match: Args) -> None:
    cell = _known(sheet.cell(*place))
    found, wanted, tolerance = map(
        _decimal, (cell.value, match["value"], match.get("tolerance", 0))
    )
    if wanted is None or tolerance is None:
        raise TaskError("value and tolerance must be finite numbers.")
    near = found is not None and abs(found - wanted) <= tolerance
    within = f"{spelled(wanted, 15)} ± {spelled(tolerance)}"
    expect(near, f"expected {within}, but found {plain(cell.value)[:200]!r}")


def _comparator(sheet: Sheet, place: Place, match: Args) -> None:
    value = _known(sheet.cell(*place)).value
    # Published lambdas expect Python's spelling of dates and truth values.
    text = plain(value) if value is None or isinstance(value, float) else str(value)
    holds = text and Comparator(match["comparator"]).holds(text)
    expect(holds, f"expected {match['comparator']} to hold, but found {text[:200]!r}")


def _pieces(formula: str, sheet: str) -> Iterator[str]:
    formula = re.sub(r"^\{(=.*)\}$", r"\1", formula.strip()).lstrip("=+ ")
    for piece in _PIECE.findall(formula):
        if piece.startswith('"'):
            yield piece
        elif piece.endswith("!"):
            if (name := piece[:-1].strip("'").replace("''", "'").upper()) != sheet.upper():
                yield f"{name}!"
        else:
            yield re.sub(r"_XL(FN|WS|PM)\.", "", piece.upper())


def _formula(sheet: Sheet, place: Place, match: Args) -> None:
    cell, wanted = sheet.cell(*place), match["formula"]
    if cell.formula == UNREAD_FORMULA:
        raise ReaderError("its formula could not be read")
    same = cell.formula and [*_pieces(cell.formula, sheet.name)] == [*_pieces(wanted, sheet.name)]
    expect(same, f"expected {wanted}, but found {cell.formula or f'no formula ({cell.shown!r})'}")


def _alike(key: str, wanted: Any, found: Any) -> bool:
    if key.endswith("_rgb"):
        if wanted is None or wanted.lower() in ("none", "00000000"):
            return bool(found == (None if key == "fill_color_rgb" else "000000"))
        if not re.fullmatch("[0-9A-F]{6}", found or ""):
            return False
        # Programs round a tint differently.
        pairs = zip(bytes.fromhex(wanted[-6:]), bytes.fromhex(found), strict=True)
        return all(abs(one - other) <= 1 for one, other in pairs)
    if key == "font_size_pt":
        return found is not None and abs(found - wanted) <= 0.1
    if key == "font_name":
        return found is not None and font_key(found) == font_key(wanted)
    if key == "number_format":
        wanted, found = (
            re.sub(r'\\(?=[^0#?%A-Za-z])|"(?=[^\x00-~]|\$)|(?<=[^\x00-~]|\$)"', "", one)
            for one in (wanted, found)
        )
    return str(wanted).casefold() == str(found).casefold()


def _style(sheet: Sheet, place: Place, match: Args) -> None:
    place, unsure = sheet.looks.anchor(*place), []
    for key in (one for one in _STYLE if one in match):
        looks = sheet.looks.possible(place, key, sheet.cell(*place).value)
        verdicts = {
            None if ANY in look else all(_alike(key, match[key], one) for one in look)
            for look in looks
        }
        found = " and ".join(map(repr, looks[-1]))
        expect(verdicts != {False}, f"expected {key} {match[key]!r}, but found {found}")
        if verdicts != {True}:
            unsure.append(key)
    if unsure:
        raise ReaderError(f"{unsure[0]} hangs on a rule, table style or theme that we cannot apply")


def excel_sheet_exists(trial: Trial, args: Args) -> None:
    required, forbidden = args.get("required_sheets", []), args.get("forbidden_sheets", [])
    book = trial.workbook(args["file"])
    wrong = [f"a sheet {one!r}" for one in required if not book.sheet(str(one))]
    wrong += [f"no sheet {one!r}" for one in forbidden if book.sheet(str(one))]
    names = ", ".join(repr(one.name) for one in book.sheets)
    expect(not wrong, f"{args['file']}: expected {' and '.join(wrong)}, but found {names}")


def _type(test: _Test, required: list[str], keys: Args, **overall: object) -> CheckType:
    match = arguments("row", "col", *required, row=ROW, col=COLUMN, sheet=SHEET, **keys)
    matches = list_of(match, at_least=1)
    schema = arguments("file", "matches", file=PATH, matches=matches, doc_type=TEXT, **overall)
    return CheckType(schema, partial(_on_cells, test), FILE_ALIASES, partial(_verify, test))


_AMOUNT = {"type": ["number", "string"], "pattern": f"^{_NUMERAL}$", "description": "a number"}
_TOLERANCE = {**_AMOUNT, "minimum": 0}
_LAMBDA = {**TEXT, "pattern": r"^\s*lambda\s+\w+\s*:", "description": "a lambda of one argument"}
_COLOUR = {
    "type": ["string", "null"],
    "pattern": "^(#?([0-9A-Fa-f]{2}){3,4}|[Nn]one)$",
    "description": "a colour such as 'FF0000'",
}
_STYLE: dict[str, object] = {
    **dict.fromkeys(
        ("font_name", "number_format", "horizontal_alignment", "vertical_alignment"), TEXT
    ),
    **{key: {"type": "boolean"} for key in ("bold", "italic", "underline")},
    **dict.fromkeys(("font_color_rgb", "fill_color_rgb"), _COLOUR),
    "font_size_pt": {"type": "number"},
}
_NAMES = {"type": "array", "items": {"type": ["string", "integer"]}}
TYPES = {
    "excel_cell_number_tolerance": _type(
        _number, ["value"], {"value": _AMOUNT, "tolerance": _TOLERANCE}, tolerance=_TOLERANCE
    ),
    "excel_cell_comparator": _type(_comparator, ["comparator"], {"comparator": _LAMBDA}),
    "excel_formula": _type(_formula, ["formula"], {"formula": TEXT}),
    "excel_cell_style": _type(_style, [], _STYLE),
    "excel_sheet_exists": CheckType(
        arguments(
            "file", file=PATH, doc_type=TEXT, required_sheets=_NAMES, forbidden_sheets=_NAMES
        ),
        excel_sheet_exists,
        FILE_ALIASES,
    ),
}
