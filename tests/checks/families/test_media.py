import io
from random import Random

import av
import pytest
from PIL import Image

from pytest_agentbench.artifacts.reader import Unreadable
from pytest_agentbench.core.errors import TaskError
from tests.support.documents import docx, pdf, read, verdict

SOUND = {"mp3": "mp3", "wav": "pcm_s16le", "m4a": "aac", "flac": "flac", "ogg": "libopus"}
VIDEO = {"mp4": "mpeg4", "mov": "mpeg4", "avi": "mpeg4", "mkv": "mpeg4", "webm": "libvpx"}
CODECS = {**SOUND, "aac": "aac", **VIDEO}


def noise(seed=0):
    return Image.frombytes("RGB", (64, 36), Random(seed).randbytes(64 * 36 * 3))


def picture(format, **options):
    buffer = io.BytesIO()
    noise().save(buffer, format, **options)
    return buffer.getvalue()


def recording(folder, suffix):
    """Two seconds of noise."""
    path = folder / f"made.{suffix}"
    options = {"movflags": "faststart"} if suffix in ("mp4", "mov", "m4a") else {}
    with av.open(path, "w", options=options) as output:
        output.metadata["title"] = "Overture"
        if suffix in VIDEO:
            stream = output.add_stream(CODECS[suffix], 5, width=64, height=36)
            frames = [av.VideoFrame.from_image(noise(seed)) for seed in range(10)]
        else:
            stream = output.add_stream(CODECS[suffix], 48000, layout="mono")
            frames = [av.AudioFrame("s16", "mono", 96000)]
            frames[0].planes[0].update(Random(0).randbytes(192000))
            frames[0].sample_rate, frames[0].pts = 48000, 0
        for frame in (*frames, None):
            output.mux(stream.encode(frame))
    return path.read_bytes()


@pytest.mark.parametrize("format", ["png", "jpeg", "gif", "webp", "bmp", "tiff", "avif"])
def test_a_picture_is_decoded_whole(tmp_path, format):
    whole = picture(format)
    document = read(tmp_path / f"a.{format}", whole)
    assert (document.format, document.size, document.defect) == (format, (64, 36), None)
    with pytest.raises(Unreadable):
        read(tmp_path / f"b.{format}", whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize("suffix", CODECS)
def test_a_recording_is_decoded_to_its_end(tmp_path, suffix):
    whole = recording(tmp_path, suffix)
    document = read(tmp_path / f"a.{suffix}", whole)
    assert (document.format, document.defect) == (suffix, None)
    assert document.seconds == pytest.approx(2, abs=0.05)
    assert document.size == ((64, 36) if suffix in VIDEO else None)
    assert ("Overture" in document.text) == (suffix != "aac")
    with pytest.raises(Unreadable):
        read(tmp_path / f"b.{suffix}", whole[: len(whole) * 2 // 3])


def test_tags_in_an_old_encoding_do_no_harm(tmp_path):
    content = recording(tmp_path, "wav").replace(b"Overture", "Op 年 .1".encode("gbk"))
    assert read(tmp_path / "a.wav", content).text == "Op \ufffd\ufffd .1"


def test_a_photo_has_the_size_it_is_shown_at(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(tmp_path / "a.jpg", picture("jpeg", exif=exif)).size == (36, 64)
    assert read(tmp_path / "a.tif", picture("tiff", exif=exif)).size == (36, 64)


GIF = picture("gif", save_all=True, append_images=[noise(1)], duration=500)


@pytest.mark.parametrize(
    ("name", "content", "type", "args", "status"),
    [
        ("a.pdf", pdf("a", "b"), "page_count", {"equals": 2}, "passed"),
        ("a.pdf", pdf("a", "b"), "page_count", {"min": 1, "max": 2}, "passed"),
        ("a.pdf", pdf("a", "b"), "page_count", {"max": 1}, "failed"),
        ("a.pdf", pdf("a", "b"), "page_count", {"min": 3, "max": 1}, "error"),
        ("a.pdf", docx(""), "page_count", {"max": 1}, "failed"),
        ("a.docx", docx(""), "page_count", {"max": 1}, "error"),
        ("a.gif", GIF, "media_size", {"width": 64, "aspect": "16:9"}, "passed"),
        ("a.gif", GIF, "media_size", {"height": {"min": 37}}, "failed"),
        ("a.gif", GIF, "media_size", {"aspect": 1}, "failed"),
        ("a.png", GIF, "media_size", {"width": 64}, "failed"),
        ("a.svg", '<svg width="1in" viewBox="0 0 2 1"/>', "media_size", {"height": 48}, "passed"),
        ("a.svg", "<svg/>", "media_size", {"height": 48}, "failed"),
        ("a.gif", GIF, "media_duration", {"equals": 1.05}, "passed"),
        ("a.gif", GIF, "media_duration", {"equals": 1.05, "tolerance": 0}, "failed"),
        ("a.gif", GIF, "media_duration", {"min": 2}, "failed"),
        ("a.png", picture("png"), "media_duration", {"max": 2}, "failed"),
    ],
    ids=lambda one: "" if isinstance(one, bytes) else str(one)[:24],
)
def test_verdicts(tmp_path, name, content, type, args, status):
    assert verdict(tmp_path, name, content, type, **args).status == status


@pytest.mark.parametrize(
    ("type", "args", "cause"),
    [
        ("page_count", {}, "equals"),
        ("media_size", {}, "width"),
        ("media_size", {"width": {}}, "equals"),
        ("media_size", {"aspect": 969}, "16:9"),
        ("media_size", {"aspect": "wide"}, "16:9"),
    ],
)
def test_a_check_that_says_nothing_usable_breaks_the_task(tmp_path, type, args, cause):
    with pytest.raises(TaskError, match=cause):
        verdict(tmp_path, "a.gif", GIF, type, **args)
