"""Interpreting a lambda such as ``lambda x: float(x) > 10``. It has no loops, and no eval."""

from __future__ import annotations

import ast
import operator as op
from typing import Any

from pytest_agentbench.core.errors import TaskError

_LONGEST = 2000
_FUNCTIONS: dict[str, Any] = {
    one.__name__: one for one in (float, int, str, bool, len, abs, min, max, round)
}
_METHODS = (
    "strip lstrip rstrip lower upper startswith endswith replace split count find "
    "isdigit isalpha isnumeric"
)
_OPERATORS: dict[type, Any] = {
    ast.Add: op.add,
    ast.Sub: op.sub,
    ast.Mult: op.mul,
    ast.Div: op.truediv,
    ast.FloorDiv: op.floordiv,
    ast.Mod: op.mod,
    ast.Pow: op.pow,
    ast.USub: op.neg,
    ast.UAdd: op.pos,
    ast.Not: op.not_,
    ast.Eq: op.eq,
    ast.NotEq: op.ne,
    ast.Lt: op.lt,
    ast.LtE: op.le,
    ast.Gt: op.gt,
    ast.GtE: op.ge,
    ast.Is: op.is_,
    ast.IsNot: op.is_not,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_SYNTAX = (
    ast.Constant,
    ast.Load,
    ast.BoolOp,
    ast.boolop,
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.IfExp,
    ast.Call,
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.Subscript,
    ast.Slice,
    *_OPERATORS,
)


class Comparator:
    def __init__(self, source: str) -> None:
        self._source = source
        try:
            tree = ast.parse(source.strip(), mode="eval").body if len(source) <= _LONGEST else None
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            tree = None
        if not isinstance(tree, ast.Lambda) or len(tree.args.args) != 1:
            raise self._refusal(f"is not a lambda of one argument within {_LONGEST} characters")
        self._name, self._body = tree.args.args[0].arg, tree.body
        for node in ast.walk(tree.body):
            if isinstance(node, ast.Name):
                known = node.id in (self._name, *_FUNCTIONS)
            elif isinstance(node, ast.Attribute):
                known = node.attr in _METHODS.split()
            else:
                known = isinstance(node, _SYNTAX)
            if not known:
                raise self._refusal(f"may not use {ast.unparse(node) or type(node).__name__}")

    def holds(self, text: str) -> bool:
        try:
            return bool(self._value(self._body, text))
        except (ValueError, IndexError, ArithmeticError):
            return False
        except (TypeError, AttributeError, RecursionError) as error:
            raise self._refusal(f"cannot run on a cell's text ({error})") from None

    def _refusal(self, cause: str) -> TaskError:
        return TaskError(
            f"the comparator {self._source[:200]!r} {cause}. Write one such as "
            "'lambda x: float(x) > 10', or use checks.py."
        )

    def _value(self, node: Any, text: str) -> Any:  # noqa: C901
        def of(inner: Any) -> Any:
            return None if inner is None else self._value(inner, text)

        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return text if node.id == self._name else _FUNCTIONS[node.id]
            case ast.BoolOp():
                for part in node.values:
                    if bool(result := of(part)) == isinstance(node.op, ast.Or):
                        break
                return result
            case ast.UnaryOp():
                return _OPERATORS[type(node.op)](of(node.operand))
            case ast.BinOp():
                left, right = of(node.left), of(node.right)
                if not isinstance(node.op, ast.Add):
                    # Only numbers, and only small results: 9**9**9 and "a" * 10**12 are cut short.
                    left, right = +left, +right
                    left = float(left) if isinstance(node.op, ast.Pow) else left
                return _OPERATORS[type(node.op)](left, right)
            case ast.Compare():
                left = of(node.left)
                for sign, part in zip(node.ops, node.comparators, strict=True):
                    if not _OPERATORS[type(sign)](left, left := of(part)):
                        return False
                return True
            case ast.IfExp():
                return of(node.body if of(node.test) else node.orelse)
            case ast.Subscript():
                return of(node.value)[of(node.slice)]
            case ast.Slice():
                return slice(of(node.lower), of(node.upper), of(node.step))
            case ast.Attribute():
                return getattr(of(node.value), node.attr)
            case ast.Call():
                function, given = of(node.func), [of(one) for one in node.args]
                is_replace = getattr(function, "__name__", "") == "replace"
                if is_replace and len(function.__self__) * len(given[1]) > 10**7:
                    raise self._refusal("builds too long a text")
                if function is round and given[1:] and abs(given[1] or 0) > 400:
                    raise self._refusal("rounds to too many places")
                return function(*given)
        kind: Any = {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)]
        return kind(map(of, node.elts))
