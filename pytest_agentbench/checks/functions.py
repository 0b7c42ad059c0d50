"""Listing and loading the check_* functions of a task's evaluator/checks.py."""

from __future__ import annotations

import ast
import inspect
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pytest_agentbench.checks.rewriting import RewriteAsserts, compile_with_rewriting
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.errors import TaskError

PREFIX = "check_"
CheckFunction = TypeVar("CheckFunction", bound=Callable[..., object])


def required(check: CheckFunction) -> CheckFunction:
    """Mark a check_* function, so that its failure in any trial fails the gate."""
    vars(check)["required"] = True
    return check


def declared(path: Path) -> list[str]:
    """The names of the check functions, found without running the file."""
    try:
        tree = ast.parse(path.read_bytes(), str(path))
        # Some mistakes, such as a stray return, show only when the tree is compiled.
        compile(tree, str(path), "exec", dont_inherit=True)
    except SyntaxError as error:
        raise TaskError(f"{path}, line {error.lineno}: {error.msg}. Fix the syntax.") from None
    except (OSError, ValueError) as error:
        raise TaskError(f"{path} cannot be read ({error}). Save it as UTF-8.") from None
    names: list[str] = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if not node.name.startswith(PREFIX):
                continue
            if problem := _problem(node, names):
                raise TaskError(f"{path}, line {node.lineno}: {node.name} {problem}")
            names.append(node.name)
    return names


def _problem(node: ast.FunctionDef | ast.AsyncFunctionDef, earlier: list[str]) -> str | None:
    positional = len(node.args.posonlyargs) + len(node.args.args)
    if node.name in earlier:
        return "is defined twice, so the first would never run. Rename one."
    if isinstance(node, ast.AsyncFunctionDef):
        return "is async. Make it a plain function."
    if not node.decorator_list and (not positional or positional - len(node.args.defaults) > 1):
        return f"must take one argument. Write def {node.name}(trial), or rename it if a helper."
    return None


@contextmanager
def loaded(
    path: Path, rewrite: RewriteAsserts | None
) -> Iterator[dict[str, Callable[[Trial], object]]]:
    """Run the file afresh, so that trials share no state, and give its check functions."""
    names = declared(path)
    module = ModuleType(f"agentbench_checks_{uuid.uuid4().hex}")
    module.__file__ = str(path)
    # Dataclasses look their module up here.
    sys.modules[module.__name__] = module
    try:
        exec(compile_with_rewriting(path.read_bytes(), str(path), rewrite), vars(module))
        yield {
            name: value
            for name, value in vars(module).items()
            if name in names or (name.startswith(PREFIX) and _is_own(value, module))
        }
    finally:
        del sys.modules[module.__name__]


def _is_own(value: object, module: ModuleType) -> bool:
    """An imported function, such as subprocess.check_output, is not a check."""
    function = getattr(value, "func", value)
    return inspect.isfunction(function) and function.__module__ == module.__name__
