import json

import pytest

from pytest_agentbench import load_task
from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel
from tests.support.endpoints import in_order

PASSWORD = "k9Zr4TqLw72x"
MESSAGES = [
    {"role": "user", "content": "I am Marisol. Look around."},
    {"role": "assistant", "content": "One list.", "tool_calls": [{"name": "glob"}]},
    {"role": "user", "content": f"Sum the list. It opens with {PASSWORD}"},
    {"role": "assistant", "content": "LATER: it is 12."},
    {"role": "user", "content": "In euros, for Marisol."},
    {"role": "assistant", "content": "LATER: 11 euros."},
]


@pytest.fixture
def reconstruct(project, tmp_path, capsys):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/Marisol.txt").write_text(f'password = "{PASSWORD}"\n')
    (tmp_path / "work/blob.bin").write_bytes(bytes(range(256)))

    def run(*options, messages=MESSAGES):
        log = tmp_path / "log.json"
        log.write_text(json.dumps(messages))
        places = [f"--workspace={tmp_path / 'work'}", f"--out={tmp_path / 'tasks/sum'}"]
        status = main(["reconstruct", str(log), *places, "--redact=Marisol", *options])
        return status, "".join(capsys.readouterr())

    return run


def test_turns_are_merged_and_nothing_private_or_later_is_written(reconstruct, tmp_path):
    status, said = reconstruct("--request=2-3")
    task = tmp_path / "tasks/sum"
    assert status == 0
    assert "agentbench draft" in said
    assert "blob.bin" in said.partition("Not screened")[2]
    history = json.loads((task / "session_chat_history.json").read_text())
    assert [one["role"] for one in history] == ["user", "assistant"]
    name = history[0]["content"].split()[2].rstrip(".")
    password = (task / f"workspace_seed/{name}.txt").read_text().split('"')[1]
    assert (name, password) != ("Marisol", PASSWORD)
    for file in filter(lambda path: path.is_file(), task.rglob("*")):
        assert not any(
            word.encode() in file.read_bytes() for word in (PASSWORD, "Marisol", "LATER")
        )
    (task / "evaluator").mkdir()
    (task / "evaluator/checks.yaml").write_text("checks: [{id: a, type: file_exists, path: a}]")
    loaded = load_task(task)
    assert not loaded.warnings
    expected = f"Sum the list. It opens with {password}\n\nIn euros, for {name}."
    assert loaded.instruction.strip() == expected


def test_a_model_sees_only_screened_user_turns(reconstruct, project, tmp_path):
    answers = [{"first": 2, "last": 9}, {"first": 2, "last": 3}, {"instruction": "Sum in euros."}]
    with ScriptedModel(in_order(*map(json.dumps, answers))) as model:
        project.use(model)
        status, said = reconstruct("--model=openai/m")
    assert (status, len(model.requests)) == (0, 3)
    assert "--request 2-3" in said
    sent = repr(model.requests)
    assert "In euros" in sent
    assert not any(word in sent for word in ("LATER", "Marisol", PASSWORD))
    assert (tmp_path / "tasks/sum/instruction.md").read_text() == "Sum in euros.\n"
    provenance = json.loads((tmp_path / "tasks/sum/provenance.json").read_text())
    assert provenance["model_written"] == {"instruction.md": "openai/m"}


@pytest.mark.parametrize(
    ("options", "messages", "status", "words"),
    [
        ([], MESSAGES, 0, "  3  In euros"),
        (["--request=3-2"], MESSAGES, 4, "from 1 to 3"),
        (["--request=1"], MESSAGES[:2], 4, "single request. --allow-thin"),
        (["--request=1"], MESSAGES[2:], 4, "no tool call. --allow-thin"),
        (["--allow-thin"], MESSAGES[:2], 0, "Choose with --request"),
        (["--request=1", "--drop=../x"], MESSAGES, 4, "inside the workspace"),
    ],
)
def test_nothing_is_written(reconstruct, tmp_path, options, messages, status, words):
    result = reconstruct(*options, messages=messages)
    assert result[0] == status
    assert words in result[1]
    assert not (tmp_path / "tasks/sum").exists()


def test_an_existing_folder_is_left_alone(reconstruct, tmp_path):
    (tmp_path / "tasks/sum").mkdir(parents=True)
    assert "exists already" in reconstruct("--request=1")[1]
    assert not any((tmp_path / "tasks/sum").iterdir())
