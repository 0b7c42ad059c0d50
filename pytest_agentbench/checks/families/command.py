"""A command that must succeed on what the agent left."""

from __future__ import annotations

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import PATH, TEXT, Args, CheckType, arguments, expect

_SHOWN = 1500


def command(trial: Trial, args: Args) -> None:
    options = {name: args[name] for name in _OPTIONS if name in args}
    done = trial.run(args["run"], **options)
    printed = f"{done.stdout[-_SHOWN:]}{done.stderr[-_SHOWN:]}".strip()
    expect(
        done.exit_code == 0,
        f"expected {args['run']!r} to succeed, but it exited with status {done.exit_code}"
        + (f":\n{printed}" if printed else ""),
    )
    if "stdout" in args:
        wanted = str(args["stdout"])
        found = done.stdout[-_SHOWN:]
        expect(
            _lines(done.stdout) == _lines(wanted),
            f"expected {args['run']!r} to print {wanted!r}, but it printed {found!r}",
        )


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip().splitlines()]


_OPTIONS = {
    "cwd": TEXT,
    "files": PATH,
    "packages": {"type": "array", "items": {"type": "string", "minLength": 1}},
    "stdin": TEXT,
    "timeout": {"type": "number", "exclusiveMinimum": 0},
}
_SCHEMA = arguments(
    "run",
    run={"type": "string", "minLength": 1},
    stdout={"type": ["string", "integer"]},
    **_OPTIONS,
)
TYPES = {"command": CheckType(_SCHEMA, command, {"command": "run"})}
