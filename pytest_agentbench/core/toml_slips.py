"""Causes of a TOML error that the parser's message does not name, since they come from pasting."""

import re

_SLIPS = (
    ("```", "This is a Markdown fence. Remove it."),
    ("[\xa0\u3000]", "The line has a no-break or full-width space. Use a plain one."),
    ("[“”‘’]", "The line has curly quotes. Use straight ones."),
)


def explained(error: Exception, text: str) -> str:
    place = re.search(r"at line (\d+), column (\d+)\)$", str(error))
    rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
    causes = (cause for pattern, cause in _SLIPS if re.match(pattern, rest))
    return f"{error}. {next(causes, 'Correct it.')}"
