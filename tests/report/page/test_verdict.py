"""What the page says first, and how it tells a trial's story."""

from playwright.sync_api import expect

from pytest_agentbench.results.record import ArtifactVerdict, CheckResult, CriterionVerdict
from pytest_agentbench.testing import ScriptedModel
from tests.support import react
from tests.support.pages import open_trial, put, steps, trial
from tests.support.projects import AGENTBENCH


def test_it_opens_with_the_paired_test_although_the_intervals_overlap(report):
    scores = {"new": 0.05, "old": 0}
    page = report(
        *(
            trial(f"t{n}", n / 11 + more, agent=name)
            for name, more in scores.items()
            for n in range(10)
        )
    )
    first = page.locator("main section:visible").first
    expect(first).to_contain_text("Best: new / normal, 0.0500 ahead of old / normal")
    expect(first).to_contain_text("That is beyond chance")
    assert page.locator(".charts section, #capabilities, #domains").count() == 0


def test_an_error_does_not_look_like_a_bad_agent(report):
    page = report(trial("x", None, reason="the endpoint is down"), trial("y", 0.0))
    looks = page.locator(".chip").evaluate_all("all => all.map(one => getComputedStyle(one).color)")
    assert looks[0] != looks[1]
    expect(open_trial(page).locator(".banner")).to_contain_text("not the agent's doing")


def test_a_trial_is_told_in_plain_words(report):
    criterion = CriterionVerdict(
        "sums", 3, 2, [2], "Row 4 is off.", "The sums are right.", "Half are."
    )
    said = "assert [1] == [2]\n  \n  At index 0 diff: 1 != 2\n"
    said += "  Use -v to get more diff (checks.py, line 3)"
    checks = [CheckResult("a", "failed", said), CheckResult("b", "failed", "no run_outputs/a.txt")]
    judged = [ArtifactVerdict("r", "run_outputs/a.txt", "judged", 0.5, criteria=[criterion])]
    dialog = open_trial(report(trial("x", 0.5, checks=checks, artifacts=judged)))
    text = " ".join(dialog.inner_text().split())
    assert "2 / 4 The sums are right. sums, weight 3 That level: Half are. Evidence: Row 4" in text
    assert "expected [1] to equal [2] at index 0 it has 1 in place of 2 (checks.py, line 3)" in text
    assert "0.5000 share of checks passed" in text and "run_outputs" not in text


def test_on_a_phone_every_target_suits_a_thumb(report, tmp_path):
    put(tmp_path / "trials/t", {"outputs/a.txt": "42", "trajectory.json": steps(0, 1)})
    page = report(trial("x", 0.5))
    laptop = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 700})
    open_trial(page)
    sizes = page.locator(":is(a, button, select, input, summary):visible").evaluate_all(
        "all => all.map(one => Math.min(one.offsetWidth, one.offsetHeight))"
    )
    overflow = page.locator("#trial").evaluate("one => one.scrollWidth - one.clientWidth")
    page.set_viewport_size(laptop)
    assert (len(sizes) > 10, min(sizes), overflow) == (True, 44, 0)


def test_a_gated_run_shows_where_a_trial_left_the_baseline(project, tab):
    def run(value, *options):
        edit = react.bash(f"sed -i s/old/{value}/ notes.txt; echo {value} >/outputs/a.txt")
        with ScriptedModel([react.bash("cat notes.txt"), edit, "Done."]) as model:
            project.use(model)
            return project.run("--agent=react", "--model=openai/m", *options)

    project.task("t", files={"workspace_seed/notes.txt": "kept\nold\n"})
    before = run(42).expect(passed=1)
    after = run(41, f"--bench-baseline={before.path}", "--bench-gate=strict")
    tab.goto((after.path / "report.html").as_uri())
    expect(tab.locator("#verdict .banner > b")).to_have_text("Gate failed")
    tab.get_by_text("1 worse than the baseline").click()
    tab.locator(".chip").click()
    expect(tab.locator("#changes")).to_contain_text("First difference: a tool call differs (bash).")
    expect(tab.locator(".pair.first [data-side=baseline]")).to_contain_text("echo 42")
    expect(tab.locator(".pair.first [data-side='this run']")).to_contain_text("echo 41")
    assert tab.locator(".diff del, .diff ins").all_text_contents() == ["-old\n", "+41\n"]
    expect(tab.locator("#rerun")).to_contain_text("pytest benchmark_tasks/t --bench-agent=react")

    shown = project.pytester.run(AGENTBENCH, "compare", before.path, after.path, "--task=t")
    shown.stdout.re_match_lines(
        ["First difference: a tool call", r"> \[tool call\] bash +\| ", r".*echo 42.*\|.*echo 41"]
    )
    assert shown.ret == 1
    assert (
        "Did you mean"
        in project.pytester.run(
            AGENTBENCH, "compare", before.path, after.path, "--task=tt"
        ).stderr.str()
    )
