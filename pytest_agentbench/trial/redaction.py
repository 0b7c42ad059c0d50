"""Taking the values of ``pass_env`` out of what is stored."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# A shorter value is a setting, not a secret, and would match all over the deliverables.
_SHORTEST = 8


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted((s for s in secrets if len(s) >= _SHORTEST), key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "*" * len(secret))
        return text

    def data(self, value: Any) -> Any:
        """The free text in a record."""
        for key in ("reason", "agent_reason"):
            value[key] = value[key] and self.text(value[key])
        for check in value["checks"]:
            check["detail"] = self.text(check["detail"])
        return value

    def folder(self, folder: Path) -> None:
        for path in folder.rglob("*") if self._secrets else ():
            if path.is_file() and path.stat().st_size:
                self._file(path)

    def _file(self, path: Path) -> None:
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            for secret in map(os.fsencode, self._secrets):
                end = 0
                while (start := content.find(secret, end)) >= 0:
                    end = start + len(secret)
                    content[start:end] = b"*" * len(secret)
