"""Scripts for the built-in react agent."""

from pytest_agentbench.testing import Reply, ToolCall

USAGE = {"input_tokens": 900, "cached_tokens": 600, "cache_write_tokens": 100, "output_tokens": 100}
CALL_COST = (200 * 10 + 600 * 1 + 100 * 20 + 100 * 50) / 1e6


def bash(command):
    return Reply(tool_calls=[ToolCall("bash", {"command": command})], **USAGE)


SOLVES = [bash("echo 42 >/outputs/a.txt"), Reply("Done.", **USAGE)]


def configure(project, model, protocol="openai-chat", more=""):
    """Make the scripted model --model=m, with a price."""
    project.monkeypatch.setenv("M_KEY", model.api_key)
    url = model.env["ANTHROPIC_BASE_URL" if protocol == "anthropic" else "OPENAI_BASE_URL"]
    project.write(
        "agentbench.toml",
        f"""{more}
        [models.m]
        protocol = "{protocol}"
        base_url = "{url}"
        api_key_env = "M_KEY"
        price = {{ input = 10, cached = 1, cache_write = 20, output = 50 }}
        """,
    )
