"""Harbor tasks through a real pytest run. scripts/compare_harbor.py gives Harbor the same ones."""

import json
import re

import pytest

from tests.support.harbor_tasks import GET, TASKS, passes_if, script, steps, write_all
from tests.support.own_agents import verdicts
from tests.support.sandboxes import web_server


@pytest.mark.parametrize("wrong", [False, True], ids=["right", "wrong"])
def test_each_task_gets_its_rewards(harbor, wrong):
    write_all(harbor.root / "benchmark_tasks", wrong=wrong)
    run = harbor.run("--agent=oracle").expect(**{"failed" if wrong else "passed": len(TASKS)})
    trials = run.trials
    assert {name: trials[name]["rewards"] for name in TASKS} == {
        name: task.rewards[wrong] for name, task in TASKS.items()
    }
    assert trials["several-rewards"]["final"] == (0.625 if wrong else 1)
    assert trials["timed-out"]["status"] == "timeout"
    assert trials["steps-threshold"]["turns"] == (2 if wrong else 3)
    assert not any(one["faults"]["network"] or one["notes"] for one in trials.values())
    assert run.file("artifacts/tmp/count", "sidecars").read_text() == "1\n"
    assert run.file("workspace/answer", "no-python").read_text() == ("41\n" if wrong else "42\n")


def report(**statuses):
    tests = [
        {"name": name, "status": status, "trace": "def test():\nE   assert 41 == 42"}
        for name, status in statuses.items()
    ]
    return f"echo '{json.dumps({'results': {'tests': tests}})}' >/logs/verifier/ctrf.json"


def reward(text, name="reward.txt"):
    return f"echo '{text}' >/logs/verifier/{name}"


def test_what_a_verifier_leaves_is_a_score_or_an_error_that_says_why(harbor):
    errors = {
        "none": ("echo the last words", "wrote neither reward.txt.*the last words"),
        "words": (reward("PASS"), "wrote 'PASS.*one number"),
        "nan": (reward("nan"), "one number"),
        "nested": (reward(1) + ";" + reward('{"a": [1]}', "reward.json"), "an object of numbers"),
        "slow": (reward(1) + "; sleep 60", "took over its timeout_sec of 1"),
    }
    for name, (test, _) in errors.items():
        planted = reward(1) + "; ln -s /logs/agent /tests"
        harbor.add(name, test=script(test), solve=planted, toml="[verifier]\ntimeout_sec = 1")
    both = '{"reward": 0.5, "seconds": 90}'
    tests = report(test_sum="failed", test_file="passed", test_later="pending")
    harbor.add("named", test=script(f"{tests}; {reward(both, 'reward.json')}"))
    harbor.add("high", test=script(reward(7)), solve=report(planted="passed"))

    run = harbor.run("--agent=oracle").expect(passed=1, failed=1, errors=len(errors))
    for name, (_, cause) in errors.items():
        assert run.trials[name]["final"] is None
        assert re.search(f"(?s){cause}", run.trials[name]["reason"])
    named, high = run.trials["named"], run.trials["high"]
    assert (named["final"], named["rewards"]) == (0.5, {"reward": 0.5, "seconds": 90})
    assert verdicts(named)["test_sum"] == ("failed", "assert 41 == 42")
    assert "1 of 2 checks failed: test_sum\nthe verifier gave: reward 0.5, seconds 90" in run.output
    assert run.properties("named")["check.test_file"] == "passed"
    assert (high["final"], high["rewards"], list(verdicts(high))) == (1, {"reward": 7}, ["reward"])
    assert "not between 0 and 1" in run.output


def test_a_zero_after_a_failed_download_is_an_error_and_the_agents_own_failures_are_not(harbor):
    fetch = f"{GET} http://tools.example.com/install"
    own = "while :; do getent hosts own.example.com; sleep 0.05; done &"
    cases = {
        "download": ({"test": passes_if(fetch)}, None),
        "in-a-test": ({"test": script(f"{fetch}; {report(a='failed')}; {reward(0)}")}, 0),
        "not-needed": ({"test": script(f"{fetch}; {reward(1)}")}, 1),
        "background": ({"solve": own, "test": passes_if("sleep 0.5; false")}, 0),
        "by-design": ({"test": passes_if(fetch), "toml": OFFLINE}, 0),
    }
    for name, (parts, _) in cases.items():
        harbor.add(name, **parts)
    run = harbor.run("--agent=oracle", "--bench-internet=off")
    assert {name: run.trials[name]["final"] for name in cases} == {
        name: score for name, (_, score) in cases.items()
    }
    assert "tools.example.com (the internet is off)" in run.trials["download"]["reason"]
    assert "could not reach tools.example.com" in run.trials["in-a-test"]["notes"][0]


OFFLINE = '[environment]\nnetwork_mode = "no-network"'
# Our own names, which lead to a server of the test's.
NAMES = """
import socket

usual = socket.getaddrinfo


def look_up(host, *args, **options):
    if host == "invented.example.com":
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return usual("127.0.0.1" if str(host).endswith(".example.com") else host, *args, **options)


socket.getaddrinfo = look_up
"""


def test_each_phase_has_its_own_network_and_the_verifier_meets_no_fault(harbor):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        harbor.monkeypatch.delenv(name, raising=False)
        harbor.monkeypatch.delenv(name.lower(), raising=False)
    harbor.write("conftest.py", NAMES)
    with web_server(b"42") as server, web_server() as gone:
        gone.shutdown()
        gone.server_close()
        ports = [server.port, gone.port]
        harbor.configure(tables=f'[network]\nallow_hosts = ["*.example.com"]\nports = {ports}')
        first, second = (f"{GET} http://{name}.example.com:{server.port}" for name in "ab")
        phases = f"""
            {OFFLINE.replace(chr(10), chr(10) + " " * 12)}
            [agent]
            network_mode = "allowlist"
            allowed_hosts = ["A.example.com"]
            [verifier]
            network_mode = "public"
        """
        needs_both = passes_if(f"grep -qx 42 answer && {second} >&2")
        harbor.add("phases", toml=phases, solve=f"{second} || {first} >answer", test=needs_both)
        outage = {"network_faults.yaml": "startup_faults: [{kind: dns_fail, duration_seconds: 99}]"}
        harbor.add("faults", solve=f"{first} || echo 42 >answer", test=needs_both, more=outage)
        # The server takes a port that the relay serves too.
        serve = f"{first} >answer; python3 -m http.server {server.port} & sleep 1; kill -0 $!"
        harbor.add("port", solve=serve, test=needs_both, more={"network_faults.yaml": "{}"})
        harbor.add("down", test=passes_if(f"{GET} http://b.example.com:{gone.port}"))
        invented = f"{GET} http://invented.example.com"
        harbor.add("its-code", solve=f'echo "{invented}" >run', test=passes_if("bash run"))
        quiet = "network_faults.yaml"
        for name in ("phases", "down", "its-code"):
            harbor.write(f"benchmark_tasks/{name}/{quiet}", "{}")
        run = harbor.run("--agent=oracle", "--bench-faults=on").expect(passed=3, failed=1, errors=1)
    assert run.trials["port"]["status"] == "finished"
    assert [one["target"] for one in run.trials["faults"]["faults"]["met"]] == ["a.example.com"]
    assert "b.example.com (the connection failed" in run.trials["down"]["reason"]
    assert "it ran with our faults, so its reward is not comparable" in run.output


def test_a_limit_or_a_crash_is_the_agents_and_later_steps_still_count(harbor):
    harbor.add(
        "disk", toml="[environment]\nstorage = '8M'", solve="echo 42 >answer; yes | split -b 4M"
    )
    memory = "python3 -c 'b = b\"x\" * (300 << 20)' || echo 42 >answer"
    harbor.add("memory", toml="[environment]\nmemory_mb = 128\ncpus = 0.5", solve=memory)
    late = 'test $(cat ready) = 1 && sleep 600; echo "$(cat ready)" >>answer'
    toml = 'steps = [{ name = "a", agent = { timeout_sec = 1 } }, { name = "b" }]'
    harbor.add("late", toml=toml, **{**steps("a", "b"), "solve": late})
    trials = harbor.run("--agent=oracle").expect(passed=1, failed=2).trials
    assert (trials["disk"]["status"], trials["disk"]["final"]) == ("agent_failed", 0)
    assert trials["memory"]["limits"]["hit"] == ["memory_mb"]
    assert (trials["late"]["status"], trials["late"]["final"]) == ("timeout", 0.5)
    assert [(name, one[0]) for name, one in verdicts(trials["late"]).items()] == [
        ("a/reward", "failed"),
        ("b/reward", "passed"),
    ]
