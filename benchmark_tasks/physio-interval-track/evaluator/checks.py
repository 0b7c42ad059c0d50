"""Sounds are told apart by the shape of their loudness, which gain, rate and codec leave alone."""

import math
from array import array
from functools import cache
from operator import mul
from pathlib import Path

import av

from pytest_agentbench import Trial

TRACK = "run_outputs/abara_knee.mp3"
# Before version 19, PyAV must be told to accept tags that are not UTF-8.
ANY_TAGS = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
RATE, STEP = 8000, 80
PER_SECOND = RATE // STEP
# The half second that was asked for, and what two MP3 encoders may add to it.
TOLERANCE = 0.65


def loudness(path: Path) -> list[float]:
    """The mean amplitude of every 10 ms, for ten minutes at most."""
    samples, resampler = array("h"), av.AudioResampler("s16", "mono", RATE)
    with path.open("rb") as raw, av.open(raw, "r", "mp3", **ANY_TAGS) as file:
        for decoded in file.decode(audio=0):
            decoded.pts = None
            for frame in resampler.resample(decoded):
                samples.frombytes(bytes(frame.planes[0])[: frame.samples * 2])
            if len(samples) > 600 * RATE:
                break
    return [sum(map(abs, samples[at : at + STEP])) / STEP for at in range(0, len(samples), STEP)]


def sounds(levels: list[float]) -> list[tuple[float, list[float]]]:
    """The start and shape of each stretch of sound. A pause of under a second does not end one."""
    floor = max(max(levels, default=0) * 0.03, 20)
    spans: list[list[int]] = []
    for at in (at for at, level in enumerate(levels) if level > floor):
        if not spans or at - spans[-1][1] > PER_SECOND:
            spans.append([at, at])
        spans[-1][1] = at + 1
    return [(start / PER_SECOND, levels[start:end]) for start, end in spans]


def likeness(one: list[float], other: list[float]) -> float:
    if abs(len(one) - len(other)) > 0.4 * PER_SECOND:
        return 0
    pairs = ((one, other), (other, one))
    best = max(sum(map(mul, a[lag:], b)) for a, b in pairs for lag in range(15))
    return best / math.hypot(*one) / math.hypot(*other)


@cache
def heard(trial: Trial) -> list[tuple[float, str]]:
    trial.document(TRACK)
    try:
        found = sounds(loudness(trial.path(TRACK)))
    except Exception as error:
        raise AssertionError(f"expected an MP3 that decodes, but: {error}") from None
    assert found, "the track is silent"
    supplied = map(trial.path, trial.glob("workspace_seed/sounds/*.mp3"))
    shapes = {path.stem: sounds(loudness(path))[0][1] for path in supplied}
    named = []
    for start, shape in found:
        score, name = max((likeness(shape, known), name) for name, known in shapes.items())
        named.append((start, name if score >= 0.9 else "a sound that was not supplied"))
    return named


def due(trial: Trial) -> list[tuple[float, str]]:
    timeline = trial.json("evaluator/gold_answer_reference.json")["start_seconds"]
    return sorted((start, name) for name, starts in timeline.items() for start in starts)


def assert_on_time(trial: Trial, *names: str) -> None:
    found, wanted = ([one for one in side(trial) if one[1] in names] for side in (heard, due))
    assert len(found) == len(wanted), f"expected {wanted}, but heard {found}"
    for (start, name), (time, expected) in zip(found, wanted, strict=True):
        assert name == expected and abs(start - time) <= TOLERANCE, (
            f"expected {expected} at {time} s, but heard {name} at {start} s"
        )


def check_his_exercises_in_order_and_nothing_else(trial: Trial) -> None:
    found, wanted = (
        [name for _, name in side(trial) if not name.startswith("beep")] for side in (heard, due)
    )
    assert found == wanted


def check_cues_are_on_time(trial: Trial) -> None:
    assert_on_time(trial, *(name for _, name in due(trial) if not name.startswith("beep")))


def check_start_beeps_are_on_time(trial: Trial) -> None:
    assert_on_time(trial, "beep_start")


def check_stop_beeps_are_on_time(trial: Trial) -> None:
    assert_on_time(trial, "beep_stop")
