"""The three conditions, in whole trials."""

import json

from pytest_agentbench.testing import ScriptedModel
from tests.support.projects import ANSWER, EXISTS

PAGE = {"web/news.example.com/index.html": "42"}
LOGGED = {
    "id": "logged",
    "type": "log_contains",
    "path": "run_logs/network_faults.jsonl",
    "value": 'event": "apply',
}


def faults(*kinds, seconds=600):
    return {
        "network_faults.yaml": {
            "startup_faults": [{"kind": k, "duration_seconds": seconds} for k in kinds]
        }
    }


def test_the_model_answers_during_each_network_fault(project, backend):
    for kind in ("dns_fail", "block_ip", "latency_loss"):
        fault = {"kind": kind, "duration_seconds": 600, "loss_percent": 100}
        project.task(kind, files={**PAGE, "network_faults.yaml": {"startup_faults": [fault]}})
    project.write(
        "dist/run",
        """
        ! curl -m 1 news.example.com && curl $OPENAI_BASE_URL/chat/completions -o /outputs/a.txt \\
          -H "Authorization: Bearer $OPENAI_API_KEY" \\
          -d '{"messages": [{"role": "user", "content": "?"}]}'
        """,
    )
    project.write("agentbench.toml", '[agents.mine]\nfiles = "dist"\ncommand = "bash /agent/run"')
    with ScriptedModel(["it is 42"]) as model:
        project.use(model)
        run = project.run("--agent=mine", "--model=openai/m", sandbox=backend.name).expect(passed=3)
    for kind, trial in run.trials.items():
        (met,) = trial["faults"]["met"]
        assert (met["kind"], met["target"], met["recovered"]) == (kind, "news.example.com", False)


def test_a_fault_ends_by_itself_and_the_log_is_out_of_reach(project, backend):
    solve = """
        echo forged >/logs/network_faults.jsonl
        until curl -s https://news.example.com >/outputs/a.txt; do sleep .2; done
    """
    project.task("one", solve, [ANSWER, LOGGED], files={**PAGE, **faults("dns_fail", seconds=4)})
    run = project.run("--agent=oracle", sandbox=backend.name).expect(passed=1)
    lines = run.file("logs/network_faults.jsonl").read_text().splitlines()
    events = list(dict.fromkeys(json.loads(line)["event"] for line in lines))
    assert events == ["selected", "apply", "met", "clear", "recovered"]
    assert lines[1].startswith('{"event": "apply", "kind": "dns_fail", ')
    assert run.trial["faults"]["met"][0]["recovered"]

    off = project.run("--agent=oracle", "--bench-faults=off").expect(passed=1)
    assert off.trial["checks"][1]["status"] == "skipped"
    assert off.trial["faults"] == {"network": False, "tools": False, "met": []}


def test_conditions_follow_the_seed_task_and_repeat_and_not_the_agent(project):
    seed = {f"workspace_seed/{name}.txt": f"{name} costs 120.\n" for name in "abcd"}
    project.task("one", solve="ls >/outputs/a.txt", checks=[EXISTS], files=seed)
    run = project.run("--agent=oracle,noop", "--bench-noise=normal,high", "--bench-repeats=2")
    run.expect(passed=4, failed=4)
    trials = {(t["agent"], t["noise"], t["repeat"]): t for t in run.summary["trials"]}
    high = trials["oracle", "high", 1]
    assert len(high["distractors"]) == 12
    assert len((run.path / high["path"] / "outputs/a.txt").read_text().splitlines()) == 16
    assert trials["oracle", "normal", 1]["distractors"] == []
    assert trials["noop", "high", 1]["distractors"] == high["distractors"]
    assert (
        trials["noop", "normal", 1]["seeds"]
        == high["seeds"]
        != trials["oracle", "high", 2]["seeds"]
    )
    assert project.run("--agent=noop").trial["seeds"] == high["seeds"]
    other = project.run("--agent=noop", "--bench-seed=7").trial["seeds"]
    assert not set(other.values()) & set(high["seeds"].values())


def test_a_conftest_can_set_the_conditions(project):
    project.task(
        "one", "curl news.example.com >/outputs/a.txt", files={**PAGE, "workspace_seed/a.md": "A"}
    )
    project.write(
        "conftest.py",
        """
        import pytest
        from pytest_agentbench import Faults, NetworkFault, NetworkFaults, Noise

        @pytest.fixture
        def faults():
            return Faults(network=NetworkFaults(startup=(NetworkFault("block_ip", 600),)))

        @pytest.fixture
        def noise():
            return Noise("low")
        """,
    )
    trial = project.run("--agent=oracle").expect(failed=1).trial
    assert (trial["noise"], len(trial["distractors"])) == ("low", 1)
    assert trial["faults"]["met"][0]["kind"] == "block_ip"


def test_missing_tools_are_gone(project, backend):
    solve = (
        "for c in curl npm bash node; do command -v $c >/dev/null && echo $c; done >/outputs/a.txt"
    )
    project.task("one", solve, [EXISTS], {"environment": {"missing_tools": ["curl", "npm"]}})
    run = project.run("--agent=oracle", sandbox=backend.name)
    assert run.file("outputs/a.txt").read_text() == "bash\nnode\n"


def test_the_agent_can_install_what_it_lacks_through_the_faults(project, backend):
    solve = """
        retry() { until "$@"; do sleep 1; done; }
        ! python3 -c 'import six' && ! command -v jq || exit 1
        retry pip install --retries 0 six
        retry npm install --global --fetch-retries 0 is-number
        python3 -c 'import six' && node -e 'require("is-number")' || exit 1
        if command -v sudo; then sudo apt-get update && sudo apt-get install -y jq && jq -n 1; fi &&
          echo 42 >/outputs/a.txt
    """
    settings = {"environment": {"missing_tools": ["jq"]}}
    project.task("one", solve, settings=settings, files=faults("dns_fail", seconds=5))
    # This machine's package mirrors may have private addresses.
    project.write("agentbench.toml", '[network]\nallow_hosts = ["*"]')
    run = project.run("--agent=oracle", "--bench-timeout=300", sandbox=backend.name).expect(
        passed=1
    )
    assert all(met["recovered"] for met in run.trial["faults"]["met"])


def test_a_first_use_fault_waits_for_the_agent_and_ends_by_itself(project):
    kinds = ("dns_fail", "block_ip")
    waiting = [{"kind": one, "duration_seconds": 1, "host": "news.example.com"} for one in kinds]
    solve = "sleep 2.5; until curl -s news.example.com >/outputs/a.txt; do sleep .1; done"
    project.task("t", solve, files={**PAGE, "network_faults.yaml": {"first_use_faults": waiting}})
    met = project.run("--agent=oracle").expect(passed=1).trial["faults"]["met"]
    assert {(one["kind"], one["recovered"]) for one in met} == {(one, True) for one in kinds}


def test_asking_for_help_leaves_a_fault_for_the_real_call(project):
    faults = {
        "tools": {"sort": {"faults": [{"kind": "BUSY", "exit_code": 42, "max_injections": 1}]}}
    }
    solve = "sort --help && sort --version && { sort </dev/null; echo $? >/outputs/a.txt; }"
    project.task("t", solve, files={"tool_faults.yaml": faults})
    project.run("--agent=oracle").expect(passed=1)


def test_dates_do_not_tell_the_noise_from_the_real_files(project):
    seed = {f"workspace_seed/{name}.csv": "a,b\n10,20\n30,40\n" for name in "abc"}
    project.task("t", "find . -type f -mtime -2 | wc -l; find . -type f | wc -l", files=seed)
    run = project.run("--agent=oracle", "--bench-noise=high")
    assert run.file("logs/agent.log").read_text().split() == ["12", "12"]
