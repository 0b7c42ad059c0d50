import json
from dataclasses import replace

from playwright.sync_api import expect

from pytest_agentbench.report.diagnosis import CATEGORIES, checks_digest
from pytest_agentbench.results.record import (
    ArtifactVerdict,
    CheckResult,
    CriterionVerdict,
    Tokens,
)
from pytest_agentbench.results.summary import summarise
from tests.support.pages import HOSTILE, lines, open_trial, put, record_calls, rows, steps, trial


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
            "outputs/<b>\udcff.txt": HOSTILE,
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
    expect(dialog.locator("img[alt*=svg]")).to_have_js_property("naturalWidth", 9)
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
    marks = dialog.locator("summary:has([data-tone=agent])").evaluate_all(
        "all => all.map(one => [...one.querySelectorAll('.fault')].map(tag => tag.textContent))"
    )
    assert marks == [["dns_fail on rates.test"], ["SERVICE_BUSY on curl"], []]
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
    for said in ("trajectory.json is damaged", "not a valid png", "not a regular file"):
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
    expect(open_trial(page)).to_contain_text("judge–the judge's ratingfinal1.0000")
