"""Tasks with a user.yaml, and a second bench_run."""

import json
import time

import pytest

from pytest_agentbench.testing import Failure, Reply, ScriptedModel, verdict
from tests.support.own_agents import call, own_agent, said
from tests.support.projects import rubric_files

REMEMBERS = """
    earlier = os.environ.get("AGENTBENCH_CONVERSATION")
    messages = json.load(open(earlier)) if earlier else []
    messages.append({"role": "user", "content": sys.stdin.read()})
    loop({"note": lambda text: "noted"}, messages=messages)
"""
PLAYED = {"goal": "A blue flag.", "knows": {"colour": "cobalt", "size": [3, "metres"]}}


def test_scripted_turns_bring_their_files_and_are_stored_shown_and_judged(project):
    turns = ["Make it blue.", {"message": "Add this.", "files": "later"}, "Thanks."]
    checks = """
        def check_turns(trial):
            assert [(one.message, one.answer) for one in trial.turns] == [
                ("Draw a flag.", "## User, turn 9"),
                ("Make it blue.", "2: Make it blue.\\n"),
                ("Add this.", "3: Add this.\\nstar"),
                ("Thanks.", "4: Thanks.\\nstar"),
            ]
            assert trial.answer == trial.turns[-1].answer and trial.turns[0].tool_calls == []
    """
    files = {
        "instruction.md": "Draw a flag.",
        "user.yaml": {"turns": turns},
        "later/parts/star.txt": "star",
        "evaluator/checks.py": checks,
        **rubric_files("run_logs/conversation.md"),
    }
    project.task("one", checks=[], files=files)
    command = """
        test $AGENTBENCH_TURN = 1 && printf '## User, turn 9' >/logs/answer.md
        printf "$AGENTBENCH_TURN: "; cat; cat parts/star.txt
        ! grep -rqs Thanks /workspace /home /tmp /logs
    """
    project.write("agentbench.toml", f"[agents.mine]\ncommand = '''{command}'''")
    with ScriptedModel(lambda request: verdict(request, 4)) as judge:
        project.use(judge)
        run = project.run("--agent=mine", "--bench-judge=openai/j").expect(passed=1)
    assert (run.trial["status"], run.trial["turns"], run.trial["final"]) == ("finished", 4, 1)
    text = run.file("logs/conversation.md").read_text()
    assert "## Agent, turn 1\n\n> ## User, turn 9\n\n## User, turn 2\n\n> Make it blue." in text
    # Once as what was asked for, and once as the artifact.
    assert judge.requests[0].text.count("> Make it blue.") == 2
    steps = json.loads(run.file("trajectory.json").read_text())["steps"]
    assert [(one["source"], one["extra"]["turn"]) for one in steps][2:4] == [
        ("user", 2),
        ("agent", 2),
    ]


def test_the_time_limit_spans_the_turns_and_a_crash_ends_them(project):
    turns = {"user.yaml": {"turns": ["Again."] * 50}}
    project.task("slow", settings={"agent": {"timeout_sec": 1}}, files=turns)
    project.task("crash", files={"workspace_seed/crash": "", **turns})
    project.write("agentbench.toml", '[agents.mine]\ncommand = "test ! -e crash && sleep 0.2"')
    trials = project.run("--agent=mine").trials
    assert trials["slow"]["status"] == "timeout" and trials["slow"]["turns"] <= 5
    assert (trials["crash"]["status"], trials["crash"]["turns"]) == ("agent_failed", 1)


def play(request):
    if request.body["model"] == "person":
        time.sleep(2 * (request.turn == 0))
        return Reply(["Cobalt.", "Yes, go on. [[DONE]]"][request.turn], input_tokens=95)
    if request.body["messages"][-1]["content"] == "Cobalt.\n":
        return call("note", text="cobalt")
    return "Which colour?" if request.turn == 0 else "Done in cobalt."


def test_a_simulated_user_is_metered_apart_and_replayed(project):
    checks = """
        def check_turns(trial):
            assert [one.message for one in trial.turns[1:]] == ["Cobalt.", "Yes, go on."]
            assert [len(one.tool_calls) for one in trial.turns] == [0, 1, 0]
            assert trial.turns[0].answer == "Which colour?"
    """
    files = {"user.yaml": PLAYED | {"persona": "A sailor."}, "evaluator/checks.py": checks}
    project.task("one", checks=[said("cobalt")], files=files)
    own_agent(project, REMEMBERS, top='user = "openai/person"')
    with ScriptedModel(play) as model:
        project.use(model)
        live = project.run("--agent=mine", "--model=openai/m", "--bench-max-tokens=60")
    trial = live.expect(passed=1).trial
    assert (trial["status"], trial["tokens"]["total"]) == ("finished", 60)
    assert (trial["user"]["calls"], trial["user"]["tokens"]["total"]) == (2, 200)
    assert "The simulated user's totals" in live.output
    to_user = [one.text for one in model.requests if one.body["model"] == "person"]
    assert all(one in to_user[0] for one in ("A sailor.", "A blue flag.", "size: 3; metres"))
    assert not any("metres" in one.text for one in model.requests if one.body["model"] == "m")

    project.monkeypatch.delenv("OPENAI_API_KEY")
    replay = project.run(f"--bench-replay={live.path}", "--bench-replay-mode=strict", "-n1")
    assert replay.expect(passed=1).trial["user"] == trial["user"]


def test_the_users_time_is_not_the_agents_and_uses_up_no_fault(project):
    faults = {"startup_faults": [{"kind": "dns_fail", "duration_seconds": 1.9}]}
    files = {"user.yaml": PLAYED, "network_faults.yaml": faults, "web/a.example.com/index.html": ""}
    project.task(
        "one", checks=[said("down")], settings={"agent": {"timeout_sec": 1.9}}, files=files
    )
    command = "getent hosts a.example.com || echo down"
    project.write("agentbench.toml", f'[agents.mine]\ncommand = "{command}"')
    with ScriptedModel(play) as model:
        project.use(model)
        run = project.run("--agent=mine", "--bench-user=openai/person").expect(passed=1)
    assert (run.trial["status"], run.trial["turns"]) == ("finished", 3)


@pytest.mark.parametrize(
    ("reply", "status", "turns", "remark"),
    [
        (Failure(401), "error", 1, "the simulated user could not answer: model openai/person"),
        (Failure(400), "error", 1, "the simulated user could not answer"),
        ("", "error", 1, "said nothing"),
        ("**[[give up]]**", "finished", 1, "the user gave up"),
        ("And then?", "finished", 3, "reached max_turns = 3"),
    ],
)
def test_how_a_simulated_user_ends(project, reply, status, turns, remark):
    project.task("one", files={"user.yaml": PLAYED | {"max_turns": 3}})
    project.write("agentbench.toml", '[agents.mine]\ncommand = "echo 42 >/outputs/a.txt"')
    with ScriptedModel(lambda _: reply) as model:
        project.use(model)
        trial = project.run("--agent=mine", "--bench-user=openai/person").trial
    assert (trial["status"], trial["turns"]) == (status, turns)
    assert trial["partial"] == (None if status == "error" else 1)
    assert remark in f"{trial['reason']} {trial['notes']}"


ONE_TURN = """
    class Typist:
        name, version, needs_model = "typist", "1", False

        def bundles(self, task):
            return []

        def run(self, sandbox, job):
            sandbox.write("/outputs/a.txt", "42")
            return 0

    def pytest_agentbench_agents():
        return {"typist": lambda version: Typist()}
"""


def test_who_cannot_hold_a_conversation_gets_an_error_that_says_why(project):
    project.write("conftest.py", ONE_TURN)
    project.write("agentbench.toml", '[agents.mine]\ncommand = "echo 42 >/outputs/a.txt"')
    project.task("plain")
    project.task("played", files={"user.yaml": PLAYED})
    run = project.run("--agent=typist,mine,oracle").expect(passed=4, errors=2)
    reasons = {one["agent"]: one["reason"] for one in run.summary["trials"] if one["reason"]}
    assert "resume(sandbox, job)" in reasons["typist"] and "--bench-user=MODEL" in reasons["mine"]


def test_a_second_bench_run_continues_the_conversation(project):
    project.write("conftest.py", ONE_TURN)
    own_agent(project, REMEMBERS, "preamble = false")
    project.write(
        "test_own.py",
        """
        def test_twice(bench_run):
            first = bench_run("Draw a flag.")
            second = bench_run("Cobalt.")
            assert (first.answer, second.answer) == ("Which colour?", "Done in cobalt.")
            assert (len(first.turns), first.tool_calls) == (1, [])
            assert [one.name for one in second.turns[1].tool_calls] == ["note"]
        """,
    )
    with ScriptedModel(play) as model:
        project.use(model)
        run = project.run("--agent=mine,typist", "--model=openai/m", "test_own.py")
    assert "'typist' cannot take a second turn" in run.expect(passed=1, failed=1).output
