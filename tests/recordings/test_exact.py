import pytest

from pytest_agentbench.recordings.exact import RequestComparer


def difference(old, new):
    requests = ({"messages": [{"role": "user", "content": f"See {one}."}]} for one in (old, new))
    return RequestComparer().difference(*requests)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-03-01T09:15:02.123456+00:00", "2026-12-29T10:00:59Z"),
        ("2026-03-01 09:15:02,123", "2026-03-02 19:15:02,999"),
        ("Sun, 01 Mar 2026 09:15:02 GMT", "Tue, 29 Dec 2026 10:00:00 GMT"),
        ("Sunday, March 1, 2026", "Tuesday, December 29, 2026"),
        ("Sun Mar  1 09:15:02 UTC 2026", "Tue Dec 29 10:00:00 UTC 2026"),
        ("-rw-r--r-- 1 agent 3 Mar  1 09:15 a", "-rw-r--r-- 1 agent 3 Dec 29 10:00 a"),
        ("1772356502.25", "1798538400123"),
        ("/tmp/tmpab_3x/out.csv", "/var/tmp/other"),
        ("0b5c9a2e-1f6d-4c3b-9a7e-000000000001", "F47AC10B-58CC-4372-A567-0E02B2C3D479"),
        ("job_9f86d081884c7d65", "job_2c26b46b68ffc68f"),
        ("call_Ab3dEf6hIj9lMn", "toolu_01XyZabcDEFghi"),
        ("<Tool at 0x7f3a2c1b9d60>", "<Tool at 0x7f99aa10be00>"),
    ],
)
def test_what_differs_between_any_two_runs_is_no_difference(old, new):
    assert difference(old, new) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("49.90", "49.00"),
        ("order A-17", "order A-18"),
        ("123456789012", "123456789013"),
        ("13800138000", "13800138001"),
        ("/workspace/tmp/a", "/workspace/tmp/b"),
        ("May I", "May we"),
        ("version 1.2.3", "version 1.2.4"),
        ("yes", "yes "),
    ],
)
def test_anything_else_in_a_text_is(old, new):
    assert f"recorded: See {old}." in difference(old, new)


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"temperature": 1}, "temperature"),
        ({"model": "other"}, "model"),
        ({"messages": []}, "messages[0]"),
        ({"tools": [{"properties": {"id": "integer"}}]}, "tools[0].properties.id"),
        ({"messages": [{"content": "a", "tool_call_id": "2"}], "user": "u"}, None),
        ({"messages": [{"content": [{"type": "text", "text": "a", "cache_control": {}}]}]}, None),
    ],
)
def test_settings_and_tools_count_and_ids_do_not(change, place):
    old = {
        "model": "m",
        "messages": [{"content": "a", "tool_call_id": "1"}],
        "tools": [{"properties": {"id": "string"}}],
    }
    found = RequestComparer().difference(old, old | change)
    assert (found and found.partition(":")[0]) == place
