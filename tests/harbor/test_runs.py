"""What a run does with Harbor tasks besides scoring them."""

import json
import subprocess
import sys
import uuid

import pytest

from pytest_agentbench.testing import Reply, ScriptedModel
from tests.support import clis
from tests.support.harbor_tasks import DOCKERFILE, NO_PYTHON, passes_if, script, steps


def agentbench(*arguments):
    command = [sys.executable, "-c", "from pytest_agentbench.cli import main; exit(main())"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def test_formats_mix_and_each_broken_or_unsupported_task_is_one_item(harbor):
    harbor.task("ours")
    harbor.add("good", toml='[metadata]\ntags = ["chess"]\ncategory = "games"\ndifficulty = "hard"')
    harbor.add("toml", toml='[metadata]\ntags = ["chess"]\n[agent]\ntimeout_sec = "soon"')
    harbor.add("build", dockerfile=DOCKERFILE + "RUN echo no such $((6 * 7)) && false\n")
    harbor.add("slow", dockerfile=DOCKERFILE + "RUN sleep 20\n", toml=BRIEF_BUILD)
    harbor.add("user", toml='[agent]\nuser = "nobody-here"')
    harbor.add("gpu", toml="[environment]\ngpus = 1")
    run = harbor.run("--agent=oracle", "-n2").expect(passed=2, errors=4, skipped=1)
    reasons = {name: one["reason"] for name, one in run.trials.items()}
    assert "agent.timeout_sec: Expected float" in reasons["toml"]
    assert "no such 42" in reasons["build"] and "build_timeout_sec of 1" in reasons["slow"]
    assert "no user 'nobody-here'" in reasons["user"]
    assert "environment.gpus" in run.summary["tasks_left_out"]["benchmark_tasks/gpu"]
    harbor.run("--agent=noop", "-k", "chess").expect(failed=1, errors=1)
    local = harbor.run("--agent=oracle", "-k", "games and hard", sandbox="bubblewrap")
    assert "needs Docker" in local.expect(errors=1).trial["reason"]


BRIEF_BUILD = "[environment]\nbuild_timeout_sec = 1"


def test_an_image_is_built_once_for_each_content_also_in_our_format(harbor):
    made = {
        "environment/Dockerfile": NO_PYTHON + "COPY number /opt/\n",
        "environment/number": f"42 {uuid.uuid4()}",
    }
    solve = "test $(id -u)$PWD = 1000/workspace && mail_send -h && cp /opt/number /outputs/a.txt"
    harbor.task("asks", solve, settings={"environment": {"build": True}}, files=made)
    named = {"environment": {"dockerfile": "environment/Dockerfile"}}
    harbor.task("published", settings=named, files={"environment/Dockerfile": "FROM nothing"})

    def builds():
        run = harbor.run("--agent=oracle", "--bench-repeats=2", "--bench-faults=off")
        return run.expect(passed=4).output.count("agentbench: building")

    assert (builds(), builds()) == (1, 0)
    harbor.write("benchmark_tasks/asks/environment/number", f"42 {uuid.uuid4()}")
    assert builds() == 1


def test_a_variable_of_the_host_is_given_only_if_allowed_and_is_never_stored(harbor):
    harbor.monkeypatch.setenv("MY_TOKEN", "a-secret-value")
    solve = "echo $A $B | tee answer"
    harbor.add("needs", toml='[environment]\nenv = { A = "${MY_TOKEN}" }', solve=solve)
    harbor.add("falls", toml='[environment]\nenv = { B = "${MY_TOKEN:-42}" }', solve=solve)
    harbor.add("oracle", toml='[solution]\nenv = { A = "${MY_TOKEN}" }', solve=solve)
    run = harbor.run("--agent=oracle,noop").expect(passed=1, failed=2, errors=3)
    assert 'pass_env = ["MY_TOKEN"]' in run.output
    harbor.configure('pass_env = ["MY_TOKEN"]')
    run = harbor.run("--agent=oracle").expect(failed=3)
    assert {run.file("workspace/answer", name).read_text() for name in run.trials} == {
        "*" * 14 + "\n"
    }
    assert run.files_holding("a-secret-value") == []


def test_noise_is_there_for_the_agent_and_gone_for_the_verifier(harbor):
    files = DOCKERFILE + "RUN seq 100 >a.txt && seq 50 >b.csv\n"
    test = passes_if("test $(cat /tmp/seen) -gt 2 -a $(ls | wc -l) = 2")
    harbor.add("one", dockerfile=files, solve="ls | wc -l >/tmp/seen", test=test)
    run = harbor.run("--agent=oracle", "--bench-noise=high").expect(passed=1)
    assert run.trial["distractors"] and "it ran with our noise" in run.output


def test_a_resume_runs_a_verifiers_error_again_and_a_regrade_says_what_it_cannot_do(harbor):
    harbor.add("sound")
    harbor.add("fragile", toml='[verifier]\nenv = { R = "${R}" }', test=script(FROM_VARIABLE))
    harbor.configure('pass_env = ["R"]')
    harbor.monkeypatch.setenv("R", "")
    run = harbor.run("--agent=oracle").expect(passed=1, errors=1)
    began = run.file("logs/agent.log", "sound").stat().st_mtime_ns
    harbor.monkeypatch.setenv("R", "1")
    assert "without --bench-faults=on" in harbor.resume(run, "--bench-faults=on").output
    harbor.resume(run).expect(passed=2)
    assert run.file("logs/agent.log", "sound").stat().st_mtime_ns == began

    harbor.write("benchmark_tasks/fragile/tests/test.sh", passes_if("false"))
    again = harbor.run(f"--bench-regrade={run.path}").expect(passed=1, errors=1)
    assert "it was not graded again and keeps its reward" in again.output
    assert "--bench-replay" in again.trials["fragile"]["reason"]


FROM_VARIABLE = "echo $R >/logs/verifier/reward.txt"


def test_validate_and_stats_take_them(harbor):
    about = '[metadata]\ncategory = "games"\nauthor_email = "kim.lee@gmail.com"'
    harbor.add("good", toml=about)
    harbor.add("lax", test=passes_if("test -e answer"))
    harbor.add("steps", toml='steps = [{ name = "a" }, { name = "b" }]', **steps("a", "b"))
    done = agentbench("validate", "benchmark_tasks", "--sandbox=docker")
    assert done.stdout.splitlines() == [
        "lax: verdicts: solution/wrong/it.sh passes every check. Add a check that catches its "
        "mistake."
    ]
    stats = json.loads(agentbench("stats", "benchmark_tasks", "--json").stdout)
    assert (stats["check_types"], stats["domains"]["games"]) == ({"tests/test.sh": 4}, 1)


OWN_FORMAT = """
from pytest_agentbench import Check, Task, TaskFormat


def load(folder):
    question, answer = (folder / "quiz.txt").read_text().split("|")
    check = Check("said", "contain", {"file": "run_logs/answer.md", "keywords": [answer]})
    return Task(folder.name, folder, question, (check,), tags=("quick",), preamble="")


def pytest_agentbench_task_formats():
    return {"quiz": TaskFormat(["quiz.txt"], load)}
"""


def test_a_project_can_add_a_format(project):
    project.write("conftest.py", OWN_FORMAT)
    project.write("agentbench.toml", '[agents.echo]\ncommand = "cat"')
    project.write("benchmark_tasks/echoes/quiz.txt", "Say red.|red")
    project.write("benchmark_tasks/misses/quiz.txt", "Say it.|red")
    project.task("usual")
    run = project.run("--agent=echo", "-k", "quick", "-n1").expect(passed=1, failed=1)
    assert run.trials["echoes"]["final"] == 1
    assert '"tasks": 3' in agentbench("stats", "benchmark_tasks", "--json").stdout


def test_own_agents_work_in_an_image_with_no_python_and_get_each_step_afresh(harbor):
    harbor.write("agent/main.py", OWN_AGENT)
    table = 'files = "agent"\ncommand = "python3 /agent/main.py"\ninstall = "pip install six"'
    harbor.configure(tables=f"[agents.mine]\n{table}")
    parts = steps("a", "b")
    parts["more"]["steps/a/instruction.md"] = "<!-- a canary: 1 -->\n\n  Indented.\n\n"
    toml = """
        steps = [{ name = "a" }, { name = "b" }]
        [environment]
        skills_dir = "/skills"
        mcp_servers = [{ name = "local", transport = "stdio", command = "serve", args = ["-v"] }]
    """
    harbor.add("one", toml=toml, dockerfile=NO_PYTHON, **parts)
    run = harbor.run("--agent=mine").expect(passed=1)
    turns = json.loads(run.file("logs/turns.json").read_text())
    servers = {"mcpServers": {"local": {"command": "serve", "args": ["-v"], "env": {}}}}
    assert [json.loads(one["answer"]) for one in turns] == [
        ["  Indented.\n\n", "1", None, "/skills", servers],
        ["Add the line 2 to /app/answer.\n", "2", None, "/skills", servers],
    ]
    with ScriptedModel(lambda request: "Hello.") as model:
        harbor.use(model)
        skipped = harbor.run("--agent=react", "--model=openai/m").expect(skipped=1)
    assert "cannot use the transport stdio" in skipped.output


OWN_AGENT = """
import json, os, sys, six

print(open("ready").read(), file=open("answer", "a"))
told = [os.environ.get(f"AGENTBENCH_{one}") for one in ("TURN", "CONVERSATION", "SKILLS_DIR")]
print(json.dumps([sys.stdin.read(), *told, json.loads(os.environ["AGENTBENCH_MCP_CONFIG"])]))
"""
SKILL = "---\nname: answer-finding\ndescription: Finds the answer.\n---\nAdd up.\n"


@pytest.mark.parametrize("agent", clis.SHELLS)
def test_a_built_in_agent_solves_one_as_root_with_no_python_and_replays(harbor, agent):
    def reply(request):
        if not clis.sender(request):
            return "A title"
        lookup = "getent hosts a.example.com; echo $(id -u)$PWD$HOME >where; echo 42 >answer"
        return "Done." if request.turn else Reply("", [clis.shell(agent, lookup)])

    more = {
        "environment/skills/answer-finding/SKILL.md": SKILL,
        "network_faults.yaml": "startup_faults: [{kind: dns_fail, duration_seconds: 900}]",
    }
    harbor.add(
        "one",
        toml='[environment]\nskills_dir = "/skills"',
        dockerfile=NO_PYTHON + "COPY skills /skills\n",
        test=passes_if("grep -qx 42 answer && grep -qx 0/app/root where && ! type node >&2"),
        more=more,
    )
    with ScriptedModel(reply) as model:
        harbor.use(model)
        live = harbor.run(f"--agent={agent}", "--model=openai/m", "--bench-faults=on")
    met = live.expect(passed=1).trial["faults"]["met"]
    assert (live.trial["status"], [one["target"] for one in met]) == ("finished", ["a.example.com"])
    first = next(one for one in model.requests if clis.sender(one)).text
    assert ("/skills" if agent == "react" else "answer-finding") in first
    assert "/outputs" not in first
    if agent == "opencode":
        harbor.monkeypatch.delenv("OPENAI_API_KEY")
        replay = harbor.run(f"--bench-replay={live.path}", "--bench-replay-mode=strict")
        assert replay.expect(passed=1).trial["faults"]["met"] == met
