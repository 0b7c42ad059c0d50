"""Print, as JSON, what the installed pytest-agentbench offers to its users' programs.

interface.json is what this prints with the Python of an environment that has commit 89105a1.
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import re
import tempfile
import typing
from pathlib import Path
from unittest import mock

import pytest

from pytest_agentbench import cli
from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.core import config, hookspecs

PACKAGE = "pytest_agentbench"
MODULES = "", ".testing", ".artifacts.reader", ".artifacts.workbook", ".checks.types"
FIXTURES = "agent, sandbox, faults, noise, bench_task, bench_variant, bench_run"
CONSTANTS = "PATH", "TEXT", "REGEX", "FILE_ALIASES", "UNREAD_FORMULA", "Args", "Value"


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(PACKAGE)


def plain(value):
    """A default, unless its text would differ from one process to the next."""
    simple = str | bytes | int | float | tuple | list | dict | None
    return repr(value) if isinstance(value, simple) else "..."


def signature(function):
    """Each parameter as its kind, its name and, if it has one, its default."""
    return {
        "parameters": [
            f"{one.kind.name} {one.name} {'' if one.default is one.empty else plain(one.default)}"
            for one in inspect.signature(function).parameters.values()
        ]
    }


def members(kind):
    found = {}
    for base in filter(is_ours, reversed(kind.__mro__)):
        assigned = re.findall(r"\bself\.(\w+)(?=[^=\n(]* = )", inspect.getsource(base))
        for name in [*assigned, *inspect.get_annotations(base), *vars(base)]:
            if not name.startswith("_") or name in ("__call__", "__enter__", "__exit__"):
                member = getattr(kind, name, None)
                is_method = inspect.isroutine(member) and callable(member)
                found[name] = signature(member) if is_method else {}
    return found


def classes_in(hint):
    if inspect.isclass(hint) and is_ours(hint):
        yield hint
    for inner in typing.get_args(hint):
        yield from classes_in(inner)


def describe_class(kind):
    described = {"members": members(kind)}
    if getattr(kind, "_is_protocol", False):
        return {"protocol": described["members"]}
    if issubclass(kind, BaseException):
        return described | {"bases": {base.__name__: {} for base in kind.__mro__}}
    # Users also read the objects in a field, such as a task's checks, whatever their class's name.
    with contextlib.suppress(NameError):
        for name, hint in typing.get_type_hints(kind).items():
            for inner in classes_in(hint):
                described["members"].get(name, {}).setdefault("members", {}).update(members(inner))
    return described | signature(kind)


def names(module):
    found = {}
    for name in getattr(module, "__all__", None) or vars(module):
        thing = getattr(module, name)
        defined = getattr(thing, "__module__", None) == module.__name__
        if name.startswith("_") or not (defined or name in CONSTANTS or hasattr(module, "__all__")):
            continue
        if inspect.isclass(thing):
            found[name] = describe_class(thing)
        else:
            found[name] = signature(thing) if inspect.isfunction(thing) else {}
    return found


def flags(actions):
    found = {}
    for place, action in enumerate(one for one in actions if not one.option_strings):
        found[f"argument {place}"] = action
    found |= {flag: action for action in actions for flag in action.option_strings}
    return {
        name: {
            "kind": type(action).__name__,
            "nargs": action.nargs,
            "default": plain(action.default),
            "needed": action.required,
            "choices": {str(choice): {} for choice in action.choices or ()},
        }
        for name, action in found.items()
    }


def parser_of(*command):
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        contextlib.suppress(SystemExit),
    ):
        cli.main([*command, "--help"])
    return print_help.call_args.args[0]


def commands():
    top = parser_of()._actions
    (listed,) = [one for one in top if isinstance(one, argparse._SubParsersAction)]
    found = {name: flags(parser_of(name)._actions) for name in listed.choices}
    return found | flags([one for one in top if one is not listed])


class PluginSpy:
    def __init__(self):
        self.fixtures = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        if is_ours(fixturedef.func):
            self.fixtures[fixturedef.argname] = {"scope": fixturedef.scope}
        return (yield)

    def pytest_sessionfinish(self, session):
        actions = session.config._parser.optparser._actions
        ours = re.compile("--(bench-|agent$|model$)").match
        self.flags = flags([one for one in actions if any(map(ours, one.option_strings))])


def plugin():
    spy = PluginSpy()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("test_it.py").write_text(f"def test_it({FIXTURES}): pass")
        with contextlib.redirect_stdout(io.StringIO()):
            pytest.main(
                ["--setup-plan", "--agent=noop", "--bench-sandbox=bubblewrap", "test_it.py"], [spy]
            )
    return {"flags": spy.flags, "fixtures": spy.fixtures}


def describe():
    readers = pytest_agentbench_readers()
    return {
        **plugin(),
        "modules": {
            PACKAGE + one: names(importlib.import_module(PACKAGE + one)) for one in MODULES
        },
        "hooks": {n: signature(f) for n, f in vars(hookspecs).items() if n.startswith(PACKAGE)},
        "commands": commands(),
        "config": {"schema": config._SCHEMA},
        "check types": {
            name: {"schema": kind.schema, "aliases": dict(kind.aliases)}
            for name, kind in pytest_agentbench_check_types().items()
        },
        "formats": {name: {one: {} for one in readers[name].suffixes} for name in readers},
    }


def lines(value, indent=""):
    """As JSON, with each part that is short enough on one line."""
    text = json.dumps(value, sort_keys=True)
    if len(text) < 160 or not isinstance(value, dict):
        return text
    inner = f"{indent} "
    items = (f"{inner}{json.dumps(key)}: {lines(value[key], inner)}" for key in sorted(value))
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


if __name__ == "__main__":
    print(lines(describe()))
