import pytest

from pytest_agentbench.testing import Reply, ScriptedModel, ToolCall, verdict
from tests.support.projects import rubric_files

USAGE = {"input_tokens": 900, "cached_tokens": 600, "output_tokens": 50}
TOKENS = {"input": 1800, "cached": 1200, "cache_write": 0, "output": 100, "total": 1900}


def script(request):
    if not request.tools:
        return verdict(request, {"right": 4, "clear": 2, "short": "cannot_assess"})
    if request.turn:
        return Reply("Done.", **USAGE)
    command = "echo $((6*7)) >/outputs/a.txt; (env; cat ~/.*/*.json /proc/*/environ) >/outputs/seen"
    return Reply(tool_calls=[ToolCall("bash", {"command": command})], **USAGE)


def test_opencode_solves_tasks_and_never_sees_the_key(project, backend):
    project.task("plain")
    project.task("judged", files=rubric_files())
    with ScriptedModel(script) as model:
        project.use(model)
        run = project.run(
            *("--agent=opencode", "--model=openai/vendor/m-1", "--bench-judge=openai/judge"),
            *("--bench-internet=off", "-n2"),
            sandbox=backend.name,
        ).expect(passed=2)
    for trial in run.trials.values():
        assert trial["status"] == "finished"
        assert trial["tokens"] == TOKENS
        assert trial["versions"]["agent"] == "1.18.4"
    assert (run.trials["judged"]["judge"], run.trials["judged"]["final"]) == (0.625, 0.7375)
    assert {request.body["model"] for request in model.requests} == {"vendor/m-1", "judge"}
    assert "sk-agentbench-" in run.file("outputs/seen", "plain").read_text()
    assert run.files_holding(model.api_key) == []
    assert model.api_key not in run.output


@pytest.mark.parametrize("key", ["wrong", None], ids=["refusing", "dead"])
def test_a_failing_endpoint_is_an_error_and_not_a_zero(project, monkeypatch, key):
    project.task("one")
    monkeypatch.setenv("AGENTBENCH_MODEL_PATIENCE", "2")
    arguments = "--agent=opencode", "--model=openai/m", "--bench-internet=off"
    with ScriptedModel(["unused"]) as model:
        project.use(model)
        if key:
            monkeypatch.setenv("OPENAI_API_KEY", key)
            run = project.run(*arguments)
    run = run if key else project.run(*arguments)
    run.expect(errors=1)
    assert (run.trial["status"], run.trial["partial"], run.trial["final"]) == ("error", None, None)
    assert run.summary["configs"][0]["partial"] is None
