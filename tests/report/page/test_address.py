"""Links, reloading, Back and Escape."""

from playwright.sync_api import expect

from tests.support.pages import put, rows, trial

TRIALS = [trial(name, score, path=f"trials/{name}") for name, score in (("x", 1.0), ("y", 0.5))]


def test_filters_follow_back_forward_and_a_reload(report):
    page = report(*TRIALS)
    outcome = page.get_by_label("Outcome")
    outcome.select_option("incomplete")
    page.select_option("#metric", "complete")
    page.reload()
    assert (outcome.input_value(), rows(page, "#grid")) == ("incomplete", [["y", "✗ 0.00"]])
    page.go_back()
    page.go_back()
    expect(outcome).to_have_value("")
    assert (page.input_value("#metric"), len(rows(page, "#grid"))) == ("final", 2)
    page.go_forward()
    expect(outcome).to_have_value("incomplete")
    assert rows(page, "#grid") == [["y", "✗ 0.50"]]


def test_typing_and_closing_leave_no_dead_entries(report):
    page = report(*TRIALS)
    page.locator("#filters input").press_sequentially("y  ")
    for close in (
        lambda: page.keyboard.press("Escape"),
        page.get_by_role("button", name="Close").click,
    ):
        page.locator(".chip").click()
        expect(page.locator("#checks")).to_be_visible()
        assert page.url.endswith("&trial=y")
        close()
        page.wait_for_url("**/report.html#task=y++")
    page.go_back()
    expect(page.locator("#filters input")).to_have_value("")
    page.go_back()
    assert page.url == "about:blank"


def test_a_pasted_link_opens_its_trial_and_file_or_says_that_there_is_none(report, tmp_path):
    put(tmp_path / "trials/y", {"outputs/a.txt": "the answer"})
    page = report(*TRIALS)
    address = page.url
    page.goto("about:blank")
    page.goto(f"{address}#trial=y&zoom=0.0")
    expect(page.locator("#zoom")).to_contain_text("the answer")
    page.keyboard.press("Escape")
    page.wait_for_url("**#trial=y")
    expect(page.locator("#trial h2")).to_have_text("y")
    page.goto(f"{address}#trial=gone&domain=law")
    expect(page.locator("#trial")).to_contain_text("no trial named gone")
    assert page.get_by_label("Domain").input_value() == "law"


def test_a_selection_that_leaves_the_panel_does_not_close_it(report):
    page = report(*TRIALS)
    page.locator(".chip").first.click()
    page.locator("#checks h3").hover()
    page.mouse.down()
    page.mouse.move(5, 300)
    page.mouse.up()
    expect(page.locator("#trial")).to_be_visible()
    page.mouse.click(5, 300)
    expect(page.locator("#trial")).to_be_hidden()
