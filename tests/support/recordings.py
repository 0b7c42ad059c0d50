"""Making sound and video files."""

import io
import wave

import av
from PIL import Image


def video(marked=False):
    """Two seconds of red, and two of blue."""
    with av.open(buffer := io.BytesIO(), "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=10, width=64, height=64)
        for number in range(40):
            image = Image.new("RGB", (64, 64), "red" if number < 20 else "blue")
            image.paste("white", (0, 0, 16 * marked, 16))
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode(None))
    return buffer.getvalue()


def sound(loud=True):
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((b"\0\x10\0\xf0" if loud else bytes(4)) * 4000)
    return buffer.getvalue()
