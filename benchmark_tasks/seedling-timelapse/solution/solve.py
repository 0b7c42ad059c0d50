import argparse
import subprocess
import sys
from pathlib import Path

import av
from PIL import Image

MISTAKES = {
    "name-order": ("in sorted(photos)", "in sorted(photos, key=lambda photo: photo[1])"),
    "withdrawn": ('row.get("status") != "withdrawn"', "True"),
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--mistake", choices=MISTAKES)
    args = parser.parse_args()
    source = Path(__file__).with_name("pick_frames.py").read_text()
    script = args.outputs / "pick_frames.py"
    script.write_text(source.replace(*MISTAKES[args.mistake]) if args.mistake else source)
    command = [sys.executable, str(script), "frames", "cabinet_log.xlsx", "B"]
    names = subprocess.check_output(command, text=True).split()
    with av.open(str(args.outputs / "trayB.mp4"), "w") as video:
        stream = video.add_stream("libx264", rate=4, options={"preset": "veryfast"})
        stream.width, stream.height, stream.pix_fmt = 640, 480, "yuv420p"
        for name in names:
            photo = Image.open(Path("frames", name)).convert("RGB")
            frame = av.VideoFrame.from_image(photo.resize((640, 480), Image.Resampling.BICUBIC))
            video.mux(stream.encode(frame))
        video.mux(stream.encode())


if __name__ == "__main__":
    main()
