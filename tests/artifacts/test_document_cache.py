import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.limits import ReadLimits
from pytest_agentbench.artifacts.reader import (
    Document,
    Reader,
    ReaderError,
    Unreadable,
    Unsupported,
)
from tests.support.documents import docx, pdf, read, write, xlsx

PROBE = {"probe": Reader("tests.support.bad_reader:misbehave")}


@pytest.mark.parametrize(
    ("order", "blame", "cause"),
    [
        ("crash", Unreadable, "SIGSEGV"),
        ("spin", Unreadable, "limit of 1 s"),
        ("grow", Unreadable, "limit of 500 MB"),
        ("bug", ReaderError, "KeyError"),
        ("killed", ReaderError, "status -9"),
    ],
)
def test_a_reader_that_goes_wrong_harms_only_its_file(tmp_path, order, blame, cause):
    library = DocumentCache(PROBE, ReadLimits(cpu_seconds=1, memory_mb=500))
    with pytest.raises(blame, match=cause):
        library.read(write(tmp_path / "a.probe", order))
    assert library.read(write(tmp_path / "b.probe", "fine")).text != str(os.getpid())


def test_the_child_serves_one_trial_after_another(tmp_path):
    path = write(tmp_path / "a.probe", "fine")
    assert DocumentCache(PROBE).read(path).text == DocumentCache(PROBE).read(path).text


def test_threads_get_their_own_answers(tmp_path):
    def text(number):
        return read(tmp_path / f"{number}.pdf", pdf(f"page {number}")).text

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(text, range(12))) == [f"page {number}" for number in range(12)]


def test_a_users_reader_is_called_once_and_adds_a_format(tmp_path):
    calls = []
    mine = Reader(lambda path: calls.append(path) or Document("png", "seen"), ("img",))
    library = DocumentCache({**pytest_agentbench_readers(), "png": mine})
    path = write(tmp_path / "a.png", b"\x89PNG\r\n")
    assert [library.read(path, kind).outline for kind in (None, "img", "txt")] == ["seen"] * 3
    assert calls == [path]


@pytest.mark.parametrize(
    ("limits", "name", "content", "cause"),
    [
        (ReadLimits(file_mb=1), "a.txt", lambda: "a" * 2**21, "limit of 1 MB"),
        (ReadLimits(unpacked_mb=1), "a.docx", lambda: docx(" " * 2**21), "unpacks to 2 MB"),
        (ReadLimits(text_characters=3), "a.txt", lambda: "four", "3 characters"),
    ],
)
def test_limits(tmp_path, limits, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        DocumentCache(pytest_agentbench_readers(), limits).read(write(tmp_path / name, content()))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.gz", b"\x1f\x8b\x08"), ("a.7z", "7z"), ("a.bin", bytes(99))],
)
def test_a_format_without_a_reader_is_not_guessed_at(tmp_path, name, content):
    with pytest.raises(Unsupported):
        read(tmp_path / name, content)


@pytest.mark.parametrize("name", ["a.png", "a.docx", "a.XLSX", "a.pdf"])
def test_text_under_a_binary_formats_name_is_unreadable(tmp_path, name):
    with pytest.raises(Unreadable, match="plain text"):
        read(tmp_path / name, "hello", "txt")


def test_content_outranks_name_and_doc_type(tmp_path):
    assert read(tmp_path / "a.docx", docx(""), "doc").defect is None
    assert read(tmp_path / "b", xlsx({}), "pdf").format == "xlsx"
    assert read(tmp_path / "c.txt", "words", "docx").format == "text"
    assert "content is pdf" in read(tmp_path / "d.docx", pdf("a")).defect
    assert read(tmp_path / "e.html", "<p>a", "txt").text == "<p>a"


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_a_cut_off_office_file_is_unreadable(tmp_path, name):
    whole = docx("") if name == "a.docx" else xlsx({"A1": 1})
    for length in Random(1).sample(range(len(whole) - 30), 10):
        with pytest.raises(Unreadable):
            read(tmp_path / name, whole[:length])


def test_registering_imports_no_parser():
    program = (
        "import sys, pytest_agentbench.checks.builtin as c\n"
        "import pytest_agentbench.artifacts.builtin as a\n"
        "c.pytest_agentbench_check_types(), a.pytest_agentbench_readers()\n"
        "print({'openpyxl', 'ironcalc', 'pypdfium2', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
