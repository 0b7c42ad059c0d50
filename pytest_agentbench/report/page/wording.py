"""Messages that were written for the terminal, in the page's words."""

from __future__ import annotations

import re

from pytest_agentbench.report.assertions import plain_assertion
from pytest_agentbench.report.page.trials import clip

_ROOT = re.compile(r"\brun_(outputs|workspace|logs|services)\b")


def plain_words(text: object, most: int = 4_000) -> str:
    """With one name for each folder: the one that it has in the sandbox and on disk."""
    return "" if text is None else _ROOT.sub(r"\1", plain_assertion(clip(text, most)))
