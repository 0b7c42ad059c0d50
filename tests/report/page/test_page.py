import json
import random
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from pytest_agentbench.artifacts.rendering.render import find_chromium
from pytest_agentbench.recordings.recording import Recorder, Recording
from pytest_agentbench.recordings.trajectory import trajectory
from pytest_agentbench.report.diagnosis import CATEGORIES, checks_digest
from pytest_agentbench.report.page import previews, write_report
from pytest_agentbench.results.record import (
    ArtifactVerdict,
    CheckResult,
    CriterionVerdict,
    Tokens,
    TrialRecord,
)
from pytest_agentbench.results.summary import summarise

HOSTILE = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>$style&lt;"


def trial(task, partial=1.0, **fields):
    scores = {"complete": partial == 1, "partial": partial, "judge": partial, "final": partial}
    if partial is None:
        scores = {"status": "error"}
    usual = {"agent": "a", "model": None, "noise": "normal", "repeat": 1, "status": "finished"}
    return TrialRecord(task=task, **{**usual, "path": "trials/t", **scores, **fields})


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def steps(*moments, text="hello"):
    return json.dumps(
        {
            "steps": [
                {
                    "timestamp": f"2026-01-01T00:00:{second:02}+00:00",
                    "source": "agent",
                    "message": text,
                    "tool_calls": [{"function_name": "bash", "arguments": {"command": text}}],
                    "observation": {"results": [{"content": text}]},
                }
                for second in moments
            ]
        }
    )


def record_calls(folder, ends):
    """A real recording and its trajectory, of an agent that takes a second to start up."""
    recorder = Recorder(
        folder / "recording.jsonl.gz", model="m", protocol="openai-chat", redact=str
    )
    reply = json.dumps({"choices": [{"message": {"role": "assistant", "content": "hello"}}]})
    for end in ends:
        request = {"messages": [{"role": "user", "content": f"question {end}"}]}
        exchange = SimpleNamespace(
            protocol="openai-chat",
            request=request,
            reply=reply,
            status=200,
            streamed=False,
            tokens=None,
            estimated=False,
            model=None,
            started=end - 0.5,
            ended=end,
        )
        recorder.add(exchange, end, None)
    recorder.close()
    recording = Recording.open(folder / "recording.jsonl.gz")
    started = datetime(2026, 1, 1, tzinfo=UTC)
    document = trajectory(recording, agent="a", version="1", model="m", prompt="", started=started)
    put(folder, {"trajectory.json": json.dumps(document)})


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def rows(page, section):
    return page.locator(f"{section} tbody tr").evaluate_all(
        r"rows => rows.map(row => [...row.cells].map(c => c.innerText.replace(/\s+/g, ' ').trim()))"
    )


def open_trial(page, number=0):
    page.evaluate(f"location.hash = 'trial-{number}'")
    page.wait_for_selector("dialog[open] #checks")
    return page.locator("dialog")


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium()).new_page()


@pytest.fixture
def report(tab, tmp_path):
    """Opens a report, and fails on any script error, refusal by the policy, or request."""
    problems = []
    target = tmp_path / "report.html"
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda request: (
            request.url.startswith((target.as_uri(), "data:")) or problems.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(*records, runs=None):
        write_report(runs or [(tmp_path, records)], target)
        tab.goto(target.as_uri())
        return tab

    show.problems = problems
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems


def test_the_leaderboard_never_draws_a_missing_score_as_zero(report):
    page = report(
        trial("x", 0.5, agent="erring", seconds=4.0, cost=0.25),
        trial("y", None, agent="erring"),
        trial("x", 1.0, agent="unjudged", judge=None, final=None, seconds=1.0, cost=0.5),
        trial("y", 0.5, agent="unjudged", judge=None, final=None, seconds=2.0),
        trial("x", None, agent="broken"),
    )
    unjudged, erring, broken = rows(page, "#leaderboard")
    assert unjudged[1].startswith("0.7500 CI 0.")
    assert unjudged[3:] == ["not judged", "not judged", "2", "0", "1.5 s", "0", "–"]
    assert erring[1] == "0.5000 1 of 2 scored bounds 0.2500–0.7500"
    assert erring[5:] == ["2", "1", "4.0 s", "0", "$0.2500"]
    assert broken == ["broken", *"––––", "1", "1", *"–––"]
    assert [page.locator(f"#{c} .chart .point").count() for c in ("seconds", "cost")] == [2, 1]
    page.select_option("#metric", "final")
    assert page.locator("#seconds .chart .point").count() == 1
    assert rows(page, "#grid") == [["x", "! error", "✗ 0.50", "✓ –"], ["y", "", "! error", "✗ –"]]


def test_slices_the_noise_curve_and_the_filters(report):
    records = [
        trial("x", 1.0, capabilities=["code", "web"], domain="law"),
        trial("y", 0.5, capabilities=["web"], domain="tax"),
    ]
    page = report(*records, *(replace(r, noise="high", final=0.25) for r in records))
    assert rows(page, "#capabilities")[0][1:] == ["1.0000 1 trial", "0.7500 2 trials"]
    assert rows(page, "#domains")[0][1:] == ["1.0000 1 trial", "0.5000 1 trial"]
    assert page.locator("#noise .chart title").all_text_contents() == [
        "a · normal noise: 0.7500",
        "a · high noise: 0.2500",
    ]
    page.get_by_label("Outcome").select_option("incomplete")
    assert rows(page, "#grid") == [["y", "✗ 0.50", "✗ 0.25"]]
    page.fill("#filters input", "X")
    assert rows(page, "#grid") == []


def test_runs_are_kept_apart_and_their_differences_named(report, tmp_path):
    page = report(
        runs=[
            (tmp_path / "old/run", [trial("x", 0.5, judge_model="j1", task_digest="1")]),
            (tmp_path / "new/run", [trial("x", 1.0, judge_model="j2", task_digest="2")]),
        ]
    )
    assert [row[:2] for row in rows(page, "#leaderboard")] == [
        ["a run (2)", "1.0000"],
        ["a run (1)", "0.5000"],
    ]
    expect(page.locator("#leaderboard")).to_contain_text("different judges: j1, j2")
    expect(page.locator("#leaderboard")).to_contain_text("differ in content between trials: x")
    page.locator(".chip").first.click()
    expect(page.locator("dialog")).to_contain_text("folder was not found")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    page.locator(".chip").first.click()
    expect(page.locator("dialog")).to_be_visible()


def test_a_models_label_is_marked_as_one(report, tmp_path):
    labelled = trial("x", 0.5, path="trials/x")
    label = {"category": "grounding", "evidence": "misread", "model": "m"}
    labels = {labelled.path: {**label, "checks": checks_digest(labelled)}}
    put(tmp_path, {"diagnosis.json": json.dumps({"format": 1, "labels": labels})})
    page = report(labelled, trial("y", 0.5, path="trials/y", status="timeout"), trial("z", 0.5))
    assert rows(page, "#failures") == [["a", "3", "1", "0", "1 1 model-labelled", "0", "0", "1"]]
    expect(open_trial(page)).to_contain_text(f"{CATEGORIES['grounding']} model-labelled by m")


def test_hostile_text_stays_text_and_nothing_runs(report, tmp_path):
    script = "<script>top.ran=1</script>"
    put(
        tmp_path / "trials/t",
        {
            "instruction.md": HOSTILE,
            "trajectory.json": steps(0, text=HOSTILE),
            "logs/network_faults.jsonl": lines({"event": "apply", "kind": "<b>", "t": 0}),
            "outputs/<b>\udcff.html": HOSTILE,
            "outputs/a.svg": f"<svg xmlns='http://www.w3.org/2000/svg' width='9'>{script}</svg>",
        },
    )
    criteria = [CriterionVerdict(HOSTILE, 1, 2, [2, None], HOSTILE)]
    texts = dict.fromkeys(("agent", "model", "domain", "reason", "judge_model"), HOSTILE)
    page = report(
        trial(
            HOSTILE,
            0.5,
            checks=[CheckResult(HOSTILE, "failed", HOSTILE)],
            artifacts=[ArtifactVerdict("r", HOSTILE, "judged", 0.5, criteria=criteria)],
            notes=[HOSTILE, "\u202e\x1b\ud800"],
            capabilities=["__proto__", "constructor"],
            **texts,
        )
    )
    dialog = open_trial(page)
    for part in ("#instruction", "#checks", "#judge .said", "#notes", "#files", "#timeline"):
        expect(dialog.locator(part)).to_contain_text(HOSTILE)
    expect(dialog).to_contain_text(r"\u202e\x1b\ud800")
    expect(dialog).to_contain_text("rated 2, cannot assess")
    expect(dialog.locator("img")).to_have_js_property("naturalWidth", 9)
    assert rows(page, "#grid")[0][0] == HOSTILE
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 3]


def test_the_policy_stops_markup_that_did_get_in(report, tmp_path):
    from PIL import Image

    Image.new("RGB", (4, 4)).save(tmp_path / "beside.png")
    page = report()
    width = page.evaluate(
        """new Promise(done => {
            document.body.innerHTML = '<img src=beside.png onerror="window.ran=1">';
            const image = document.images[0];
            for (const end of ["load", "error"])
                image.addEventListener(end, () => done(image.naturalWidth));
        })"""
    )
    assert (width, page.evaluate("window.ran")) == (0, None)
    assert any("Content Security Policy" in str(problem) for problem in report.problems)
    report.problems.clear()


def test_fault_windows_lie_over_the_steps_on_one_clock(report, tmp_path):
    network = lines(
        {"event": "skip", "kind": "block_ip", "t": 0},
        {"event": "apply", "kind": "dns_fail", "duration_seconds": 30, "t": 2},
        {"event": "met", "kind": "dns_fail", "host": "rates.test", "t": 3},
        {"event": "clear", "kind": "dns_fail", "t": 6},
    )
    tools = lines(
        {"tool": "curl", "fault_injected": True, "kind": "SERVICE_BUSY", "t": 7},
        {"tool": "curl", "fault_injected": False, "t": 8},
    )
    files = {"logs/network_faults.jsonl": network + '{"cut', "logs/tool_faults.jsonl": tools}
    put(tmp_path / "trials/t", files)
    record_calls(tmp_path / "trials/t", ends=(1.5, 4, 10))
    dialog = open_trial(report(trial("x")))
    lane = dialog.locator(".lane").first
    whole, window = lane.bounding_box(), lane.locator(".window").bounding_box()
    step = lane.locator(".step[data-source=agent]").nth(1).bounding_box()
    places = window["x"], step["x"] + step["width"] / 2, window["x"] + window["width"]
    assert [round(10 * (x - whole["x"]) / whole["width"], 1) for x in places] == [2, 4, 6]
    assert dialog.locator(".strike").evaluate_all("all => all.map(one => one.title)") == [
        "3.0 s: struck rates.test",
        "7.0 s: struck curl",
    ]
    summaries = dialog.locator("summary:has([data-tone=agent])").all_text_contents()
    assert ["dns fail" in summary for summary in summaries] == [False, True, False]
    assert "later than drawn" not in dialog.inner_text()

    (tmp_path / "trials/t/recording.jsonl.gz").write_bytes(b"cut")
    expect(open_trial(report(trial("x")))).to_contain_text("later than drawn")


def test_numbers_are_rounded_as_in_the_terminal(report, tmp_path):
    (tmp_path / "summary.json").write_text(json.dumps(summarise([], not_run=3), indent=2))
    page = report(trial("x", 21 / 32))
    assert rows(page, "#leaderboard")[0][1] == "0.6562"
    expect(page.locator("#leaderboard")).to_contain_text("stopped early: 3 trials did not run")
    cases = [(n / parts, d) for parts in (64, 160, 7) for n in range(200) for d in (0, 1, 2, 4)]
    shown = page.evaluate("cases => cases.map(one => fixed(...one))", cases)
    assert shown == [f"{value:.{digits}f}" for value, digits in cases]


def test_previews_and_their_budget(report, tmp_path, monkeypatch):
    import docx
    from PIL import Image

    folder = tmp_path / "trials/t"
    put(folder, {"outputs/long.txt": "字" * 9000, "outputs/bad.pdf": "no", "outputs/ours.txt": "!"})
    put(folder, {"workspace/edited.py": "print('edited')"})
    document = docx.Document()
    document.add_paragraph("Quarterly totals")
    document.save(folder / "outputs/memo.docx")
    noise = random.Random(0).randbytes(1440 * 100)
    Image.frombytes("L", (1440, 100), noise).save(folder / "outputs/big.png")
    record = trial(
        "x",
        distractors=["run_outputs/ours.txt"],
        artifacts=[ArtifactVerdict("r", "run_workspace/edited.py", "judged", 1.0)],
    )
    files = open_trial(report(record)).locator("#files")
    expect(files.locator("img")).to_have_js_property("naturalWidth", 720)
    text = files.inner_text()
    assert "Quarterly totals" in text and "print('edited')" in text and "not a valid pdf" in text
    assert text.count("字") == 3000 and "ours.txt" not in text

    monkeypatch.setattr(previews, "_REPORT_SECONDS", 0)
    text = open_trial(report(record)).locator("#files").inner_text()
    assert text.count("budget for previews is spent") == 3 and "print('edited')" in text


def test_damaged_files_and_paths_that_lead_out(report, tmp_path):
    run = tmp_path / "run"
    put(tmp_path, {"private/instruction.md": "secret", "run/diagnosis.json": "{"})
    put(run / "trials/t", {"trajectory.json": '{"steps": [3]}', "outputs/a.png": "no"})
    put(run / "trials/t", {"logs/tool_faults.jsonl": b'\xff\n[]\n{"t": NaN, "kind": 1}'})
    (run / "trials/t/outputs/link.md").symlink_to(tmp_path / "private/instruction.md")
    runs = [(run, [trial("x"), trial("y", path="../private")])]
    page = report(runs=runs)
    expect(page.locator("#leaderboard")).to_contain_text("run/diagnosis.json cannot be read")
    dialog = open_trial(page)
    for said in ("trajectory.json is damaged", "not a valid picture", "not a regular file"):
        expect(dialog).to_contain_text(said)
    open_trial(page, 1)
    expect(dialog).to_contain_text("folder was not found")
    assert "secret" not in dialog.inner_text()


def test_a_long_grid_is_drawn_in_part_and_fits_a_phone(report, tab):
    records = [trial(f"{'long' * 20}{n // 50}", repeat=n % 50 + 1) for n in range(1100)]
    page = report(*records)
    assert page.locator(".chip").count() == 1000
    page.click("#grid button")
    assert page.locator(".chip").count() == 1100
    laptop = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(laptop)
    assert width == 360


def test_the_judges_usage_estimates_and_model_settings(report):
    usage = {"tokens": Tokens(total=100), "cost": 1.0, "model_calls": 3, "estimated_calls": 2}
    judging = {"judge_tokens": Tokens(total=7), "judge_cost": 0.25, "judge_calls": 1}
    page = report(trial("x", model_settings={"extra_body": {"a": HOSTILE}}, **usage, **judging))
    assert rows(page, "#leaderboard")[0][-4:] == ["~100", "~$1.0000", "7", "$0.2500"]
    expect(page.locator("#leaderboard")).to_contain_text("hold estimates, for 2 model calls")
    dialog = open_trial(page)
    for text in ("3 (2 estimated)", "judge cost$0.2500", f'extra_body = {{"a": "{HOSTILE}"}}'):
        expect(dialog).to_contain_text(text)


def test_with_nothing_to_judge_there_is_no_judge_score(report):
    page = report(trial("x"))
    page.select_option("#metric", "judge")
    assert (rows(page, "#leaderboard")[0][1], rows(page, "#grid")) == ("–", [["x", "✓ –"]])
    expect(open_trial(page)).to_contain_text("judge–final1.0000")
