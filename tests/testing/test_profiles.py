import copy
import json
import random
import urllib.error
import urllib.request

import anthropic
import openai
import pytest

from pytest_agentbench.models.aliases import ALIASES
from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall, rate_limit

CHAT, RESPONSES, MESSAGES = "/chat/completions", "/responses", "/messages"
PATHS = {"openai-chat": CHAT, "openai-responses": RESPONSES, "anthropic": MESSAGES}
USER = {"role": "user", "content": "go"}
SCRIPT = [Reply("Looking.", [ToolCall("bash"), ToolCall("stop")]), "Done."]
OBJECT = {"type": "object", "properties": {"a": {"type": "string"}}}
CLOSED = OBJECT | {"additionalProperties": False}
FUNCTION = {"name": "bash", "parameters": OBJECT}
TOOLS = [{"type": "function", "function": FUNCTION}]
CALL = {"id": "c", "type": "function", "function": {"name": "bash", "arguments": "{}"}}
CALLING = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "c", "content": "ok"}
PICTURE = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}]
MARKED = {"type": "text", "text": "a", "cache_control": {"type": "ephemeral"}}
USE = {"type": "tool_use", "id": "c", "name": "bash", "input": {}}
ANSWER = {"type": "tool_result", "tool_use_id": "c", "content": "ok"}
THOUGHT = {"type": "reasoning", "id": "rs_0", "summary": []}
SAID = {"role": "assistant", "content": "Hello."}


def post(model, path, **fields):
    usual = {"input": [USER]} if path == RESPONSES else {"messages": [USER]}
    body = {"model": "m", **usual, **({"max_tokens": 9} if path == MESSAGES else {}), **fields}
    headers = {"Authorization": f"Bearer {model.api_key}"}
    request = urllib.request.Request(model.url + path, json.dumps(body).encode(), headers)
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def after(*messages):
    return {"messages": [USER, *messages]}


def user(*content):
    return {"role": "user", "content": list(content)}


def assistant(*content):
    return {"role": "assistant", "content": list(content)}


def signed(signature):
    extra = {"extra_content": {"google": {"thought_signature": signature}}}
    return CALLING | {"tool_calls": [CALL | extra]}


# Each case is the fields of a request, and words of the refusal or None if it is served.
CASES = {
    ("openai", CHAT): [
        ({"max_tokens": 99}, "Use 'max_completion_tokens' instead"),
        ({"max_completion_tokens": 128_001}, "too large"),
        ({"max_completion_tokens": 1}, "Could not finish"),
        ({"max_completion_tokens": 128_000, "temperature": 1, "store": False}, None),
        ({"temperature": 0}, "Only the default (1)"),
        ({"top_p": 0.9}, "'top_p' is not supported"),
        ({"temperature": 0, "reasoning_effort": "none", "tools": TOOLS}, None),
        ({"stop": ["a"]}, "'stop' is not supported"),
        ({"reasoning_effort": "minimal"}, "does not support 'minimal'"),
        ({"reasoning_effort": "low", "tools": TOOLS}, "use /v1/responses"),
        ({"thinking": {}}, "Unknown parameter: 'thinking'"),
        ({"stream_options": {}}, "only allowed when 'stream'"),
        ({"tool_choice": "auto"}, "only allowed when 'tools'"),
        ({"tools": [{"type": "function", "function": {"name": "a.b"}}]}, "does not match"),
        ({"response_format": {"json_schema": {"strict": True, "schema": CLOSED}}}, "Missing 'a'"),
        (after(CALLING | {"tool_calls": [CALL | {"id": "c" * 41}]}), "maximum length 40"),
        (after(CALLING, RESULT | {"content": PICTURE}), "only allowed for messages with role"),
        (after(CALLING, USER, RESULT), "must be followed by tool messages"),
        (after({"role": "developer", "content": [MARKED]}), "content[0].cache_control"),
        (after(CALLING | {"reasoning_content": "a"}, RESULT, user(*PICTURE)), None),
    ],
    ("gpt", RESPONSES): [
        ({"max_output_tokens": 15}, ">= 16"),
        ({"max_output_tokens": 16, "reasoning": {"effort": "xhigh"}}, None),
        ({"reasoning": {"effort": "max"}}, "'max' is not supported"),
        ({"temperature": 0}, "'temperature' is not supported"),
        ({"stop": "a"}, "Unknown parameter: 'stop'"),
        ({"tools": [{"type": "function", "strict": True, **FUNCTION}]}, "'additionalProperties'"),
        ({"input": [user(MARKED)]}, "'input[0].content[0].cache_control'"),
        ({"input": [CALLING]}, "'input[0].tool_calls'"),
        ({"input": [assistant({"type": "input_text", "text": "a"})]}, "'output_text' and"),
        ({"input": [{"type": "function_call", "id": "c", "call_id": "c"}]}, "begins with 'fc'"),
        ({"input": [{"type": "function_call", "call_id": "c" * 65}]}, "maximum length 64"),
        ({"input": [THOUGHT, USER]}, "required following item"),
        ({"input": [THOUGHT, SAID, USER]}, None),
        ({"input": [THOUGHT, SAID, USER], "store": False}, "not persisted"),
        ({"input": [THOUGHT | {"encrypted_content": "a"}, SAID]}, "could not be verified"),
        ({"input": [THOUGHT | {"content": [{"text": "a"}]}, SAID]}, "maximum length 0"),
    ],
    ("anthropic", MESSAGES): [
        ({"max_tokens": 128_001}, "128001 > 128000"),
        ({"max_tokens": 128_000, "temperature": 1, "thinking": {"type": "adaptive"}}, None),
        ({"thinking": {"type": "enabled", "budget_tokens": 1024}}, "thinking.type.adaptive"),
        ({"output_config": {"effort": "minimal"}}, "output_config.effort"),
        ({"temperature": 0}, "`temperature` is deprecated"),
        ({"top_p": 0.5}, "`top_p` is deprecated"),
        ({"top_k": 5}, "`top_k` is deprecated"),
        ({"context_management": {}}, "context_management: Extra inputs"),
        ({"tools": [{"name": "a.b", "input_schema": OBJECT}]}, "should match pattern"),
        ({"tools": [{"name": "a", "input_schema": {}}]}, "input_schema.type: Field required"),
        ({"tools": [{"name": "a", "input_schema": OBJECT | {"anyOf": [{}]}}]}, "top level"),
        ({"system": [MARKED] * 2, "messages": [user(*[MARKED] * 3)]}, "Found 5"),
        ({"system": [MARKED] * 2, "messages": [user(*[MARKED] * 2)]}, None),
        (after(SAID), "prefill"),
        (after(user()), "non-empty content"),
        (after(user({"type": "text", "text": ""})), "must be non-empty"),
        (after(user({"type": "text", "text": "\n"})), "non-whitespace"),
        (after(SAID | {"phase": "commentary"}, USER), "messages.1.phase: Extra inputs"),
        (after(assistant(USE | {"extra_content": {}}), user(ANSWER)), "extra_content: Extra"),
        (after(assistant(USE | {"id": "a:1"}), USER), "tool_use.id: String should match"),
        (after(assistant(USE), user(MARKED, ANSWER)), "immediately after: c"),
        (after(assistant(USE), user(ANSWER), USER, {"role": "system", "content": "a"}), None),
        (after({"role": "system", "content": "a"}, USER), "role 'system' must precede"),
        (after(assistant({"type": "thinking", "thinking": "a"}), USER), "signature: Field"),
        (after(assistant({"type": "thinking", "signature": ""}), USER), "Invalid `signature`"),
    ],
    ("gemini", CHAT): [
        ({"store": False}, 'Unknown name "store"'),
        ({"reasoning_effort": "xhigh"}, "Invalid reasoning_effort"),
        ({"reasoning_effort": "none"}, "only works in thinking mode"),
        (
            {"reasoning_effort": "low", "extra_body": {"google": {"thinking_config": {"a": 1}}}},
            "found both",
        ),
        (after(CALLING, RESULT), "missing a thought_signature"),
        (after(CALLING, RESULT, USER), None),
        (after(signed("AAAA"), RESULT), "Corrupted"),
        (after(signed("skip_thought_signature_validator"), RESULT, user(*PICTURE)), None),
        (after(CALLING, RESULT | {"content": PICTURE}), "Invalid content part type"),
    ],
    ("zai", CHAT): [
        ({"max_tokens": 131_073}, "[1,131072]"),
        ({"temperature": 1.5}, "[0,1]"),
        ({"max_tokens": 131_072, "store": False, **after(CALLING, RESULT)}, None),
        (after(user(*PICTURE)), "allowed values: ['text']"),
        (after({"role": "developer", "content": "a"}), "Incorrect role information"),
        ({"messages": [{"role": "system", "content": "a"}, CALLING, RESULT]}, "is illegal"),
    ],
    ("deepseek", CHAT): [
        ({"max_tokens": 393_217}, "[1, 393216]"),
        ({"response_format": {"type": "json_schema"}}, "unavailable now"),
        ({"response_format": {"type": "json_object"}}, "the word 'json'"),
        ({"tool_choice": "required", "tools": TOOLS}, "this tool_choice"),
        (after(user(*PICTURE)), "unknown variant `image_url`"),
        (after({"role": "developer", "content": "a"}), "unknown variant `developer`"),
        (after(CALLING, USER, RESULT), "insufficient tool messages"),
        (after(CALLING, RESULT), "must be passed back"),
        (after(CALLING | {"reasoning_content": ""}, RESULT), None),
        (after(CALLING, RESULT) | {"thinking": {"type": "disabled"}}, None),
    ],
}


@pytest.mark.parametrize(("profile", "path"), CASES)
def test_what_a_profile_refuses(profile, path):
    with ScriptedModel(lambda request: "hi", profile=profile) as model:
        for fields, words in CASES[profile, path]:
            model.requests.clear()
            model.refused.clear()
            status, text, _ = post(model, path, **fields)
            if words is None:
                assert (status, model.refused) == (200, []), fields
                continue
            [refusal] = model.refused
            assert words in refusal.message, fields
            assert json.dumps(refusal.message) in text
            assert status == refusal.status == (404 if words == "not persisted" else 400)
            assert fields.items() <= refusal.request.body.items()
            assert not model.requests


@pytest.mark.parametrize(("profile", "path"), CASES)
def test_a_field_of_any_type_gets_an_answer(profile, path):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    chance = random.Random(0)
    with ScriptedModel(lambda request: "hi", profile=profile) as model:
        for fields, _ in CASES[profile, path] * 8:
            damaged = copy.deepcopy(fields)
            holder, key = chance.choice(list(places(damaged)))
            holder[key] = chance.choice([None, 3, "a", [], [3], [{}], {}, {"type": []}, True])
            assert post(model, path, **damaged)[0] in (200, 400, 404)


@pytest.mark.parametrize("label", ALIASES)
def test_a_profile_takes_what_its_alias_states(label):
    alias = ALIASES[label]
    limit, effort = alias["max_output_tokens"], alias["reasoning_effort"]
    fields = {
        CHAT: {"max_tokens": limit, "reasoning_effort": effort},
        RESPONSES: {"max_output_tokens": limit, "reasoning": {"effort": effort}},
        MESSAGES: {"max_tokens": limit, "output_config": {"effort": effort}},
    }
    own = PATHS[alias["protocol"]]
    with ScriptedModel(["hi"], profile=label) as model:
        assert post(model, own, **fields[own], **alias.get("extra_body", {}))[0] == 200
        if own == CHAT:
            assert (post(model, CHAT, **after(user(*PICTURE)))[0] == 200) is alias["images"]
        served = {path for path in fields if post(model, path)[0] != 404}
    assert served == ({CHAT, RESPONSES} if label == "gpt" else {own})


def sdk(model, package=openai):
    http = package.DefaultHttpxClient(trust_env=False)
    url = model.url if package is openai else model.env["ANTHROPIC_BASE_URL"]
    return package.Client(base_url=url, api_key=model.api_key, max_retries=0, http_client=http)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("profile", ["openai", "gemini", "glm", "deepseek"])
def test_a_chat_reply_that_is_sent_back_whole_is_taken(profile, stream):
    with ScriptedModel(SCRIPT, profile=profile) as model:
        api = sdk(model).chat.completions
        if stream:
            with api.stream(model="m", messages=[USER]) as events:
                message = events.get_final_completion().choices[0].message
        else:
            message = api.create(model="m", messages=[USER]).choices[0].message
        results = [RESULT | {"tool_call_id": call.id} for call in message.tool_calls]
        last = api.create(model="m", messages=[USER, message, *results])
    assert last.choices[0].message.content == "Done."
    assert hasattr(message, "reasoning_content") is (profile in ("glm", "deepseek"))
    signatures = [hasattr(call, "extra_content") for call in message.tool_calls]
    assert signatures == [profile == "gemini", False]


def test_responses_carry_reasoning_and_a_phase():
    with ScriptedModel(SCRIPT, profile="openai") as model:
        api = sdk(model).responses
        with api.stream(model="m", input="go", store=False) as events:
            first = events.get_final_response().output
        result = {"type": "function_call_output", "output": "ok"}
        items = [USER, *first, *(result | {"call_id": call.call_id} for call in first[2:])]
        last = api.create(model="m", input=items, store=False, reasoning={"effort": "none"})
    assert (first[0].summary, first[1].phase) == ([], "commentary")
    assert [item.phase for item in last.output] == ["final_answer"]


@pytest.mark.parametrize("path", PATHS.values())
def test_a_compacted_conversation_gets_no_call_id_twice(path):
    old = "toolu_1_0" if path == MESSAGES else "call_1_0"
    items = {
        CHAT: [CALLING | {"tool_calls": [CALL | {"id": old}]}, RESULT | {"tool_call_id": old}],
        MESSAGES: [assistant(USE | {"id": old}), user(ANSWER | {"tool_use_id": old})],
        RESPONSES: [
            {"type": "function_call", "call_id": old, "name": "bash", "arguments": "{}"},
            {"type": "function_call_output", "call_id": old, "output": "ok"},
        ],
    }
    fields = {"input" if path == RESPONSES else "messages": [USER, *items[path]]}
    with ScriptedModel(SCRIPT[:1] * 2, profile="opus" if path == MESSAGES else "gpt") as model:
        text = post(model, path, **fields)[1]
    assert (f'"{old}"' in text, f'"{old}_1"' in text) == (False, True)


def test_claude_thinks_when_it_is_asked_to():
    with ScriptedModel(SCRIPT, profile="opus") as model:
        api, ask = sdk(model, anthropic).messages, {"model": "m", "max_tokens": 9}
        with api.stream(messages=[USER], thinking={"type": "adaptive"}, **ask) as events:
            first = events.get_final_message().content
        results = [ANSWER | {"tool_use_id": block.id} for block in first[2:]]
        last = api.create(messages=[USER, assistant(*first), user(*results)], **ask)
    assert (first[0].thinking, [block.type for block in last.content]) == ("", ["text"])


@pytest.mark.parametrize(
    ("profile", "account", "status", "words"),
    [
        ("openai", "unpaid", 429, '"code": "insufficient_quota"'),
        ("openai", "region", 403, "unsupported_country_region_territory"),
        ("anthropic", "unpaid", 400, "credit balance is too low"),
        ("anthropic", "spend-limit", 400, '{"type": "invalid_request_error", "message": "You'),
        ("gemini", "region", 400, '"status": "FAILED_PRECONDITION"}}]'),
        ("zai", "unpaid", 429, '{"error": {"code": "1113"'),
        ("deepseek", "unpaid", 402, "Insufficient Balance"),
    ],
)
def test_an_account_that_cannot_be_used(profile, account, status, words):
    path = MESSAGES if profile == "anthropic" else CHAT
    with ScriptedModel(["hi"], profile=profile, account=account) as model:
        seen, text, headers = post(model, path)
        model.account = None
        assert post(model, path)[0] == 200
    assert (seen, headers["Retry-After"]) == (status, None)
    assert words in text


@pytest.mark.parametrize(("profile", "path"), CASES)
def test_an_overfilled_context(profile, path):
    key = "input" if path == RESPONSES else "messages"
    with ScriptedModel(["hi"], profile=profile, context_window=100) as model:
        statuses = [post(model, path, **{key: [USER] * count})[0] for count in (100, 200)]
    assert statuses == [200, 400]


def test_refused_requests_count_toward_the_rate_limit(monkeypatch):
    def at(second):
        monkeypatch.setattr(rate_limit, "monotonic", lambda: second)
        status, _, headers = post(model, CHAT)
        return status, headers["Retry-After"]

    with ScriptedModel(["hi"], requests_per_minute=2, minute=10) as model:
        answers = [at(second) for second in (0, 4, 5, 11, 15)]
    assert answers == [(200, None), (200, None), (429, "9"), (429, "4"), (200, None)]
    assert (len(model.requests), len(model.refused)) == (3, 2)


@pytest.mark.parametrize(("body", "text"), [([{"a": 1}], '[{"a": 1}]'), ("<p>", "<p>"), ("", "")])
def test_a_failure_with_its_own_body(body, text):
    with ScriptedModel([Failure(502, body=body)], profile="zai") as model:
        assert post(model, CHAT)[:2] == (502, text)


@pytest.mark.parametrize("path", PATHS.values())
def test_a_reply_without_usage(path):
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    with ScriptedModel([Reply("hi", usage=False)]) as model:
        answers = [post(model, path), post(model, path, **streamed)]
    assert [(status, "_tokens" in text) for status, text, _ in answers] == [(200, False)] * 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"profile": "gemni"}, "Did you mean 'gemini'"),
        ({"account": "unpaid"}, "account needs a profile"),
        ({"context_window": 9}, "context_window needs a profile"),
        ({"profile": "zai", "account": "region"}, "It has unpaid"),
        ({"requests_per_minute": 0}, "1 or more"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        ScriptedModel([], **options)
