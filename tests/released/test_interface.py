"""A program that was written against the first release still finds all that it used."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface.json").read_text())
# An argument that was needed may become optional.
WIDENINGS = [("nargs", None, "?"), ("needed", True, False)]


def lost(old, new, where):
    """Yield each thing that ``old`` offers and ``new`` does not."""
    for key, before in old.items():
        place = f"{where} {key}"
        if key not in new:
            yield f"{place} is gone"
        elif key == "parameters" and isinstance(before, list):
            yield from (f"{where}: {one}" for one in unbound(before, new[key]))
        elif key == "schema" and "type" in before:
            yield from narrowed(before, new[key], where)
        elif key == "protocol" and before and before != new[key]:
            yield f"{where}, which users implement, asks for {new[key]} in place of {before}"
        elif isinstance(before, dict):
            yield from lost(before, new[key], place)
        elif (key, before, new[key]) in WIDENINGS:
            continue
        elif before != new[key]:
            yield f"{place} is {new[key]!r}, and was {before!r}"
    for key in new.keys() - old.keys():
        if isinstance(new[key], dict) and new[key].get("needed") is True:
            yield f"{where} needs {key}"


def unbound(old, new):
    old, new = ([one.split(" ", 2) for one in side] for side in (old, new))
    now = {name: (place, kind, default) for place, (kind, name, default) in enumerate(new)}
    for place, (kind, name, default) in enumerate(old):
        if name not in now:
            yield f"{name} is gone"
            continue
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD"):
            yield f"{name} is {new_kind}"
        elif kind.startswith("POSITIONAL") and place != new_place:
            yield f"{name} has moved"
        elif default not in ("", new_default):
            yield f"{name} has the default {new_default!r}, and had {default!r}"
    for name, (_, kind, default) in now.items():
        if not default and not kind.startswith("VAR_"):
            yield f"{name} is new and has no default"


def narrowed(old, new, where):
    """Yield each way in which the JSON Schema ``new`` may refuse what ``old`` took."""
    for name, inner in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from narrowed(inner, new["properties"][name], f"{where}.{name}")
        else:
            yield f"{where}.{name} is gone"
    for key in new.keys() - {"properties", "description"}:
        before, now = old.get(key), new[key]
        if isinstance(before, dict) and isinstance(now, dict):
            yield from narrowed(before, now, f"{where}.*")
        elif key == "pattern" and "string" not in old.get("type", "string"):
            continue
        elif key == "required":
            yield from (f"{where} needs {name}" for name in now if name not in (before or ()))
        elif key in ("enum", "type", "anyOf") and before:
            before, now = (one if isinstance(one, list) else [one] for one in (before, now))
            yield from (f"{where} refuses {one}" for one in before if one not in now)
        elif before != now:
            yield f"{where} has the {key} {now!r}, and had {before!r}"


@pytest.fixture(scope="module")
def today():
    command = [sys.executable, HERE / "describe.py"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_nothing_that_was_released_is_lost(today):
    assert list(lost(RELEASED, today, "")) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"load_task"', '"read_task"'),
        ("POSITIONAL_OR_KEYWORD tool_calls", "KEYWORD_ONLY tool_calls"),
        (
            '"POSITIONAL_OR_KEYWORD tool_calls',
            '"POSITIONAL_OR_KEYWORD new 1", "POSITIONAL_OR_KEYWORD tool_calls',
        ),
        ('"--bench-repeats"', '"--bench-times"'),
        ('"bench_run"', '"run"'),
        ('"allow_hosts"', '"hosts"'),
        ('"openai-responses"', '"responses"'),
        ('"required": ["command"', '"required": ["image", "command"'),
        ('"protocol": {"name"', '"protocol": {"more": {}, "name"'),
        ('"docx"', '"word"'),
    ],
)
def test_a_break_is_noticed(before, after):
    broken = json.loads(json.dumps(RELEASED).replace(before, after))
    assert list(lost(RELEASED, broken, ""))
