import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentbench.core.config import Config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.models.spec import Model, resolve_model

CONFIG = Config(
    Path(),
    models={
        "local": {"base_url": "http://127.0.0.1:8000/v1/"},
        "keyed": {"base_url": "https://a.test/v1", "api_key_env": "K", "protocol": "anthropic"},
        "pasted": {"base_url": "https://a.test", "api_key_env": "sk-secret"},
    },
)


def test_providers_have_default_urls_and_names_may_hold_slashes():
    model = resolve_model("openai/org/m", CONFIG, {"OPENAI_API_KEY": " secret\r\n"})
    assert model == Model(
        "openai/org/m", "openai-chat", "org/m", "https://api.openai.com/v1", "secret"
    )
    assert "secret" not in repr(model)
    environ = {"ANTHROPIC_API_KEY": "k", "ANTHROPIC_BASE_URL": ""}
    assert resolve_model("anthropic/m", CONFIG, environ).base_url == "https://api.anthropic.com"


def test_a_table_takes_no_key_that_it_does_not_name():
    model = resolve_model("local", CONFIG, {"OPENAI_API_KEY": "other"})
    assert model == Model("local", "openai-chat", "local", "http://127.0.0.1:8000/v1", None)


def test_urls_are_taken_as_people_paste_them():
    environ = {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://a.test/v1/chat/completions"}
    assert resolve_model("openai/m", CONFIG, environ).base_url == "https://a.test/v1"
    assert resolve_model("keyed", CONFIG, {"K": "k"}).base_url == "https://a.test"


@pytest.mark.parametrize(
    ("label", "environ", "expected"),
    [
        ("locl", {}, "Did you mean 'local'"),
        ("opneai/m", {}, "Did you mean 'openai/m'"),
        ("openai/", {}, "unknown model"),
        ("openai/m", {}, "Set OPENAI_API_KEY"),
        ("keyed", {"K": " "}, "Set K"),
        ("keyed", {"K": "secret\nmore"}, "line break"),
        ("pasted", {}, "name of an environment variable"),
        ("openai/m", {"OPENAI_BASE_URL": "localhost:8000"}, "OPENAI_BASE_URL must be"),
        ("openai/m", {"OPENAI_BASE_URL": "http://a.test:port"}, "OPENAI_BASE_URL must be"),
        ("openai/m", {"OPENAI_BASE_URL": "http://me:secret@a.test"}, "password"),
    ],
)
def test_a_mistake_is_one_line_without_secrets(label, environ, expected):
    with pytest.raises(ConfigError, match=expected) as caught:
        resolve_model(label, CONFIG, environ)
    assert "\n" not in str(caught.value) and "secret" not in str(caught.value)


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, pytest_agentbench.gateway.gateway, pytest_agentbench.judging.judge, "
        "pytest_agentbench.testing, pytest_agentbench.models.prices\n"
        "heavy = {'aiohttp', 'openai', 'anthropic', 'pytest', 'genai_prices'}\n"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
