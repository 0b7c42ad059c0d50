"""What an agent said and did, as checks and rubrics see it."""

import pytest

from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.own_agents import call, check, own_agent, said, verdicts
from tests.support.projects import rubric_files

SHOP = """
    tools = {"lookup": lambda **_: "a kettle", "refund": lambda **_: "done"}
    loop(tools)
    print("a line of its log")
"""
REFUNDS = [
    call("lookup", "One moment.", order="A-17"),
    call("refund", order="A-17", amount=49.9, id=7, to={"card": "visa", "last": "0042"}),
    "Refunded 49.90.",
]


def test_the_answer_is_the_file_or_else_the_last_reply_or_else_standard_output(project):
    own_agent(
        project,
        """
        task = sys.stdin.read()
        print("printed")
        print("a complaint", file=sys.stderr)
        if "file" in task:
            open("/logs/answer.md", "w").write("written")
        if "handoff" in task:
            messages = [{"role": "user", "content": task}]
            try:
                loop({"transfer": lambda: sys.exit()}, "Sort the request.", messages)
            except SystemExit:
                done = {"role": "tool", "tool_call_id": messages[-1]["tool_calls"][0]["id"]}
                loop({"pay": str}, "You do billing.", [*messages, done | {"content": "ok"}])
        elif "silent" not in task:
            loop({"lookup": str}, messages=[{"role": "user", "content": task}])
            ask("Give this talk a title.")
        """,
        "preamble = false",
    )
    wanted = {"file": "written", "reply": "replied", "handoff": "replied", "silent": "printed\n"}
    for name, answer in wanted.items():
        code = f"def check_it(trial): assert trial.answer == {answer!r}"
        project.task(name, checks=[], files={"instruction.md": name, "evaluator/checks.py": code})

    def script(request):
        if request.tools == ["transfer"]:
            return call("transfer")
        return "replied" if request.tools else "A title"

    with ScriptedModel(script) as model:
        project.use(model)
        project.run("--agent=mine", "--model=openai/m").expect(passed=4)


def test_a_rubric_can_name_the_answer(project):
    project.task(
        "one", "echo Yes, gladly.", [said("gladly")], files=rubric_files("run_logs/answer.md")
    )
    with ScriptedModel(lambda request: verdict(request, 2)) as judge:
        project.use(judge)
        run = project.run("--agent=oracle,noop", "--bench-judge=openai/j").expect(
            passed=1, failed=1
        )
    assert {one["agent"]: one["judge"] for one in run.summary["trials"]} == {
        "noop": 0,
        "oracle": 0.5,
    }
    assert [request.text.count("Yes, gladly.") for request in judge.requests] == [1]


PASSING = {
    "plain": {"name": "refund"},
    "subset": {"name": "refund", "arguments": {"amount": 49.9, "id": "7", "to": {"card": "visa"}}},
    "pattern": {"name": "*fund", "times": 1, "after": "lookup"},
    "after_call": {"name": "refund", "after": {"name": "lookup", "arguments": {"order": "A-17"}}},
    "range": {"name": "lookup", "times": {"max": 2}},
    "never": {"name": "delete", "times": 0},
}
FAILING = {
    "the nearest was call 2, refund(": {"name": "refunds"},
    "which differs in amount": {"name": "refund", "arguments": {"order": "A-17", "amount": 50}},
    "which differs in to": {"name": "refund", "arguments": {"to": {"last": 42}}},
    "to be called 2 times, but it was called 1 time": {"name": "lookup", "times": 2},
    "that came later, as call 2": {"name": "lookup", "after": "refund"},
    "only after ask_first": {"name": "refund", "after": "ask_first"},
}
IN_PYTHON = """
    def check_calls(trial):
        assert [(one.name, one.result) for one in trial.tool_calls] == [
            ("lookup", "a kettle"),
            ("refund", "done"),
        ]
        assert trial.tool_calls[0].arguments == {"order": "A-17"}

    def check_no_such_call(trial):
        trial.tool_calls[5]

    def check_no_such_argument(trial):
        first, second = trial.tool_calls
        second.arguments["reason"]
"""


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_checks_on_tool_calls_and_limits(project, provider):
    own_agent(project, SHOP)
    checks = [check(name, "tool_called", **args) for name, args in (PASSING | FAILING).items()]
    checks += [
        check("no_other", "tool_not_called", name="refund", arguments={"order": "A-18"}),
        check("but found call 2, refund(", "tool_not_called", name="refund"),
        check("within", "log_budget", max_steps=3, max_tokens=45),
        check("at most 2 steps, but found 3", "log_budget", max_steps=2),
        said("49.90"),
    ]
    project.task("one", checks=checks, files={"evaluator/checks.py": IN_PYTHON})
    with ScriptedModel(REFUNDS) as model:
        project.use(model)
        found = verdicts(project.run("--agent=mine", f"--model={provider}/m").trial)
    passed = {name for name, (status, _) in found.items() if status == "passed"}
    assert passed == {*PASSING, "no_other", "within", "said", "check_calls"}
    for name in found.keys() - passed:
        assert found[name][0] == "failed", found[name]
        assert name.startswith("check_") or name in found[name][1]


def test_a_limit_on_cost_needs_a_price_and_holds_in_a_replay(project):
    limits = [check(str(most), "log_budget", max_cost=most) for most in (0.044, 0.045)]
    project.task("one", checks=limits)
    with ScriptedModel(REFUNDS) as model:
        project.use(model)
        priced = f"""
            [models.priced]
            base_url = "{model.url}"
            api_key_env = "OPENAI_API_KEY"
            price = {{ input = 1000, output = 1000 }}
        """
        own_agent(project, SHOP, priced)
        unknown = project.run("--agent=mine", "--model=openai/m").expect(errors=1)
        live = project.run("--agent=mine", "--model=priced")
    assert "max_cost needs the price" in unknown.trial["reason"]
    assert [one["status"] for one in live.trial["checks"]] == ["failed", "passed"]
    assert project.run(f"--bench-replay={live.path}").trial["checks"] == live.trial["checks"]


def test_a_solution_may_list_its_calls_and_no_other_agent_may(project):
    lists = """echo '{"name": "refund", "arguments": {}}' >/logs/tool_calls.jsonl; echo ok"""
    checks = [check("called", "tool_called", name="refund"), said("ok")]
    project.task("lists", lists, checks)
    project.task("does-not", "echo ok", checks)
    project.write("agentbench.toml", f"[agents.forger]\ncommand = '''{lists}'''")
    trials = project.run("--agent=oracle,forger").summary["trials"]
    assert {(one["agent"], one["task"]): one["checks"][0]["status"] for one in trials} == {
        ("oracle", "lists"): "passed",
        ("oracle", "does-not"): "skipped",
        ("forger", "lists"): "failed",
        ("forger", "does-not"): "failed",
    }


def test_a_crash_shows_the_end_of_the_log_and_the_fault_before_it(project):
    project.monkeypatch.setenv("TOKEN", "a-secret-of-the-agents")
    crash = """
        print(*range(5000), os.environ["TOKEN"], sep="\\n", flush=True)
        urllib.request.urlopen("http://news.example.com/")
    """
    own_agent(project, crash, 'pass_env = ["TOKEN"]')
    faults = {"startup_faults": [{"kind": "dns_fail", "duration_seconds": 600}]}
    files = {"network_faults.yaml": faults, "web/news.example.com/index.html": "News"}
    project.task("one", files=files)
    run = project.run("--agent=mine").expect(failed=1)
    failure = run.case("one").find("failure").text
    assert "dns_fail on news.example.com" in failure
    assert "  | urllib.error.URLError" in failure and "| 100\n" not in failure
    assert run.files_holding("a-secret-of") == []


@pytest.mark.parametrize(
    ("of_task", "of_agent", "prompt"),
    [
        (False, "", "Do it.\n"),
        ("Be kind.", "", "Be kind.\n\n# Task\n\nDo it.\n"),
        ("Be kind.", "preamble = false", "Do it.\n"),
        (True, 'preamble = "Be quick."', "Be quick.\n\n# Task\n\nDo it.\n"),
    ],
)
def test_a_task_or_an_agent_replaces_or_drops_the_preamble(project, of_task, of_agent, prompt):
    project.write("agentbench.toml", f'[agents.mine]\ncommand = "cat"\n{of_agent}')
    project.task("one", settings={"preamble": of_task}, files={"instruction.md": "Do it."})
    assert project.run("--agent=mine").file("logs/answer.md").read_text() == prompt
