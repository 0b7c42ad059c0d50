"""Calculating formulas, and knowing which results cannot be trusted."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import ironcalc

from pytest_agentbench.artifacts.excel.cell_formatting import Place
from pytest_agentbench.artifacts.excel.engine_text import WHOLE_SECONDS, with_excels_text
from pytest_agentbench.artifacts.excel.source import Source, SourceSheet, Stored, tokens
from pytest_agentbench.artifacts.excel.unreliable_cells import (
    TAKES_CRITERIA,
    Key,
    UnreliableCells,
    spread,
)
from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.artifacts.workbook import plain

_ENGINE_FAILURES = ("#ERROR!", "#N/IMPL", "#SPILL!")
_FILE_PREFIX = re.compile(r'("[^"]*")|_xl(?:fn|ws|pm)\.')
# Text, sheet names and table columns are matched whole, so that no name is found inside them.
_WORD = re.compile(r""""[^"]*"|'[^']*'|\[[^\]]*\]|[\w.]+[!(\[]?""")
_PERCENT_CRITERION = re.compile(r'"([<>]=?) *(-?[0-9]+(?:\.[0-9]+)?)%"')
_SPAN = re.compile(r""""[^"]*"|(?:'((?:[^']|'')+)'|([\w.]+:[\w.]+))!([$\w]+(?::[$\w]+)?)""")
_OF_THE_CLOCK = re.compile(r"(?i)\b(?:HOUR|MINUTE|SECOND)\(")
_ROUNDED_MOMENT = f",IF(ISNUMBER(moment_),{WHOLE_SECONDS.format('moment_')},moment_))"
_JOINS = re.compile(r"(?i)&|CONCAT|TEXTJOIN")
_LONG_FRACTION = re.compile(r"[0-9]+\.[0-9]{6,}")
# The engine recurses along chains of references, such as a running total read bottom up.
_STACK = 512 * MB


def compute(source: Source, path: Path) -> dict[Key, str]:
    """Fill in the formulas' values. Return the cells whose value is unknown, with the cause."""
    if not any(sheet.formulas for sheet in source.sheets):
        return {}
    before = threading.stack_size(_STACK)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_compute, source, path).result()
    finally:
        threading.stack_size(before)


def _compute(source: Source, path: Path) -> dict[Key, str]:
    source = _without_sheet_spans(source)
    model = _model_with_tables(source, path) or _model(source)
    model.evaluate()
    doubts = UnreliableCells(source)
    unknown = {}
    for index, sheet in enumerate(source.sheets):
        for place, formula in sheet.formulas.items():
            for cell in _filled_by(sheet, place):
                result = model.get_cell_value(index, *cell)
                sheet.put(cell, _to_15_digits(formula, result))
            cause = doubts.about(formula)
            if not cause and _engine_failed(formula, result):
                cause = f"the formula engine cannot compute {formula[:80]}"
            if cause:
                unknown[index, *place] = cause
    return spread(source, unknown)


def _without_sheet_spans(source: Source) -> Source:
    """The engine knows no Jan:Dec!A1, so each sheet is listed. The cells stay the source's own."""
    names = [sheet.name.casefold() for sheet in source.sheets]

    def listed(found: re.Match[str]) -> str:
        first, _, last = (found[1] or found[2] or "").replace("''", "'").casefold().partition(":")
        if first not in names or last not in names:
            return found[0]
        start, end = sorted(map(names.index, (first, last)))
        sheets = (one.name.replace("'", "''") for one in source.sheets[start : end + 1])
        return ",".join(f"'{name}'!{found[3]}" for name in sheets)

    def respelled(sheet: SourceSheet) -> SourceSheet:
        spans = {at: _SPAN.sub(listed, one) for at, one in sheet.formulas.items() if "!" in one}
        return replace(sheet, formulas=sheet.formulas | spans) if spans else sheet

    return replace(source, sheets=list(map(respelled, source.sheets)))


def _with_whole_seconds(formula: str) -> str:
    if not _OF_THE_CLOCK.search(formula) or not (items := tokens(formula)):
        return formula
    pieces, ends = ["="], []
    for token in items:
        piece = token.value
        if token.subtype == "OPEN":
            ends.append(_ROUNDED_MOMENT if _OF_THE_CLOCK.fullmatch(piece) else "")
            piece += "LET(moment_," * bool(ends[-1])
        elif token.subtype == "CLOSE" and ends:
            piece = ends.pop() + piece
        pieces.append(piece)
    return "".join(pieces)


def _to_15_digits(formula: str, result: Stored) -> Stored:
    """Joining 1.1*3 to a text gives 3.3 in Excel, and 3.3000000000000003 in the engine."""
    if isinstance(result, float) and 0 < abs(result) < 1e-6 and _ends_in_a_sum(formula):
        # What is left of 1000.1+0.2-1000.3 is a few binary digits, which spreadsheets drop.
        return 0.0 if abs(result).as_integer_ratio()[0] < 64 else result
    if not isinstance(result, str) or "." not in result or not _JOINS.search(formula):
        return result

    def rounded(found: re.Match[str]) -> str:
        return plain(float(found[0])) if repr(float(found[0])) == found[0] else found[0]

    return _LONG_FRACTION.sub(rounded, result)


def _ends_in_a_sum(formula: str) -> bool:
    depth, is_so = 0, formula.upper().startswith("=SUM(")
    for token in tokens(formula):
        depth += {"OPEN": 1, "CLOSE": -1}.get(token.subtype, 0)
        is_so |= not depth and token.type == "OPERATOR-INFIX" and token.value in "+-"
    return is_so


def _without_percent_criteria(formula: str) -> str:
    """To the engine, no number meets the criterion ">50%"."""
    if '%"' not in formula or not (items := tokens(formula)):
        return formula
    pieces, calls = ["="], [""]
    for token in items:
        piece = token.value
        if token.subtype == "OPEN":
            calls.append(piece)
        elif token.subtype == "CLOSE":
            calls.pop()
        elif TAKES_CRITERIA.match(calls[-1]) and (found := _PERCENT_CRITERION.fullmatch(piece)):
            piece = f'"{found[1]}{plain(float(found[2]) / 100)}"'
        pieces.append(piece)
    return "".join(pieces)


def _engine_failed(formula: str, result: object) -> bool:
    if result == "#VALUE!":
        # Excel accepts ranges of unequal size there, and the engine does not.
        return bool(re.search(r"(?i)(SUM|AVERAGE)IF\(", formula))
    return result is None or str(result).startswith(_ENGINE_FAILURES)


def _filled_by(sheet: SourceSheet, place: Place) -> Iterator[Place]:
    """The formula's own cell comes last."""
    bottom, right = sheet.arrays.get(place, place)
    if (bottom, right) != place:
        yield from itertools.product(range(place[0], bottom + 1), range(place[1], right + 1))
    yield place


def _model_with_tables(source: Source, path: Path) -> ironcalc.Model | None:
    """Only the engine's own loader knows Sales[Amount], but it refuses many sound files."""
    if not any("[" in formula for sheet in source.sheets for formula in sheet.formulas.values()):
        return None
    try:
        model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        return None
    names = [one["name"] for one in model.get_worksheets_properties()]
    if names != [sheet.name for sheet in source.sheets]:
        return None
    aliases = _define_names(model, source)
    for index, sheet in enumerate(source.sheets):
        _set_formulas(model, index, sheet, aliases)
    return model


def _model(source: Source) -> ironcalc.Model:
    model = ironcalc.create("workbook", "en", "UTC")
    model.rename_sheet(0, source.sheets[0].name)
    for sheet in source.sheets[1:]:
        model.add_sheet(sheet.name)
    aliases = _define_names(model, source)
    for index, sheet in enumerate(source.sheets):
        _fill(model, index, sheet)
        _set_formulas(model, index, sheet, aliases)
    return model


def _define_names(model: ironcalc.Model, source: Source) -> dict[str, str]:
    """The engine takes only ASCII names. Return what it calls the others, by their upper case."""
    aliases: dict[str, str] = {}
    scopes = [(None, source.names), *enumerate(sheet.names for sheet in source.sheets)]
    for scope, names in scopes:
        for name, formula in names.items():
            if not name.isascii():
                name = aliases.setdefault(name.upper(), f"agentbench_name_{len(aliases)}")
            # Doubts marks the formulas that use a name which is more than a reference.
            with contextlib.suppress(ironcalc.WorkbookError):
                model.new_defined_name(name, scope, formula)
    return aliases


def _fill(model: ironcalc.Model, index: int, sheet: SourceSheet) -> None:
    loose = (
        (row, column, value)
        for row, (columns, values) in sheet.rows.items()
        for column, value in zip(columns, values, strict=True)
    )
    for row, column, value in itertools.chain(loose, *(one.cells() for one in sheet.blocks)):
        if sheet.errors and (row, column) in sheet.errors and value:
            model.set_user_input(index, row, column, str(value))
        elif isinstance(value, str):
            model.update_cell_with_text(index, row, column, value)
        elif isinstance(value, bool):
            model.update_cell_with_bool(index, row, column, value)
        elif isinstance(value, float) and not math.isfinite(value):
            model.set_user_input(index, row, column, "#NUM!")
        elif value is not None:
            model.update_cell_with_number(index, row, column, value)


def _set_formulas(
    model: ironcalc.Model, index: int, sheet: SourceSheet, aliases: Mapping[str, str]
) -> None:
    for (row, column), stored in sheet.formulas.items():
        formula = _FILE_PREFIX.sub(r"\1", stored) if "_xl" in stored else stored
        formula = with_excels_text(_with_whole_seconds(_without_percent_criteria(formula)))
        if aliases:
            formula = _WORD.sub(lambda word: aliases.get(word[0].upper(), word[0]), formula)
        # A formula that is refused leaves its cell empty, which counts as not computed.
        with contextlib.suppress(ironcalc.WorkbookError):
            if last := sheet.arrays.get((row, column)):
                width, height = last[1] - column + 1, last[0] - row + 1
                model.set_user_array_formula(index, row, column, width, height, formula)
            else:
                model.update_cell_with_formula(index, row, column, formula)
