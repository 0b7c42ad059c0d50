"""Whose fault a refusal is, rate limits, and budgets, through a real pytest run."""

import json
import threading

import pytest

from pytest_agentbench.gateway.probe import probe
from pytest_agentbench.testing import Failure, Reply, ScriptedModel
from tests.support.endpoints import in_order, model_at, raw_endpoint
from tests.support.gateway_agent import agent_of
from tests.support.react import SOLVES, bash, configure
from tests.support.sandboxes import eventually

OWN_AGENT = """
    import json, os, socket, sys, time, urllib.parse, urllib.request
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    key = "Bearer " + os.environ["OPENAI_API_KEY"]
    plan = json.load(open("plan.json"))
    body = json.dumps({"model": "x", **plan["body"]}).encode()
    for _ in range(plan.get("hang_ups", 0)):
        with socket.create_connection(("127.0.0.1", urllib.parse.urlsplit(url).port)) as line:
            head = f"POST /v1/chat/completions HTTP/1.1\\r\\nHost: x\\r\\nAuthorization: {key}"
            line.sendall(f"{head}\\r\\nContent-Length: {len(body)}\\r\\n\\r\\n".encode() + body)
            time.sleep(0.2)
    if "hang_ups" not in plan:
        urllib.request.urlopen(urllib.request.Request(url, body, {"Authorization": key}))
    open("/outputs/a.txt", "w").write("42")
"""
OWN_TABLE = '[agents.mine]\nfiles = "mine"\ncommand = "python3 /agent/main.py"\n'


def says(text):
    return {"messages": [{"role": "user", "content": text}]}


def plan(project, name, body, **more):
    project.write("mine/main.py", OWN_AGENT)
    project.task(name, files={"workspace_seed/plan.json": {"body": body, **more}})


def statuses(run):
    return {name: trial["status"] for name, trial in run.trials.items()}


@pytest.mark.parametrize(
    ("profile", "account"),
    [("anthropic", "spend-limit"), ("gemini", "region"), ("zai", "unpaid"), ("openai", "region")],
)
def test_a_refused_account_is_an_error_and_later_trials_send_nothing(project, profile, account):
    project.monkeypatch.setenv("AGENTBENCH_MODEL_PATIENCE", "0.5")
    for name in "abc":
        project.task(name)
    with ScriptedModel(SOLVES, profile=profile, account=account) as model:
        configure(project, model, "anthropic" if profile == "anthropic" else "openai-chat")
        run = project.run("--agent=react", "--model=m").expect(errors=3)
    assert [one.request.text == "Say OK." for one in model.refused][-2:] == [False, True]
    assert sum(one.request.text == "Say OK." for one in model.refused) == 1
    assert run.summary["configs"][0]["partial"] is None
    assert "smallest valid request" in run.trials["c"]["reason"]


def test_workers_share_a_refusal_and_a_resume_tries_again(project):
    for number in range(8):
        project.task(f"t{number}")
    with ScriptedModel(SOLVES, profile="gemini", account="region") as model:
        configure(project, model)
        project.write(
            "conftest.py",
            """
            import glob, os, time, pytest

            @pytest.fixture(autouse=True)
            def after_the_other_worker():
                while os.environ.get("PYTEST_XDIST_WORKER") == "gw1":
                    if glob.glob("run1/trials/*/trial.json"):
                        break
                    time.sleep(0.1)
            """,
        )
        run = project.run("--agent=react", "--model=m", "-n2").expect(errors=8)
        assert len(model.refused) == 2
        model.account = None
        project.resume(run).expect(passed=8)


def test_only_its_own_mistakes_count_against_the_users_agent(project):
    orphan = {"messages": [{"role": "tool", "tool_call_id": "x", "content": "a"}]}
    plan(project, "fine", says("Hi"))
    plan(project, "malformed", orphan)
    plan(project, "overfilled", says("word " * 2000))
    plan(
        project,
        "prefills",
        {"messages": [*says("Hi")["messages"], {"role": "assistant", "content": "4"}]},
    )
    plan(project, "untranslatable", says("Hi") | {"n": 2})
    with ScriptedModel(lambda _: "OK", profile="anthropic", context_window=1000) as model:
        configure(project, model, "anthropic", OWN_TABLE)
        run = project.run("--agent=mine", "--model=m").expect(passed=1, failed=2, errors=2)
    assert statuses(run) == {
        "fine": "finished",
        "malformed": "agent_failed",
        "overfilled": "agent_failed",
        "prefills": "error",
        "untranslatable": "error",
    }
    assert "translation" in run.trials["prefills"]["reason"]
    assert [one.text for one in model.requests] == ["Hi", *["Say OK."] * 3]
    assert run.trials["malformed"]["tokens"]["total"] == 0 < run.trials["malformed"]["cost"]


def test_a_built_in_agent_is_blamed_only_for_a_context_that_it_overfilled(project):
    def script(request):
        if len(request.text) > 6000 or "forbidden" in request.text:
            return Failure(400, message="No.")
        if "Shape" in request.text and request.turn:
            return Failure(400, message="No.")
        word = "forbidden" if "Content" in request.text else ""
        command = "seq 3000" if "Size" in request.text else f"seq 200; echo {word[:3]}''{word[3:]}"
        return bash(command)

    for name, text in {"size": "Size", "shape": "Shape", "content": "Content"}.items():
        project.task(name, files={"instruction.md": text})
    project.task("opening", files={"instruction.md": "word " * 2000})
    with ScriptedModel(script) as model:
        configure(project, model)
        run = project.run("--agent=react", "--model=m").expect(failed=1, errors=3)
    assert run.trials["size"]["status"] == "agent_failed"
    assert "opening request does not fit" in run.trials["opening"]["reason"]
    assert "set-up of this agent" in run.trials["shape"]["reason"]


def test_a_refusal_that_the_agent_gets_past_needs_no_probe():
    script = in_order(Failure(400, message="prompt is too long"), "hi")
    with ScriptedModel(script) as model, agent_of(model.url, model.api_key) as agent:
        assert [agent.ask()[0] for _ in range(2)] == [400, 200]
    assert (len(model.requests), agent.gateway.failure) == (2, None)


def test_a_refused_side_call_does_not_spoil_the_work_that_was_under_way():
    refused = threading.Event()
    with (
        ScriptedModel(lambda one: refused.wait() and "hi" if one.tools else Failure(400)) as model,
        agent_of(model.url, model.api_key, built_in=True) as agent,
    ):
        work = agent.send(tools=[{"type": "function", "function": {"name": "ls"}}])
        eventually(lambda: model.requests)
        assert agent.ask()[0] == 400
        refused.set()
        assert work.getresponse().status == 200
    assert agent.gateway.failure is None


def test_a_side_call_does_not_hide_a_refusal():
    tools = [{"type": "function", "function": {"name": "ls"}}]
    with (
        ScriptedModel(lambda one: Failure(400) if one.tools else "A title") as model,
        agent_of(model.url, model.api_key, built_in=True) as agent,
    ):
        assert [agent.ask(tools=tools)[0], agent.ask()[0]] == [400, 200]
    assert "not to blame" in agent.gateway.failure


@pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses"])
def test_tools_inside_the_input_count_as_tools(protocol):
    """Codex sends them so to some models. The overfilled context is then no opening request."""
    tools = [{"type": "function", "name": "ls", "parameters": {}}]
    items = [{"type": "additional_tools", "role": "developer", "tools": tools}]
    raw = json.dumps({"input": [*items, {"role": "user", "content": "go"}]})
    answer = {"choices": [{"message": {"content": "hi"}}], "output": []}
    replies = iter([(200, answer), (400, {"error": "prompt is too long"}), (200, answer)])
    with (
        raw_endpoint(lambda one: one.reply(*next(replies))) as endpoint,
        agent_of(endpoint.url, protocol=protocol, built_in=True) as agent,
    ):
        assert [agent.ask(path="/v1/responses", raw=raw)[0] for _ in range(2)] == [200, 400]
    assert agent.gateway.failure is None


@pytest.mark.parametrize(
    ("profile", "protocol"),
    [
        *((name, "openai-chat") for name in ("openai", "gemini", "zai", "deepseek")),
        ("openai", "openai-responses"),
        ("anthropic", "anthropic"),
    ],
)
def test_every_provider_takes_the_probe(profile, protocol):
    with ScriptedModel(["OK"], profile=profile) as model:
        assert probe(model_at(model.url, model.api_key, protocol)) is None
        assert "401" in probe(model_at(model.url, "sk-wrong-0123456789", protocol))
    assert len(model.requests) == 1


def test_a_wait_beyond_the_patience_is_kept_and_uses_no_quota():
    script = in_order(Failure(429, retry_after=1), "hi")
    with ScriptedModel(script) as model, agent_of(model.url, model.api_key, 0.5) as agent:
        assert agent.ask()[0] == 200
    assert (len(model.requests), model.refused, agent.gateway.failure) == (2, [], None)
    assert agent.gateway.waited_seconds >= 0.99 and "rate limit" in agent.gateway.notes[0]


def test_workers_wait_out_a_limit_by_the_minute_together(project):
    project.monkeypatch.setenv("AGENTBENCH_MODEL_PATIENCE", "4")
    for number in range(8):
        project.task(f"t{number}")
    with ScriptedModel(SOLVES, profile="openai", requests_per_minute=4, minute=4) as model:
        configure(project, model)
        run = project.run("--agent=react", "--model=m", "-n4").expect(passed=8)
    assert len(model.requests) == 16 and {one.status for one in model.refused} <= {429}
    assert all(trial["model_calls"] == 2 for trial in run.trials.values())


def test_calls_that_the_agent_hangs_up_on_are_charged(project):
    released = threading.Event()

    def script(request):
        if request.text.startswith("late"):
            released.wait(0.5)
            return Reply("x", input_tokens=100_000)
        released.wait()
        return "x"

    plan(project, "late", says("late"), hang_ups=40)
    plan(project, "never", says("word " * 400), hang_ups=40)
    plan(project, "once", says("word " * 2000), hang_ups=1)
    plan(project, "within", says("word " * 400), hang_ups=1)
    with ScriptedModel(script) as model:
        configure(project, model, more=OWN_TABLE)
        run = project.run("--agent=mine", "--model=m", "--bench-max-tokens=1000")
        released.set()
    assert statuses(run) == dict.fromkeys(["late", "never", "once"], "over_budget") | {
        "within": "finished"
    }
    assert run.trials["late"]["tokens"]["total"] > 100_000
    never = run.trials["never"]
    assert never["estimated_calls"] == never["model_calls"] == 2
    assert never["cost"] == pytest.approx(never["tokens"]["input"] * 10 / 1e6)
    assert "hold an estimate" in never["notes"][0]


def test_a_reply_without_usage_still_counts_toward_the_runs_cost(project):
    for name in "abc":
        project.task(name)
    with ScriptedModel([SOLVES[0], Reply("Done.", usage=False)]) as model:
        configure(project, model)
        run = project.run("--agent=react", "--model=m", "--bench-run-cost=0.001")
    run.expect(passed=1, skipped=2)
    usage = json.loads(run.file("logs/usage.json").read_text())
    assert run.trial["estimated_calls"] == 1 and usage["cost_usd"] > 0.0096
    again = project.run(f"--bench-replay={run.path}")
    assert (again.trials["a"]["tokens"], again.trials["a"]["estimated_calls"]) == (
        run.trial["tokens"],
        1,
    )


def test_the_record_says_what_was_in_force(project):
    project.task("one")
    with ScriptedModel(SOLVES, profile="zai") as model:
        project.use(model)
        table = f'base_url = "{model.url}"\napi_key_env = "OPENAI_API_KEY"\ncontext_window = 64000'
        project.write("agentbench.toml", f"[models.glm]\n{table}")
        run = project.run("--agent=react", "--model=glm").expect(passed=1)
    thinking = {"type": "enabled", "clear_thinking": False}
    assert run.trial["model_settings"] == {
        "context_window": 64000,
        "max_output_tokens": 131_072,
        "images": False,
        "reasoning_effort": "max",
        "extra_body": {"thinking": thinking},
        "changes": [],
    }
    assert [one.body["thinking"] for one in model.requests] == [thinking] * 2 and not model.refused
