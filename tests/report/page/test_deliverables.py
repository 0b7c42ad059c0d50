import random
from pathlib import Path

import docx
import pptx
from PIL import Image
from playwright.sync_api import expect

from pytest_agentbench.artifacts.rendering import batch
from pytest_agentbench.artifacts.rendering.pieces import RenderError
from pytest_agentbench.report.page import previews
from pytest_agentbench.results.record import ArtifactVerdict
from tests.support.documents import pdf, saved, xlsx
from tests.support.pages import open_trial, put, rows, steps, trial
from tests.support.recordings import sound


def figure(page, name):
    return page.locator("#trial figure", has=page.locator(f"figcaption b:text-is('{name}')"))


def test_each_kind_looks_as_it_does_to_its_reader(report, tmp_path):
    deck, memo = pptx.Presentation(), docx.Document()
    memo.add_paragraph("Totals")
    for _ in range(3):
        deck.slides.add_slide(deck.slide_layouts[0])
    made = {
        "a.pptx": saved(deck),
        "b.docx": saved(memo),
        "c.pdf": pdf("one", "two"),
        "d.html": "<h1>Hi</h1>",
    }
    made |= {
        "e.xlsx": xlsx({"A1": "Share", "B1": ("=1/4", "0%")}),
        "f.csv": "a;b\n1;2",
        "g.wav": sound(),
    }
    put(tmp_path / "trials/t/outputs", made)
    for number in range(20):
        Image.new("RGB", (9, 9), (number, 0, 0)).save(tmp_path / f"trials/t/outputs/p{number}.png")
    open_trial(page := report(trial("x")))
    counts = [figure(page, f"outputs/{name}").locator("img").count() for name in made]
    assert counts == [3, 1, 2, 1, 0, 0, 0]
    assert page.locator("#files img").count() == 27
    page.wait_for_function("() => [...document.images].every(one => one.naturalWidth > 0)")
    assert rows(page, "#files .sheet") == [["1", "Share", "25%"], ["1", "a", "b"], ["2", "1", "2"]]
    expect(page.locator("audio")).to_have_js_property("duration", 1)

    slide = figure(page, "outputs/a.pptx").locator("img").nth(2)
    small = slide.bounding_box()["width"]
    slide.click()
    assert page.locator("#zoom img").nth(2).bounding_box()["width"] > 2 * small
    page.go_back()
    with page.expect_download() as download:
        figure(page, "outputs/f.csv").get_by_text("Download").click()
    assert (download.value.suggested_filename, Path(download.value.path()).read_text()) == (
        "f.csv",
        made["f.csv"],
    )
    with page.expect_popup() as popup:
        figure(page, "outputs/d.html").get_by_text("Open").click()
    expect(popup.value.locator("h1")).to_have_text("Hi")
    popup.value.close()


def test_a_file_that_ends_the_renderer_costs_no_other_its_pages(report, tmp_path, monkeypatch):
    def unless_bad(work, jobs, limits, real=batch.in_child):
        if any(job.path.name == "3.pdf" for job in jobs):
            raise RenderError("it crashed")
        return real(work, jobs, limits)

    monkeypatch.setattr(batch, "in_child", unless_bad)
    monkeypatch.setattr(batch, "_AT_ONCE", 2)
    monkeypatch.setattr(previews, "_REPORT_SECONDS", 300)
    put(tmp_path / "trials/t/outputs", {f"{n}.pdf": pdf(f"page {n}") for n in range(5)})
    said = []
    open_trial(page := report(trial("x"), progress=said.append))
    counts = [figure(page, f"outputs/{n}.pdf").locator("img").count() for n in range(5)]
    assert counts == [1, 1, 1, 0, 1]
    assert said == ["drawing the pages of 5 files for report.html"]


def test_long_output_keeps_its_end_and_links_to_the_whole(report, tmp_path):
    long = f"START{'字' * 300_000}END"
    files = {
        "outputs/a#1.txt": long,
        "logs/agent.log": long,
        "trajectory.json": steps(0, text=long),
    }
    put(tmp_path / "trials/t", files)
    dialog = open_trial(report(trial("x")))
    for part, file in {
        "#files": "outputs/a%231.txt",
        "#log": "logs/agent.log",
        "#timeline": "trajectory.json",
    }.items():
        text = dialog.locator(f"{part} pre").first.text_content()
        assert text.startswith("START") and text.endswith("END") and "left out" in text
        assert len(text) < 25_000
        assert dialog.locator(f"{part} a[target]").get_attribute("href") == f"./trials/t/{file}"


def test_previews_and_their_budget(report, tmp_path, monkeypatch):
    folder = tmp_path / "trials/t"
    put(folder, {"outputs/bad.pdf": "no", "outputs/ours.txt": "!", "workspace/e.py": "edited()"})
    Image.frombytes("L", (2200, 100), random.Random(0).randbytes(220_000)).save(
        folder / "outputs/big.png"
    )
    judged = [ArtifactVerdict("r", "run_workspace/e.py", "judged", 1.0)]
    record = trial("x", distractors=["run_outputs/ours.txt"], artifacts=judged)
    files = open_trial(report(record)).locator("#files")
    expect(files.locator("img")).to_have_js_property("naturalWidth", 1100)
    text = files.inner_text()
    assert "edited()" in text and "not a valid pdf" in text and "ours.txt" not in text

    monkeypatch.setattr(previews, "_REPORT_SECONDS", 0)
    text = open_trial(report(record)).locator("#files").inner_text()
    assert text.count("budget for previews is spent") == 1 and "edited()" in text
