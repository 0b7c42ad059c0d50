import pytest

from pytest_agentbench import load_task
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.links import link_warnings
from tests.support.projects import EXISTS, write

SHOP = "services:\n  shop: {command: serve, port: 80%s}"


def load(folder, files):
    usual = {"instruction.md": "Do it.", "evaluator/checks.yaml": {"checks": [EXISTS]}}
    for name, content in (usual | files).items():
        write(folder / name, content)
    return load_task(folder)


def test_messages_stay_as_they_were_typed(tmp_path):
    text = "turns:\r\n- yes\r\n- 007\r\n- One more thing: use blue\r\n- message: 12.50\r\n"
    user = load(tmp_path, {"User.YML": text.encode("utf-8-sig")}).user
    assert [one.text for one in user.turns] == ["yes", "007", "One more thing: use blue", "12.50"]


def test_facts_stay_as_they_were_typed(tmp_path):
    text = "goal: A refund\nknows:\n- order: 0012\n- price: 12.50\n- member: no\n- Plain."
    user = load(tmp_path, {"user.yaml": text}).user
    assert user.knows == ("order: 0012", "price: 12.50", "member: no", "Plain.")


def test_each_way_to_name_a_turns_files(tmp_path):
    given = ["later", ["later/a.txt"], {"/workspace/in/b.txt": "later/a.txt"}, "workspace_seed/c"]
    turns = [{"message": "Here.", "files": one} for one in given]
    task = load(
        tmp_path, {"user.yaml": {"turns": turns}, "later/a.txt": "", "workspace_seed/c": ""}
    )
    assert [one.files[0][0] for one in task.user.turns] == ["", "a.txt", "in/b.txt", "c"]
    assert ["can read it from the start" in one for one in link_warnings(task)] == [True]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("user.yaml", "", "needs turns"),
        ("user.yaml", "knows: [a]", "needs turns"),
        ("user.yaml", "turns: []", "turns must not be empty"),
        ("user.yaml", "turns: [a]\ngoal: b", "has both turns and goal"),
        ("user.yaml", "turns: [{files: a}]", r"turns\[0\].message is missing"),
        ("user.yaml", "turns: [{mesage: Hello}]", "Did you mean 'message'"),
        ("user.yaml", "turns: [{message: a, files: none}]", "names none, which is not there"),
        ("user.yaml", "turns: [{message: a, files: ../x}]", "must be a path inside the task"),
        ("user.yaml", "goal: a\nmax_turns: 0", "max_turns must be at least 1"),
        ("task.yaml", "services: {shop: {command: a}}", "services.shop.port is missing"),
        ("task.yaml", (SHOP % "").replace("shop", "My Shop"), "the name is its host's too"),
        ("task.yaml", SHOP % ", files: none", "services.shop.files names none"),
        ("task.yaml", SHOP % ", files: instruction.md", "Name its folder"),
        ("task.yaml", "environment: {setup: none.sh}", "environment.setup names none.sh"),
        ("network_faults.yaml", "http_faults: [{kind: http_503, service: a}]", "no service 'a'"),
        (
            "network_faults.yaml",
            "http_faults: [{kind: 503, service: a}]",
            "must be one of http_429, http_503",
        ),
    ],
)
def test_a_mistake_is_named(tmp_path, name, text, message):
    with pytest.raises(TaskError, match=message):
        load(tmp_path, {name: text})
