import pytest

from pytest_agentbench.core.config import load_config
from pytest_agentbench.core.errors import ConfigError, TaskError
from pytest_agentbench.tasks.harbor.settings import _read_toml


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```toml\njudge = "glm"\n```', r"line 1, column 1\)\. This is a Markdown fence"),
        ('# a\r\njudge =\xa0"glm"', r"line 2, column 8\)\. The line has a no-break"),
        ("judge = “glm”", "curly quotes"),
        ('judge = "“a”" b', r"\)\. Correct it"),
        ("judge = [", r"end of document\)\. Correct it"),
    ],
)
def test_a_slip_of_pasting_is_named(tmp_path, text, cause):
    (file := tmp_path / "agentbench.toml").write_bytes(text.encode())
    with pytest.raises(ConfigError, match=cause):
        load_config(tmp_path)
    with pytest.raises(TaskError, match=cause):
        _read_toml(file)
