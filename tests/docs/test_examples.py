"""The commands in each example's README, as they are written, with no key."""

import re

import pytest

from tests.support.guides import Shell
from tests.support.projects import REPOSITORY

# The first guide's test covers openai-agents.
EXAMPLES = ["langgraph", "mcp-stdio"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_replays_and_a_broken_tool_fails_its_gate(tmp_path, name):
    page = (REPOSITORY / "examples" / name / "README.md").read_text("utf-8")
    replay, broken = re.findall(r"```sh\n(.*?)```", page, re.S)
    shell = Shell(tmp_path, name)
    assert "Gate passed\n" in shell.run(f"{replay.strip()} --bench-replay-mode=strict")
    named = re.search(r"check\s+`(\w+)`:", page)[1]
    output = shell.run(broken, status=1)
    assert re.search(rf"Newly failing \(1\):\n.*, repeat 1: {named} ", output), output
