import io
from random import Random

import pytest
from PIL import Image

from tests.support.documents import verdict, write
from tests.support.recordings import sound, video


def picture(seed=None, turn=0, size=(120, 90), format="PNG"):
    pixels = bytes(48) if seed is None else Random(seed).randbytes(48)
    image = Image.frombytes("L", (8, 6), pixels).resize(size).rotate(turn)
    image.save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "args", "why"),
    [
        ("a.png", picture(1), {}, None),
        ("a.png", picture(), {}, "blank"),
        ("a.wav", sound(), {}, None),
        ("a.wav", sound(loud=False), {}, "silent"),
        ("a.wav", sound(), {"picture": True}, "blank"),
        ("a.mp4", video(), {}, "blank"),
        ("a.mp4", video(marked=True), {"sound": False}, None),
        ("a.mp4", video(marked=True), {"sound": True}, "silent"),
        ("a.txt", "words", {}, "not pixels or sound"),
        ("a.jpg", picture(1, size=(400, 300), format="JPEG"), {"like": "one.png"}, None),
        ("a.png", picture(1, turn=180), {"like": "one.png"}, "expected"),
        ("a.png", picture(2), {"like": "one.png", "unlike": ["two.png"]}, "to look like"),
    ],
    ids=lambda one: str(one)[:12],
)
def test_media_content(tmp_path, name, content, args, why):
    write(tmp_path / "task/one.png", picture(1))
    write(tmp_path / "task/two.png", picture(2))
    found = verdict(tmp_path, name, content, "media_content", **args)
    assert (found.status, (why or "") in found.detail) == ("failed" if why else "passed", True)
