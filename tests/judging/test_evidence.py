"""What the judge is shown, through the real renderers, and what it is paid for."""

import contextlib
import io
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import docx
import pptx
import pytest
from openpyxl.chart import BarChart
from openpyxl.chart import Reference as Cells
from PIL import Image

from pytest_agentbench.artifacts import child_process
from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import SAMPLES
from pytest_agentbench.artifacts.rendering import render as rendering
from pytest_agentbench.artifacts.rendering.pieces import RenderError, RenderLimits
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.record import CheckResult, TrialRecord
from pytest_agentbench.results.scores import with_verdicts
from pytest_agentbench.tasks.model import Criterion, Reference, Rubric
from pytest_agentbench.testing import Failure, ScriptedModel, verdict
from tests.support.documents import edited, pdf, saved, workbook, write
from tests.support.endpoints import in_order, model_at
from tests.support.recordings import sound, video
from tests.support.sandboxes import web_server
from tests.support.scored import with_checks

RED = (255, 0, 0)
LOOKS = (Criterion("looks", "Looks right"),)
office = pytest.mark.skipif(not rendering.find_libreoffice(), reason="no LibreOffice")
browser = pytest.mark.skipif(not rendering.find_chromium(), reason="no Chromium")


class Session:
    def __init__(self, root, model):
        self.root, self.model = root, model

    def judge(self, name, content=None, protocol="openai-chat", repeats=1, added=(), **rubric):
        if content is not None:
            write(self.root / "trial/outputs" / name, content)
        files = TrialFiles(self.root / "task", self.root / "trial", {}, frozenset(added))
        model = model_at(self.model.url, self.model.api_key, protocol)
        with contextlib.closing(
            Judge(model, pytest_agentbench_readers(), repeats=repeats)
        ) as judge:
            asked = replace(Rubric("it", f"run_outputs/{name}", LOOKS), **rubric)
            return judge.judge("Make it.", [asked], files)[0]

    @property
    def last(self):
        return self.model.requests[-1]


@pytest.fixture
def session(tmp_path):
    with ScriptedModel(lambda request: made.script(request)) as model:
        made = Session(tmp_path, model)
        made.script = lambda request: verdict(request, 3)
        yield made


def png(colour=RED):
    Image.new("RGB", (200, 200), colour).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def has_red(picture):
    colours = Image.open(io.BytesIO(picture)).convert("RGB").getcolors(1 << 24)
    return sum(count for count, (r, g, b) in colours if r > 220 and g < 60 and b < 60) > 400


def word():
    document = docx.Document()
    document.add_picture(io.BytesIO(png()))
    document.add_page_break()
    document.add_heading("Findings")
    return saved(document)


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(png()), 0, 0)
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Findings"
    return saved(deck)


def charted():
    book = workbook(Findings={"A1": 1, "A2": 2, "A3": "=A1+A2"})
    chart = BarChart()
    chart.add_data(Cells(book.active, 1, 1, 1, 3))
    chart.series[0].graphicalProperties.solidFill = "FF0000"
    book.active.add_chart(chart, "C1")
    return saved(book)


SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">'
SVG += '<rect width="5" height="5" fill="red"/></svg>'


@pytest.mark.parametrize(
    ("name", "make", "reds", "text"),
    [
        ("a.png", png, [True], ""),
        ("a.pdf", lambda: pdf("Findings", "More"), [False, False], "Findings"),
        ("a.mp4", video, [True] * 6 + [False] * 6, ""),
        pytest.param("a.docx", word, [True, False], "Findings", marks=office),
        pytest.param("a.pptx", slides, [True, False], "Findings", marks=office),
        pytest.param("a.xlsx", charted, [True], "=A1+A2", marks=office),
        pytest.param("a.svg", lambda: SVG, [True], "", marks=browser),
    ],
    ids=lambda value: value if str(value).startswith("a.") else "",
)
def test_the_judge_sees_the_pictures(session, name, make, reds, text):
    found = session.judge(name, make())
    assert (found.status, found.score) == ("judged", 0.75), found
    assert [has_red(picture) for picture in session.last.images] == reds
    assert text in session.last.text


@browser
def test_a_page_loads_its_own_files_and_nothing_else(session, tmp_path):
    host_file = write(tmp_path / "host.png", png())
    write(tmp_path / "trial/outputs/own.png", png())
    with web_server(png()) as server:
        url = f"127.0.0.1:{server.port}"
        page = f"""<img src="http://{url}/a"><img src="file://{host_file}">
            <img src="../../host.png">
            <script>fetch("http://{url}/b"); new WebSocket("ws://{url}/c")</script><p>Hi"""
        found = session.judge("a.html", page)
    assert server.paths == []
    assert not has_red(session.last.images[0])
    assert "network off" in found.notes[0]
    session.judge("a.html", '<img src="own.png">')
    assert has_red(session.last.images[0])


@office
def test_a_linked_picture_is_not_loaded(session, tmp_path):
    link = f'Target="file://{write(tmp_path / "host.png", png())}" TargetMode="External"'
    linked = edited(word(), "word/_rels/document.xml.rels", 'Target="media/image1.png"', link)
    found = session.judge("a.docx", edited(linked, "word/document.xml", "r:embed", "r:link"))
    assert session.last.images
    assert not any(map(has_red, session.last.images))
    assert "linked images" in found.notes[0]


@browser
def test_a_page_that_never_ends_is_given_up(tmp_path):
    page = write(tmp_path / "a.html", "<script>for (;;);</script>")
    with pytest.raises(RenderError, match=r"limit|Timeout"):
        rendering.render(page, "html", limits=RenderLimits(seconds=4))


def test_a_missing_renderer_is_noted_and_never_costs_points(session, monkeypatch):
    monkeypatch.setattr(rendering, "find_libreoffice", lambda: None)
    found = session.judge("a.docx", word())
    assert found.score == 0.75
    assert "LibreOffice is not installed" in found.notes[0]
    session.script = lambda request: verdict(request, None)
    assert session.judge("b.docx", word()).status == "error"


@pytest.fixture
def end_child(tmp_path, monkeypatch):
    """Has each new child of one kind run a shell command in place of its work."""

    def end_child(purpose, command):
        script = f'case "$*" in *child_main*{purpose}) {command};; esac; exec {sys.executable} "$@"'
        write(tmp_path / "python", f"#!/bin/sh\n{script}\n")
        (tmp_path / "python").chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
        monkeypatch.setattr(child_process, "_MOST_IDLE", 0)
        monkeypatch.setattr(child_process, "_idle", [])

    return end_child


@pytest.mark.parametrize("purpose", ["renderer", "shared"])
@pytest.mark.parametrize("name", ["site/a.pdf", "site", "b.md"])
def test_a_signal_that_ends_a_child_leaves_no_verdict(session, tmp_path, end_child, purpose, name):
    write(tmp_path / "trial/outputs/site/a.pdf", pdf("Findings"))
    for path in ("trial/outputs/site/a.md", "trial/outputs/b.md"):
        write(tmp_path / path, "Hi")
    write(tmp_path / "task/seed/scan.pdf", pdf(""))
    end_child(purpose, "kill -TERM $$")
    found = session.judge(name, references=(Reference("seed", "seed"),) * (name == "b.md"))
    assert (found.status, found.score, session.model.requests) == ("error", None, [])
    assert "interrupted" in found.detail


@pytest.mark.parametrize("purpose", ["renderer", "shared"])
def test_a_reference_that_we_lost_is_not_the_agents_zero(session, tmp_path, end_child, purpose):
    write(tmp_path / "task/seed/scan.pdf", pdf(""))
    end_child(purpose, "exit 1")
    references = (Reference("seed", "seed"),)
    assert session.judge("a.md", "Hi", references=references).score == 0.75
    session.script = lambda request: verdict(request, None)
    found = session.judge("b.md", "Hi", references=references)
    assert (found.status, found.score) == ("error", None)
    assert "seed/scan.pdf" in found.detail


def test_sound_goes_to_a_model_that_takes_it(session):
    assert session.judge("a.wav", sound()).score == 0.75
    assert len(session.last.audio) == 1
    found = session.judge("a.wav", protocol="anthropic")
    assert (found.status, found.score) == ("unsupported", None)


def test_a_model_that_refuses_pictures_gives_no_low_score(session):
    refusal = Failure(400, message="This model does not support image input.")
    session.script = lambda request: refusal if request.images else verdict(request, 4)
    assert session.judge("a.png", png()).status == "unsupported"
    found = session.judge("a.pdf", pdf("Findings"))
    assert found.score == 1
    assert "without its pictures" in found.notes[0]


def test_references_gold_answers_and_folders_go_along_but_not_our_noise(session, tmp_path):
    write(tmp_path / "task/evaluator/gold_answer_reference.json", '{"answer": "golden"}')
    write(tmp_path / "task/logo.png", png())
    for name in ("outputs/site/one", "outputs/site/two", "workspace/real", "workspace/decoy"):
        write(tmp_path / f"trial/{name}.txt", f"text of {Path(name).name}")
    references = Reference("logo.png", "logo.png"), Reference("run_workspace", "files")
    session.judge(
        "site", protocol="anthropic", references=references, added=["run_workspace/decoy.txt"]
    )
    assert all(word in session.last.text for word in ("golden", "of one", "of two", "of real"))
    assert "decoy" not in session.last.text
    assert has_red(session.last.images[0])


def test_only_what_changed_is_paid_for(session):
    def calls(*args, **options):
        before = len(session.model.requests)
        assert session.judge(*args, **options).score == 0.75
        return len(session.model.requests) - before

    assert [calls("a.png", png()), calls("a.png"), calls("a.png", repeats=3)] == [1, 0, 2]
    assert calls("a.png", png("blue")) == 1
    assert calls("a.png", criteria=(Criterion("looks", "Looks better"),)) == 1
    assert calls("a.png", protocol="anthropic") == 1
    for entry in Path(os.environ["AGENTBENCH_JUDGE_CACHE"]).rglob("*.json"):
        entry.write_text("{")
    with ThreadPoolExecutor(3) as pool:
        before = len(session.model.requests)
        assert {one.score for one in pool.map(session.judge, ["a.png"] * 3)} == {0.75}
    assert len(session.model.requests) == before + 1


def test_a_bad_answer_is_not_cached(session):
    session.script = lambda request: "Looks fine to me."
    assert session.judge("a.md", "Hi").score is None
    session.script = lambda request: verdict(request, 2)
    assert session.judge("a.md").score == 0.5


def test_equations_2_to_5_worked_by_hand(session):
    """P = 5/7. Medians 3, 2, 0 under weights 5, 3, 1 give 21/36. J = (21/36 + 3/4 + 0) / 3."""
    rounds = [{"a": 4, "b": 2, "c": None}, {"a": 3, "b": 1, "c": 4}, {"a": 1, "b": 3, "c": None}]
    session.script = in_order(*(lambda request, one=one: verdict(request, one) for one in rounds))
    criteria = Criterion("a", "A", 5), Criterion("b", "B", 3), Criterion("c", "C", 1)
    verdicts = [session.judge("report.md", "Report", repeats=3, criteria=criteria)]
    session.script = lambda request: verdict(request, 3)
    verdicts += [session.judge("notes.md", "Notes"), session.judge("absent.md")]
    verdicts += [session.judge("model.blend", b"\0\1\2" * 99)]
    assert [one.status for one in verdicts] == ["judged", "judged", "missing", "unsupported"]
    blank = TrialRecord(
        task="t", agent="a", model=None, noise="normal", repeat=1, path="", status="finished"
    )
    checks = [CheckResult(str(n), "passed" if n < 5 else "failed") for n in range(7)]
    record = with_verdicts(with_checks(blank, checks), verdicts)
    scores = record.partial, verdicts[0].score, record.judge, record.final
    assert [round(score, 4) for score in scores] == [0.7143, 0.5833, 0.4444, 0.5254]


@office
@pytest.mark.parametrize("name", ["sample.xlsx", "sample.xls"])
def test_a_workbook_with_no_chart_is_pictured(session, name):
    assert session.judge(name, (SAMPLES / name).read_bytes()).status == "judged"
    assert session.last.images


@office
def test_an_open_document_is_pictured(session, tmp_path):
    source, profile = (
        write(tmp_path / "a.docx", word()),
        f"-env:UserInstallation={tmp_path.as_uri()}/p",
    )
    command = [rendering.find_libreoffice(), profile, "--headless", "--convert-to", "odt", source]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    session.judge("a.odt", (tmp_path / "a.odt").read_bytes())
    assert [has_red(one) for one in session.last.images] == [True, False]


def test_an_edit_comes_with_its_diff_and_the_answer_as_a_claim(session):
    lines = [f"line {number}" for number in range(100)]
    write(session.root / "task/workspace_seed/src/old.py", "\n".join(lines))
    write(session.root / "trial/logs/answer.md", "I fixed everything.")
    session.judge("new.py", "\n".join(lines).replace("line 50", "mended"))
    assert "@@ -48,7 +48,7 @@\n line 47\n line 48\n line 49\n-line 50\n+mended" in session.last.text
    assert re.search(r"claim.*\nI fixed everything\.", session.last.text)


@office
def test_an_edited_deck_comes_with_pictures_of_the_original(session):
    write(session.root / "task/workspace_seed/a.pptx", slides())
    deck = pptx.Presentation(io.BytesIO(slides()))
    picture = deck.slides[0].shapes[0].element
    picture.getparent().remove(picture)
    session.judge("a.pptx", saved(deck))
    assert [has_red(one) for one in session.last.images] == [True, False, False, False]


@office
def test_the_verdict_names_the_fonts_that_were_missing(session):
    document = docx.Document()
    document.add_paragraph().add_run("Findings").font.name = "Unheard Of"
    assert "other fonts in place of Unheard Of" in str(
        session.judge("a.docx", saved(document)).notes
    )
