"""The manual's tables agree with the code."""

import argparse
import importlib
import pkgutil
import re
import tomllib
from dataclasses import fields

from pytest_agentbench import cli
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.core import config
from pytest_agentbench.results.record import TrialRecord
from tests.support.projects import REPOSITORY


def read(page):
    return (REPOSITORY / "docs" / page).read_text("utf-8")


def table(page, heading):
    """Each row below a heading, as the first words of the code spans in each of its cells."""
    section = read(page).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [re.split(r"(?<= )\|", line) for line in section.splitlines() if line.startswith("| `")]
    return [[set(re.findall(r"`([^` ]+)[^`]*`", cell)) for cell in row] for row in rows]


def first_column(page, heading):
    return {name for row in table(page, heading) for name in row[0]}


def toml_example(page):
    return tomllib.loads(re.search(r"```toml\n(.*?)```", read(page), re.S)[1])


def test_pytest_options(pytester):
    shown = pytester.runpytest_subprocess("--help").stdout.str()
    ours = shown.split("\nagent tasks:\n")[1].split("\n\n")[0]
    options = set(re.findall(r"(?m)^  (--[\w-]+)", ours))
    assert first_column("reference/options.md", "pytest options") == options


def test_subcommands_and_their_options():
    commands = {}
    for module in pkgutil.iter_modules(cli.__path__):
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"{cli.__name__}.{module.name}").add_arguments(parser)
        commands[module.name] = set(re.findall(r"--[\w-]+", parser.format_usage()))
    rows = table("reference/options.md", "The agentbench command")
    listed = {name: row[1] for row in rows for name in row[0]}
    assert listed == commands


def test_check_types_and_their_arguments():
    listed = {name: row[1] for row in table("reference/checks.md", "Types") for name in row[0]}
    assert listed == {
        name: set(kind.schema.get("properties", ())) - {"doc_type"}
        for name, kind in pytest_agentbench_check_types().items()
    }


def test_configuration_keys():
    keys = config._SCHEMA["properties"]
    example = toml_example("reference/configuration.md")
    assert set(example) == set(keys)
    assert set(example["network"]) == set(keys["network"]["properties"])
    agent = first_column("reference/configuration.md", "Agents")
    assert agent == set(keys["agents"]["additionalProperties"]["properties"])
    model = set(toml_example("reference/models.md")["models"]["local"])
    model |= first_column("reference/models.md", "What a table can state")
    assert model == set(keys["models"]["additionalProperties"]["properties"])


def test_fields_of_the_record():
    listed = first_column("reference/run-directory.md", "The record")
    assert listed == {field.name for field in fields(TrialRecord)}


def test_layers():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))
    (layers,) = [c["layers"] for c in project["tool"]["importlinter"]["contracts"] if "layers" in c]
    listed = [row[0] for row in table("internals/development.md", "Layout")]
    assert listed == [set(layer.split(" | ")) for layer in layers]


def test_the_walk_through_the_code_names_only_what_the_code_has():
    files = REPOSITORY.glob("pytest_agentbench/**/*.py")
    source = "\n".join(file.read_text("utf-8") for file in files)
    defined = set(re.findall(r"(?m)^ *(?:def|class) (\w+)", source))
    assert set(re.findall(r"`(\w+)`", read("internals/trial.md"))) <= defined
