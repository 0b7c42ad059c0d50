"""The one place outside the plugin that borrows from pytest."""

from __future__ import annotations

import ast
from types import CodeType

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

FAILED = pytest.fail.Exception
SKIPPED = pytest.skip.Exception


def compile_with_rewriting(source: bytes, filename: str) -> CodeType:
    """Compile in memory, so that no __pycache__ appears in the task."""
    tree = ast.parse(source, filename)
    rewrite_asserts(tree, source, filename)
    return compile(tree, filename, "exec", dont_inherit=True)
