"""The built-in readers. Each is named by a string, so that it is imported only when needed."""

from __future__ import annotations

from collections.abc import Mapping

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.hookspecs import hookimpl

_SMALL_TEXT = 256 * 1024
_CODE = (
    "bash bat c cc cjs cpp cs css dart go h hpp java js jsx kt lua m mjs php pl ps1 r rb rs "
    "scala sh sql swift ts tsx vue"
)
_IMAGES = {
    **dict.fromkeys(("gif", "webp", "bmp", "ico", "avif"), ""),
    "png": "apng",
    "jpeg": "jpg jfif",
    "tiff": "tif",
}
_MEDIA = {
    **dict.fromkeys(("mp3", "wav", "m4a", "flac", "aac", "mov", "avi", "webm"), ""),
    "ogg": "oga ogv opus",
    "mp4": "m4v",
    "mkv": "mka",
}


def _reader(function: str, suffixes: str = "", inline_bytes: int = 0) -> Reader:
    return Reader(f"{__package__}.{function}", tuple(suffixes.split()), inline_bytes=inline_bytes)


@hookimpl(trylast=True)
def pytest_agentbench_readers() -> Mapping[str, Reader]:
    return {
        "text": _reader("text.plain:read_text", "txt log", _SMALL_TEXT),
        "markdown": _reader("text.plain:read_markdown", "md", _SMALL_TEXT),
        "code": _reader("text.plain:read_code", _CODE, _SMALL_TEXT),
        "python": _reader("text.plain:read_python", "py pyi"),
        "toml": _reader("text.plain:read_toml"),
        "csv": _reader("text.data:read_csv", "tsv", _SMALL_TEXT),
        "json": _reader("text.data:read_json", "geojson ipynb", _SMALL_TEXT),
        "jsonl": _reader("text.data:read_json_lines", "ndjson", _SMALL_TEXT),
        "yaml": _reader("text.data:read_yaml", "yml"),
        "xml": _reader("text.markup:read_xml"),
        "svg": _reader("media.svg:read"),
        "html": _reader("text.web_page:read", "htm xhtml"),
        "docx": _reader("word.docx:read", "docm dotx word"),
        "xlsx": _reader("excel.xlsx:read", "xlsm xltx excel"),
        "xls": _reader("excel.xls:read"),
        "pptx": _reader("slides.pptx:read", "pptm potx powerpoint"),
        "pdf": _reader("pdf:read"),
        "rtf": _reader("text.plain:read_rtf"),
        **dict.fromkeys(("odt", "ods", "odp"), _reader("office.open_document:read")),
        "zip": _reader("archive:read"),
        "ics": _reader("text.ics:read", "ical"),
        "eml": _reader("text.mail:read", "email"),
        **{name: _reader("media.image:read", suffixes) for name, suffixes in _IMAGES.items()},
        **{name: _reader("media.audio_video:read", suffixes) for name, suffixes in _MEDIA.items()},
    }
