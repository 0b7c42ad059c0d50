"""What a check function borrows from pytest: its outcomes, and asserts that explain themselves."""

from __future__ import annotations

import ast
from collections.abc import Callable
from types import CodeType

import pytest

FAILED = pytest.fail.Exception
SKIPPED = pytest.skip.Exception

RewriteAsserts = Callable[[ast.Module, bytes, str], None]
"""pytest has no public name for this function, so the plugin hands it down."""


def compile_with_rewriting(
    source: bytes, filename: str, rewrite: RewriteAsserts | None
) -> CodeType:
    """Compile in memory, so that no __pycache__ appears in the task."""
    tree = ast.parse(source, filename)
    if rewrite:
        rewrite(tree, source, filename)
    return compile(tree, filename, "exec", dont_inherit=True)
