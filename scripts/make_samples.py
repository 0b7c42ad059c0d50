"""Write the valid files that a reader must accept before it may call another file corrupt."""

import zipfile
from email.message import EmailMessage
from pathlib import Path

import av
import docx
import openpyxl
import pptx
import xlwt
from PIL import Image

from pytest_agentbench.artifacts.document_cache import SAMPLES
from pytest_agentbench.conditions.noise.pdf import page_of

SOUND = {"mp3": "mp3", "wav": "pcm_s16le", "m4a": "aac", "aac": "aac", "flac": "flac"}
SOUND |= {"ogg": "libopus"}
VIDEO = {"mp4": "h264", "mov": "mpeg4", "avi": "mpeg4", "mkv": "mpeg4", "webm": "libvpx"}
PICTURES = ("png", "jpeg", "gif", "webp", "bmp", "tiff", "ico", "avif")
OPEN_DOCUMENTS = {"odt": "text", "ods": "spreadsheet", "odp": "presentation"}
TEXTS = {
    "html": "<p>Sample</p>",
    "xml": "<a>Sample</a>",
    "svg": '<svg xmlns="http://www.w3.org/2000/svg"><text>Sample</text></svg>',
    "yaml": "a: Sample",
    "rtf": r"{\rtf1\ansi Sample}",
    "ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Sample\n"
    "DTSTART;TZID=Europe/Paris:20240517T103000\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=3\n"
    "EXDATE;TZID=Europe/Paris:20240518T103000\nEND:VEVENT\nEND:VCALENDAR",
}


def sample(format: str) -> Path:
    return SAMPLES / f"sample.{format}"


def write_recording(format: str) -> None:
    with av.open(sample(format), "w") as output:
        output.metadata["title"] = "Sample"
        if format in VIDEO:
            stream = output.add_stream(VIDEO[format], 5, width=16, height=16)
            frame = av.VideoFrame.from_image(Image.new("RGB", (16, 16)))
        else:
            stream = output.add_stream(SOUND[format], 8000, layout="mono")
            frame = av.AudioFrame("s16", "mono", 1600)
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            frame.sample_rate, frame.pts = 8000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])


def write_zip(format: str, members: dict[str, str]) -> None:
    with zipfile.ZipFile(sample(format), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_office() -> None:
    document = docx.Document()
    document.add_paragraph("Sample")
    document.save(sample("docx"))
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Sample"
    deck.save(sample("pptx"))
    book = openpyxl.Workbook()
    book.active.append(["Sample", "=1+2"])
    book.active.merge_cells("A2:B2")
    book.active.oddHeader.center.text = "Header"
    book.save(sample("xlsx"))
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    sheet.write(0, 0, "Sample")
    sheet.write(0, 1, xlwt.Formula("1+2"))
    old.save(sample("xls"))


def main() -> None:
    SAMPLES.mkdir(exist_ok=True)
    write_office()
    for format in (*SOUND, *VIDEO):
        write_recording(format)
    for format in PICTURES:
        Image.new("RGB", (16, 16)).save(sample(format))
    for format, text in TEXTS.items():
        sample(format).write_text(f"{text}\n")
    for format, kind in OPEN_DOCUMENTS.items():
        content = f"<document><body><{kind}><p>Sample</p></{kind}></body></document>"
        mimetype = f"application/vnd.oasis.opendocument.{kind}"
        write_zip(format, {"mimetype": mimetype, "content.xml": content})
    write_zip("zip", {"a.txt": "Sample"})
    sample("pdf").write_bytes(page_of(["Sample"]))
    message = EmailMessage()
    message["Subject"] = "Sample"
    message.set_content("<p>Sample</p>", subtype="html")
    sample("eml").write_bytes(message.as_bytes())


if __name__ == "__main__":
    main()
