import csv
import hashlib
import io
import json
import os
import random
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from email import message_from_bytes, policy
from fractions import Fraction
from math import ceil

import openpyxl
import pytest
from docx import Document
from PIL import Image
from pptx import Presentation
from pypdf import PdfReader

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.runner import run_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.conditions.noise import Noise, make_distractors
from pytest_agentbench.conditions.noise.edits import Edit
from pytest_agentbench.conditions.noise.formats import variant
from pytest_agentbench.conditions.noise.generate import KINDS
from pytest_agentbench.conditions.noise.notes import note
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Check, Rubric, Task
from tests.support.documents import pdf, saved, write

LINES = [f"Crate {name} costs {120 + 37 * n} today" for n, name in enumerate("abcdef")]
TEXT = "\n".join(LINES) + "\n"
MAIL = f"From: a@example.com\nSubject: Crates\n\n{TEXT}"
EVENT = "BEGIN:VEVENT\nDTSTART:20240501T090000Z\nDTEND:20240501T100000Z\nEND:VEVENT\n"


def seeded(root, files, **settings):
    for name, content in files.items():
        write(root / "task/seed" / name, content)
    return replace(Task("task", root / "task", "", seed_dir=root / "task/seed"), **settings)


def tree(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def samples():
    book, letter, deck, picture = openpyxl.Workbook(), Document(), Presentation(), io.BytesIO()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.placeholders[1].text = TEXT
    for n, line in enumerate(LINES):
        book.active.append([line[:7], 500 + n])
        letter.add_paragraph(line)
    Image.linear_gradient("L").save(picture, "PNG")
    return {
        "a.xlsx": saved(book),
        "a.docx": saved(letter),
        "a.pptx": saved(deck),
        "a.pdf": pdf(*LINES),
        "a.png": picture.getvalue(),
        "a.json": json.dumps([{"cost": 100 + n, "ok": True, "rate": 1e-9} for n in range(6)]),
        "a.csv": "name,cost\n" + "".join(f'"two\nlines",{100 + n}\n' for n in range(6)),
        "a.eml": MAIL,
        "a.ics": f"BEGIN:VCALENDAR\n{EVENT * 3}END:VCALENDAR\n",
        "a.txt": TEXT,
    }


READ = {
    "xlsx": lambda f: list(openpyxl.load_workbook(f).active.values),
    "docx": lambda f: [one.text for one in Document(f).paragraphs],
    "pptx": lambda f: Presentation(f).slides[0].placeholders[1].text.splitlines(),
    "pdf": lambda f: [page.extract_text() for page in PdfReader(f, strict=True).pages],
    "png": lambda f: Image.open(f).convert("L").tobytes(),
    "json": json.load,
    "csv": lambda f: list(filter(None, csv.reader(io.StringIO(f.read().decode()), strict=True))),
    "eml": lambda f: message_from_bytes(f.read(), policy=policy.default).get_content().split(),
    "ics": lambda f: f.read().split(),
    "txt": lambda f: f.read().split(),
}


@pytest.mark.parametrize("seed", range(25))
def test_the_rules_hold_for_any_workspace(tmp_path, seed):
    rng = random.Random(seed)
    stems = ["a", "A_old", "a_old", "a_backup", "a - Copy", "报价", "报价_旧版", "长" * 82, ".env"]
    names = {
        rng.choice(["", "x/", "x/资料/"]) + rng.choice(stems) + rng.choice([".txt", ".csv", ".py"])
        for _ in range(seed)
    }
    files = {name: rng.choice([TEXT, "", "7", rng.randbytes(99)]) for name in sorted(names)}
    spared = ["user.md", "x/soul.md", "session_chat_history.json", ".git/HEAD", "x/.DS_Store"]
    spared += ["keep/deep/a.txt", "top.dat"]
    task = seeded(tmp_path, files | dict.fromkeys(spared, TEXT), noise_exclude=("keep", "**/*.dat"))
    (task.seed_dir / "link.txt").symlink_to("user.md")
    before, lower = tree(task.seed_dir), set()
    levels = {"normal": (0, 0, 0), "low": (35, 3, 1), "medium": (65, 6, 2), "high": (100, 10, 3)}
    for level, (percent, most, each) in levels.items():
        entries = make_distractors(task, level, seed, tmp_path / level).to_json()["distractors"]
        made, sources = tree(tmp_path / level), [one["source"] for one in entries]
        assert len(set(sources)) == min(most, ceil(Fraction(percent, 100) * len(names)))
        assert all(sources.count(one) == each for one in sources)
        assert lower <= set(sources) <= names
        assert len(made) == len(entries)
        assert not {one.lower() for one in made} & {one.lower() for one in before}
        for one in entries:
            assert hashlib.sha256(made[one["path"]]).hexdigest() == one["sha256"]
            age = (task.seed_dir / one["source"]).stat().st_mtime
            made_at = (tmp_path / level / one["path"]).stat().st_mtime
            assert made_at <= age
            assert made_at in {file.stat().st_mtime for file in task.seed_dir.rglob("*")}
            assert not one["path"].endswith(".py")
        lower = set(sources)
    assert tree(task.seed_dir) == before


@pytest.mark.parametrize("suffix", READ)
def test_each_kind_opens_and_differs_as_it_says(tmp_path, suffix):
    source = write(tmp_path / f"a.{suffix}", samples()[f"a.{suffix}"])
    original = READ[suffix](io.BytesIO(source.read_bytes()))
    for seed in range(4):
        made = {kind: variant(source, Edit(kind, random.Random(seed), False)) for kind in KINDS[:5]}
        assert source.read_bytes() not in made.values()
        assert source.read_bytes().startswith(made.pop("corrupted"))
        read = {kind: READ[suffix](io.BytesIO(data)) for kind, data in made.items() if data}
        assert read["backup"] == original
        assert len(read["older_version"]) < len(original) < len(read["duplicated_text"])
        if suffix != "png":
            assert read["conflicting_values"] != original
            assert len(read["conflicting_values"]) == len(original)
        _, ending, content = note(f".{suffix}", False, random.Random(seed))
        assert READ[ending[1:]](io.BytesIO(content))


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8-sig", "utf-16", "utf-8"])
def test_text_keeps_its_encoding_line_ends_and_language(tmp_path, encoding):
    text = "名称,数量\r\n" + "".join(f"感冒药品,{n}\r\n" for n in range(100, 106))
    task = seeded(tmp_path, {"库存.csv": text.encode(encoding), "明细.csv": text.encode(encoding)})
    made = make_distractors(task, "high", 1, tmp_path / "out").distractors
    assert {one.kind for one in made} == set(KINDS)
    for one in made:
        assert not any(
            letter.isascii() and letter.isalpha() for letter in one.path.removesuffix(".csv")
        )
        if one.kind in KINDS[:4]:
            content = (tmp_path / "out" / one.path).read_bytes()
            assert content.startswith("名称,数量\r\n感冒药品".encode(encoding))


def test_another_process_time_and_directory_order_give_the_same_bytes(tmp_path):
    files = samples()
    task = seeded(tmp_path / "a", files)
    other = seeded(tmp_path / "b", dict(reversed(files.items())))
    for seed in range(4):
        make_distractors(task, "high", seed, tmp_path / f"first/{seed}")
    script = (
        "import sys; from pathlib import Path\n"
        "from pytest_agentbench.conditions.noise import make_distractors\n"
        "from pytest_agentbench.tasks.model import Task\n"
        "task = Task('task', Path(), '', seed_dir=Path(sys.argv[1]))\n"
        "for n in range(4): make_distractors(task, 'high', n, Path(sys.argv[2], str(n)))"
    )
    time.sleep(2)  # A zip's clock ticks every two seconds.
    command = [sys.executable, "-c", script, other.seed_dir, tmp_path / "second"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "7", "TZ": "UTC-9"})
    assert tree(tmp_path / "first") == tree(tmp_path / "second")
    assert tree(tmp_path / "first/0") != tree(tmp_path / "first/1")


@pytest.mark.parametrize("where", ["instruction", "checks", "rubrics", "checks_module"])
def test_no_distractor_takes_a_name_that_the_task_uses(tmp_path, where):
    task = seeded(tmp_path, {"a.txt": TEXT, "b.txt": TEXT})
    names = [one.path for one in make_distractors(task, "high", 0, tmp_path / "first").distractors]
    mention = {
        "instruction": "Save " + ", ".join(name.removesuffix(".txt").upper() for name in names),
        "checks": (Check("c", "x", {"matches": [{"file": f"run_workspace/{n}"} for n in names]}),),
        "rubrics": tuple(Rubric("r", f"run_outputs/{name}", ()) for name in names),
        "checks_module": write(tmp_path / "checks.py", repr(names)),
    }
    again = make_distractors(replace(task, **{where: mention[where]}), "high", 0, tmp_path / "next")
    assert len(again.distractors) == 6
    assert not set(names) & {one.path for one in again.distractors}


def test_a_name_in_the_chat_history_is_seen_through_json_escapes(tmp_path):
    task = seeded(tmp_path, {"库存.txt": TEXT})
    names = [one.path for one in make_distractors(task, "high", 0, tmp_path / "first").distractors]
    history = write(tmp_path / "history.json", json.dumps([{"content": " ".join(names)}]))
    again = make_distractors(replace(task, chat_history=history), "high", 0, tmp_path / "next")
    assert not set(names) & {one.path for one in again.distractors}


def test_huge_and_damaged_sources_still_get_their_share(tmp_path):
    task = seeded(tmp_path, {"film.mp4": b"", "a.docx": b"PK\3\4" * 50, "b.pdf": b"%PDF-1.4\n"})
    os.truncate(task.seed_dir / "film.mp4", 1 << 30)
    made = make_distractors(task, "high", 0, tmp_path / "out").distractors
    assert len(made) == 9
    assert sum(one.size for one in made) < 1 << 20


def test_distractors_are_found_where_the_agent_put_them(tmp_path):
    task = seeded(tmp_path, {"in/a.txt": TEXT, "in/b.txt": TEXT * 2})
    work, out = tmp_path / "trial/workspace", tmp_path / "trial/outputs"
    manifest = make_distractors(task, "high", 0, work)
    moved, copied, overwritten, *rest = (one.path for one in manifest.distractors)
    write(out / "archive/old/renamed.txt", (work / moved).read_bytes())
    (work / moved).unlink()
    shutil.copy(work / copied, out / "copy.txt")
    write(work / overwritten, b"x" * (work / overwritten).stat().st_size)
    write(out / "original.txt", TEXT)
    (out / "empty").mkdir()
    assert manifest.locate(tmp_path / "trial") == {
        *(f"run_workspace/{one}" for one in (copied, *rest)),
        *(f"run_outputs/{one}" for one in ("archive", "archive/old", "archive/old/renamed.txt")),
        "run_outputs/copy.txt",
    }


def test_a_copy_of_an_original_is_never_taken_for_its_backup(tmp_path):
    film = random.Random(0).randbytes(500)
    manifest = make_distractors(seeded(tmp_path, {"a.mp4": film}), "high", 0, tmp_path / "made")
    (backup,) = (one for one in manifest.distractors if one.kind == "backup")
    for name in ("a.mp4", "final.mp4", backup.path):
        write(tmp_path / "trial/outputs" / name, film)
    assert manifest.locate(tmp_path / "trial") == {f"run_outputs/{backup.path}"}


def test_checks_skip_distractors_unless_they_name_them(tmp_path):
    for name, body in {"emails/Bob/a.eml": "kept", "emails/Bob/a_old.eml": "stale"}.items():
        write(tmp_path / "workspace" / name, f"From: a@example.com\nSubject: s\n\n{body}\n")
    write(tmp_path / "workspace/inbox/b_old.txt", "stale")
    write(tmp_path / "workspace/emails/Tom/c_old.eml", MAIL)
    tom = "run_workspace/emails/Tom"
    old, inbox = "run_workspace/emails/Bob/a_old.eml", "run_workspace/inbox"
    checks = (
        Check("a", "not_contain", {"doc_type": "email", "username": "Tom", "keywords": ["stale"]}),
        Check("b", "file_not_exist", {"file": inbox}),
        Check("c", "contain", {"file": f"{inbox}/b_old.txt", "keywords": ["stale"]}),
        Check("d", "file_exist", {"file": "run_workspace/emails/Bob/z.eml"}),
    )
    task = Task("task", tmp_path / "task", "", checks=checks)

    def graded(*added):
        files = TrialFiles(task.path, tmp_path, added=frozenset(added))
        trial = Trial(task, files, DocumentCache(pytest_agentbench_readers()))
        return trial, run_checks(task, trial, pytest_agentbench_check_types())

    mailbox, *others = graded()[1]
    assert "found none" not in mailbox.detail
    assert [one.status for one in others] == ["failed", "passed", "failed"]
    trial, results = graded(old, inbox, f"{inbox}/b_old.txt", tom, f"{tom}/c_old.eml")
    assert "found none" in results[0].detail
    assert [one.status for one in results[1:]] == ["passed", "passed", "failed"]
    assert results[3].detail.endswith("holds only 'a.eml'")
    kept = [f"run_workspace/emails{rest}" for rest in ("", "/Bob", "/Bob/a.eml")]
    assert trial.walk(trial.workspace) == trial.glob("run_workspace/**/*") == kept
    assert trial.glob(old) == [old]


@pytest.mark.parametrize(
    ("settings", "message"), [({"level": "hihg"}, "mean 'high'"), ({"seed": "1"}, "whole number")]
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ConfigError, match=message):
        Noise(**settings)


@pytest.mark.parametrize("form", ["2026-03-{:02}", "3月{}日", "{} March 2026", "March {}, 2026"])
def test_a_changed_date_is_never_later(form):
    for day in range(1, 32):
        changed = Edit("conflicting_values", random.Random(day), False).values(form.format(day))
        assert changed.replace("09", "9") == form.format(max(1, day - 1)).replace("09", "9")
