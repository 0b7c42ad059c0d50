"""Cuts the reel from the storyboard, with the changes agreed in the conversation."""

import argparse
import json
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image
from pptx import Presentation

RATE = 24


@dataclass
class Shot:
    take: float
    start: float
    length: float


def read_board(path: str) -> tuple[dict[str, Shot], float]:
    _, *slides, last = Presentation(path).slides
    shots = {}
    for slide in slides:
        if slide.element.get("show") != "0":
            figures = re.findall(r"[\d.]+", slide.placeholders[1].text)
            shots[slide.shapes.title.text.split()[0]] = Shot(*map(float, figures))
    return shots, float(re.findall(r"([\d.]+) s", last.placeholders[1].text)[0])


def apply_conversation(shots: dict[str, Shot]) -> None:
    messages = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    said = " ".join(one["content"] for one in messages if one["role"] == "user")
    shots["sh020"].take = int(re.findall(r"snail[^.]* take (\d)", said)[-1])
    shots["sh010"].length = float(re.findall(r"ball[^.]* ([\d.]+) seconds", said)[-1])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--board", default="reel_board.pptx")
    parser.add_argument("--skip-chat", action="store_true")
    parser.add_argument("--assume-twos", action="store_true")
    args = parser.parse_args()
    shots, hold = read_board(args.board)
    if not args.skip_chat:
        apply_conversation(shots)

    frames = []
    for name, shot in shots.items():
        with av.open(f"clips/{name}_t{shot.take:g}.mp4") as clip:
            rate = 12 if args.assume_twos else float(clip.streams.video[0].average_rate)
            source = list(clip.decode(video=0))
        first, count = round(shot.start * RATE), round(shot.length * RATE)
        frames += [source[int(tick * rate / RATE)] for tick in range(first, first + count)]
    card = av.VideoFrame.from_image(Image.open("cards/endcard.png")).reformat(format="yuv420p")
    frames += [card] * round(hold * RATE)

    with av.open(str(args.outputs / "showreel.mp4"), "w") as reel:
        stream = reel.add_stream("libx264", RATE, {"crf": "18", "preset": "veryfast"})
        stream.width, stream.height = card.width, card.height
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, Fraction(1, RATE)
            frame.pict_type = av.video.frame.PictureType.NONE
            reel.mux(stream.encode(frame))
        reel.mux(stream.encode())


if __name__ == "__main__":
    main()
