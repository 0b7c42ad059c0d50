"""What the formats share: JSON records, times, and text in parts."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pytest_agentbench.authoring.conversation import Ran, Said
from pytest_agentbench.core.errors import ConfigError

Record = dict[str, Any]

MAX_BYTES = 256 * 2**20
_TEXT_PARTS = ("text", "input_text", "output_text")
_UNSEEN_PART = re.compile("think|reason|summary|tool")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


def load_records(path: Path) -> list[Record]:
    """The objects of a JSON Lines file or of a JSON list, or a document's only object."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ConfigError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a log.")
        records = _parse(path, data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise ConfigError(f"Cannot read the log {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text, so it is not a conversation log.") from None
    except (RecursionError, ValueError) as error:
        raise ConfigError(f"{path} cannot be read as JSON: {error}.") from None
    if not records:
        raise ConfigError(f"The log {path} is empty.")
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ConfigError(f"{path}: entry {number} is not a JSON object.")
    return records


def _parse(path: Path, text: str) -> list[Any]:
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    values: list[Any] = []
    position = 0
    while (gap := space.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            # Skipping the line could hide a change to a file.
            raise ConfigError(
                f"{path}, line {error.lineno}: not valid JSON ({error.msg}). "
                "If the program was still writing the log, copy it again."
            ) from None
        values.append(value)
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def moment(value: object) -> datetime | None:
    """ISO 8601, or Unix time in any unit from seconds to nanoseconds. No zone means UTC."""
    if value is None or value == "":
        return None
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str) and not re.fullmatch(r"\d+(\.\d+)?", value):
            time = datetime.fromisoformat(value)
            return time if time.tzinfo else time.replace(tzinfo=UTC)
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            seconds = float(value)
            scale = next((one for one in (1, 1e3, 1e6) if seconds / one < 1e11), 1e9)
            return datetime.fromtimestamp(seconds / scale, UTC)
    raise ValueError(f"the time {value!r:.60} is neither ISO 8601 nor Unix time")


def texts(content: object) -> list[str]:
    """The text parts of a message: not its images, reasoning or tool traffic."""
    if content is None:
        return []
    if isinstance(content, str):
        return [content]
    if isinstance(content, list):
        return [text for part in content for text in texts(part)]
    if isinstance(content, dict):
        if "parts" in content:
            return texts(content["parts"])
        kind = str(content.get("type", "text")).strip().lower()
        if not content.get("text") or content.get("thought") or _UNSEEN_PART.search(kind):
            return []
        if kind not in _TEXT_PARTS:
            raise ValueError(f"a part with text has the type {kind!r:.60}, not 'text'")
        return texts(content["text"])
    raise TypeError(f"a message's content is {content!r:.60}, not text or a list of parts")


def said(
    role: Literal["user", "assistant"], parts: Iterable[str], time: datetime | None
) -> list[Said]:
    """The message, or nothing when the user saw none of it."""
    shown = (_REMINDER.sub("", part) if role == "user" else part for part in parts)
    text = "\n\n".join(filter(None, map(str.strip, shown)))
    return [Said(role, text, time)] if text else []


def arguments_of(value: object) -> Record:
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def ran(tool: object, arguments: object, time: datetime | None) -> Ran:
    given = arguments_of(arguments)
    command = given.get("command") or given.get("cmd") or ""
    line = shlex.join(map(str, command)) if isinstance(command, list) else str(command)
    return Ran(str(tool), line, time)
