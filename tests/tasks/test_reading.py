import os
import random

import pytest

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.reading import MAX_BYTES, parse_yaml, read_json, read_text, read_yaml

BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_byte_order_marks_and_line_ends(tmp_path, encoding, ending):
    file = tmp_path / "file"
    file.write_bytes(f'\ufeff{{"名":{ending} "é"}}'.encode(encoding))
    assert read_text(file) == '{"名":\n "é"}'
    assert read_json(file) == read_yaml(file) == {"名": "é"}


@pytest.mark.parametrize(
    ("read", "content", "expected"),
    [
        (read_text, "a\n报告".encode("gbk"), "line 2: not valid UTF-8.*GBK.*Save it as UTF-8"),
        (read_text, "a: b".encode("utf-16-le"), "UTF-16 with no byte order mark"),
        (read_text, b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (read_text, b"a" * (MAX_BYTES + 1), "over the limit of 4 MiB"),
        (read_json, b'{\n"a": 1,}', "line 2: not valid JSON"),
        (read_json, b'{"a": 1, "a": 2}', "'a' is given twice"),
        (read_json, b"[NaN]", "NaN is not a finite number"),
        (read_json, b"[" * 200_000, "nested too deeply"),
        (read_yaml, b"a:\n\tb: 1", "line 2: YAML cannot be indented with tabs"),
        (read_yaml, "a:\xa01\nb: 2".encode(), "line 1: this has a no-break"),
        (read_yaml, "a: 1\nb：2\nc: 3".encode(), "line 2: this key has a full-width colon"),
        (read_yaml, b"```yaml\na: 1\n```", "line 1: this is a Markdown fence"),
        (read_yaml, b"a: 1\nb: \x07", "line 2: YAML allows no character U.0007"),
        (read_yaml, b"a: !!python/name:os.system x", "as a tag"),
        (read_yaml, b"a: {{name}}", "a key must be text"),
        (read_yaml, b"a: 1\n---\nb: 2", "single document"),
        (read_yaml, b"- " * 200_000, "nested too deeply"),
        (read_yaml, b"&a [*a]", "nested too deeply"),
        (read_yaml, BOMB.encode(), "too large once its aliases are filled in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(tmp_path, read, content, expected):
    (tmp_path / "sample").write_bytes(content)
    with pytest.raises(TaskError, match=f"sample.*{expected}"):
        read(tmp_path / "sample")


def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(TaskError, match="not a regular file"):
        read_text(tmp_path / "pipe")


def test_any_text_is_parsed_or_refused(tmp_path):
    pieces = [*"\n\t[]{},'\"#|>?\\", "- ", "a: ", "description: ", "<<: ", "&x ", "*x", "!", "1"]
    chance = random.Random(1)
    refused = 0
    for _ in range(3000):
        try:
            parse_yaml("".join(chance.choices(pieces, k=chance.randint(1, 8))), tmp_path)
        except TaskError:
            refused += 1
    assert 0 < refused < 3000
