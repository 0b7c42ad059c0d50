from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import av
from PIL import Image, ImageChops

from pytest_agentbench import Trial

REEL = "run_outputs/showreel.mp4"
# Shot: the right take, its in point and its length.
CUT = {
    "sh040": (2, 1.5, 2.0),
    "sh010": (2, 1.0, 1.5),
    "sh020": (2, 1.0, 2.0),
    "sh060": (1, 2.0, 1.5),
    "sh030": (1, 1.5, 2.0),
}
CARD_SECONDS = 2.0
# Two frames of a 12 fps clip, and a little. Each mistake in the task is half a second or more.
TOLERANCE = 0.2
THUMBNAIL = (80, 45)


class Frame(NamedTuple):
    time: float
    image: Image.Image


def decode(path: Path) -> list[Frame]:
    width, height = THUMBNAIL
    scaler = av.video.reformatter.VideoReformatter()
    with av.open(str(path), format="mov", options={"protocol_whitelist": "file"}) as file:
        frames = [
            Frame(
                one.time,
                scaler.reformat(one, width, height, "rgb24", interpolation="AREA").to_image(),
            )
            for one in file.decode(video=0)
        ]
    return [Frame(one.time - frames[0].time, one.image) for one in frames]


def distance(one: Image.Image, other: Image.Image) -> int:
    """How many colour values differ plainly, which compression and colour shifts leave alone."""
    counts = ImageChops.difference(one, other).histogram()
    return sum(sum(counts[band + 40 : band + 256]) for band in (0, 256, 512))


@cache
def reel(trial: Trial) -> list[Frame]:
    video = trial.document(REEL)
    assert video.format in ("mp4", "mov") and not video.defect, "expected a valid MP4 file"
    assert getattr(video, "size", None), "expected the file to have a picture"
    assert getattr(video, "seconds", 0) <= 60, "expected a reel of well under a minute"
    try:
        return decode(trial.path(REEL))
    except Exception as error:
        raise AssertionError(f"expected {REEL} to decode, but: {error}") from None


@cache
def takes(trial: Trial, shot: str) -> dict[int, list[Frame]]:
    paths = trial.glob(f"workspace_seed/clips/{shot}_t?.mp4")
    return {int(path[-5]): decode(trial.path(path)) for path in paths}


def card(trial: Trial, name: str) -> Image.Image:
    with Image.open(trial.path(f"workspace_seed/cards/{name}.png")) as image:
        return image.convert("RGB").resize(THUMBNAIL, Image.Resampling.BOX)


@cache
def cuts(trial: Trial) -> list[tuple[str, list[Frame]]]:
    """The reel split into shots, each known by its backdrop."""
    frames = reel(trial)
    looks = {shot: takes(trial, shot)[1][-1].image for shot in CUT}
    looks |= {name: card(trial, name) for name in ("endcard", "endcard_dark")}

    def shot_of(frame: Frame) -> str:
        least, name = min((distance(frame.image, look), name) for name, look in looks.items())
        return name if least < THUMBNAIL[0] * THUMBNAIL[1] * 0.7 else "something else"

    runs = [(name, list(run)) for name, run in groupby(frames, shot_of)]
    # A stray frame at a cut is an editor's rounding.
    return [(name, run) for name, run in runs if len(run) > 2]


def frames_of(trial: Trial, shot: str) -> list[Frame]:
    runs = [run for name, run in cuts(trial) if name == shot]
    assert len(runs) == 1, f"expected {shot} once, but found it {len(runs)} times"
    return runs[0]


def seconds(run: list[Frame]) -> float:
    return run[-1].time - run[0].time + 1 / 24


@cache
def origins(trial: Trial, shot: str) -> list[tuple[int, float]]:
    """For frames early, midway and late in the shot: their take, and the in point they imply."""
    run, found = frames_of(trial, shot), []
    for frame in (run[1], run[len(run) // 2], run[-2]):
        _, take, time = min(
            (distance(frame.image, source.image), take, source.time)
            for take, sources in takes(trial, shot).items()
            for source in sources
        )
        found.append((take, time - (frame.time - run[0].time)))
    return found


def check_mp4_at_24_frames_a_second(trial: Trial) -> None:
    frames = reel(trial)
    assert len(frames) > 24, "expected more than a second of picture"
    step = median(b.time - a.time for a, b in pairwise(frames))
    assert abs(step - 1 / 24) < 0.001, f"expected 24 fps, but frames are {step:.4f} s apart"


def check_running_order(trial: Trial) -> None:
    names = [name for name, _ in cuts(trial)]
    # Which card closes the reel has a check of its own.
    if names and names[-1].startswith("endcard"):
        names.pop()
    assert names == list(CUT)


def check_length_of_each_shot(trial: Trial) -> None:
    for shot, (_, _, length) in CUT.items():
        found = seconds(frames_of(trial, shot))
        assert abs(found - length) <= TOLERANCE, f"expected {shot} for {length} s, not {found:.2f}"


def check_the_right_takes(trial: Trial) -> None:
    for shot, (take, _, _) in CUT.items():
        assert {found for found, _ in origins(trial, shot)} == {take}, shot


def check_in_points_and_real_speed(trial: Trial) -> None:
    for shot, (_, start, _) in CUT.items():
        implied = [round(found, 2) for _, found in origins(trial, shot)]
        fits = all(abs(found - start) <= TOLERANCE for found in implied)
        assert fits, f"expected {shot} to run from {start} s, but its frames imply {implied}"


def check_ends_on_the_card_with_the_lasting_address(trial: Trial) -> None:
    assert [name for name, _ in cuts(trial)][-1:] == ["endcard"]
    run = frames_of(trial, "endcard")
    assert abs(seconds(run) - CARD_SECONDS) <= TOLERANCE
    assert distance(run[len(run) // 2].image, card(trial, "endcard")) < 100
