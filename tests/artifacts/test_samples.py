"""A reader never blames a file for how we call its library."""

import errno
import pkgutil
import zipfile
from dataclasses import replace
from random import Random

import pytest

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import SAMPLES, DocumentCache
from pytest_agentbench.artifacts.reader import ReaderError, Unreadable, parsing
from pytest_agentbench.conditions.noise.edits import Edit
from pytest_agentbench.conditions.noise.formats import variant
from tests.support.documents import edited, read, write, xlsx

READERS = pytest_agentbench_readers()
# These catch only the exceptions that the standard library documents for bad input.
WITHOUT_SAMPLE = {"text", "markdown", "code", "python", "toml", "csv", "json", "jsonl"}
IN_THIS_PROCESS = {name: replace(one, inline_bytes=2**30) for name, one in READERS.items()}


@pytest.mark.parametrize("format", sorted(READERS.keys() - WITHOUT_SAMPLE))
def test_each_reader_accepts_its_sample(format):
    document = DocumentCache(READERS).read(SAMPLES / f"sample.{format}")
    assert (document.format, document.defect, document.gaps) == (format, None, ())
    assert "Sample" in document.text or document.size or document.seconds


@pytest.mark.parametrize("kind", [TypeError, ValueError, AttributeError, KeyError])
@pytest.mark.parametrize(
    ("format", "function"),
    [
        ("mp3", "av:open"),
        ("mp4", "av:open"),
        ("png", "PIL.Image:open"),
        ("pdf", "pypdfium2:PdfDocument"),
        ("docx", "xml.etree.ElementTree:fromstring"),
        ("pptx", "xml.etree.ElementTree:fromstring"),
        ("xlsx", "pytest_agentbench.artifacts.excel.package:WorkbookStyles"),
        ("xls", "xlrd:open_workbook"),
        ("odt", "zipfile.ZipFile:testzip"),
        ("zip", "zipfile.ZipFile:open"),
        ("rtf", "striprtf.striprtf:rtf_to_text"),
        ("html", "lxml.etree:fromstring"),
        ("svg", "lxml.etree:fromstring"),
        ("yaml", "yaml:parse"),
        ("ics", "icalendar:Calendar.from_ical"),
        ("eml", "email:message_from_bytes"),
    ],
)
def test_a_library_that_refuses_our_call_is_our_error(
    tmp_path, monkeypatch, format, function, kind
):
    def refuse(*args, **kwargs):
        raise kind("no such option")

    owner, _, name = function.replace(":", ".").rpartition(".")
    monkeypatch.setattr(pkgutil.resolve_name(owner), name, refuse)
    path = write(tmp_path / f"a.{format}", (SAMPLES / f"sample.{format}").read_bytes())
    with pytest.raises(ReaderError, match="no such option"):
        DocumentCache(IN_THIS_PROCESS).read(path)


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "call", [lambda: zipfile.ZipFile(lenient=True), lambda: zipfile.absent, full_disk]
)
def test_a_mistake_that_only_some_files_reach_is_ours_too(call):
    with pytest.raises(ReaderError), parsing("file"):
        call()


def test_a_bad_call_does_not_quietly_drop_a_distractor(monkeypatch):
    monkeypatch.setattr("PIL.Image.open", lambda: None)
    with pytest.raises(TypeError):
        variant(SAMPLES / "sample.png", Edit("older_version", Random(0), chinese=False))


def test_a_sheet_without_a_name_is_the_files_fault(tmp_path):
    content = edited(xlsx({"A1": "=1+1"}), "xl/workbook.xml", 'name="Sheet"', 'name=""')
    with pytest.raises(Unreadable, match="no name"):
        read(tmp_path / "a.xlsx", content)
