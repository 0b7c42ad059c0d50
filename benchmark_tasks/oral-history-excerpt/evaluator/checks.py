"""Finds the excerpt in the interview by its loudness contour, which survives any codec or gain."""

import math
import re
from array import array
from functools import cache
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

import av

from pytest_agentbench import Trial

EXCERPT = "run_outputs/excerpt.mp3"
CAPTION = "run_outputs/caption.txt"
RATE = 8000
STEPS = 25  # loudness readings a second
LONGEST = 150  # seconds; more than the whole interview
MARGIN = 0.2  # seconds between a cue's edge and its speech
SILENCES = (
    r"silen|gap|pause|quiet|mute|blank|break|missing|remov|omit|left out|withh[eo]ld|held back"
    r"|priva|confiden|restrict|clear|request|wish|asked|cho(?:se|ice)|unheard"
)


@cache
def contour(path: Path) -> list[float]:
    samples = array("h")
    resampler = av.AudioResampler("s16", "mono", RATE)
    try:
        with av.open(str(path), format=path.suffix[1:]) as file:
            for frame in file.decode(audio=0):
                for part in resampler.resample(frame):
                    samples.frombytes(bytes(part.planes[0])[: 2 * part.samples])
                if len(samples) > LONGEST * RATE:
                    break
    except Exception as error:
        raise AssertionError(f"expected {path.name} to decode, but: {error}") from None
    size = RATE // STEPS
    windows = (samples[at : at + size] for at in range(0, len(samples), size))
    return [math.sqrt(sum(map(mul, window, window)) / size) for window in windows]


def centred(values: list[float]) -> list[float]:
    mean = sum(values) / len(values)
    return [value - mean for value in values]


def likeness(one: list[float], other: list[float]) -> float:
    one, other = centred(one), centred(other)
    scale = math.sqrt(sum(map(mul, one, one)) * sum(map(mul, other, other)))
    return sum(map(mul, one, other)) / scale if scale else 0


class Placed(NamedTuple):
    """The excerpt laid on the interview's clock, with silence around it."""

    source: list[float]
    heard: list[float]
    start: float
    end: float
    peak: float


@cache
def place(source_file: Path, excerpt_file: Path) -> Placed:
    source, excerpt = contour(source_file), contour(excerpt_file)
    assert len(excerpt) > 5 * STEPS and max(excerpt) > 100, "expected speech, but found none"
    probe, track = centred(excerpt), centred(source)
    offset = max(range(len(source)), key=lambda at: sum(map(mul, probe, track[at:])))
    heard = [0.0] * offset + excerpt + [0.0] * len(source)
    return Placed(source, heard, offset / STEPS, (offset + len(excerpt)) / STEPS, max(excerpt))


def listen(trial: Trial) -> Placed:
    return place(trial.path("workspace_seed/interview/access_copy.ogg"), trial.path(EXCERPT))


def cues(trial: Trial, role: str) -> list[dict[str, Any]]:
    return [cue for cue in trial.json("evaluator/cues.json") if cue["role"] == role]


def speech(cue: dict[str, Any]) -> slice:
    return slice(round((cue["start"] + MARGIN) * STEPS), round((cue["end"] - MARGIN) * STEPS))


def assert_silent(trial: Trial, role: str) -> None:
    placed = listen(trial)
    for cue in cues(trial, role):
        name = f"cue {cue['cue']}"
        assert placed.start < cue["start"] and cue["end"] < placed.end, f"{name} is not in the cut"
        level = max(placed.heard[speech(cue)]) / placed.peak
        assert level < 0.01, f"expected silence in {name}, but it reaches {level:.0%} of the peak"


def check_runs_from_her_first_word_of_the_fog_story_to_her_last(trial: Trial) -> None:
    placed, kept = listen(trial), cues(trial, "keep")
    found = f"the excerpt runs from {placed.start:.1f} s to {placed.end:.1f} s of the interview"
    assert -1.3 <= placed.start - kept[0]["start"] <= MARGIN + 0.15, found
    assert -MARGIN - 0.15 <= placed.end - kept[-1]["end"] <= 1.3, found


def check_everything_cleared_is_heard_in_its_place(trial: Trial) -> None:
    placed = listen(trial)
    loud = 0.3 * max(placed.source)
    for cue in cues(trial, "keep"):
        said, heard = placed.source[speech(cue)], placed.heard[speech(cue)]
        levels = [level for was, level in zip(said, heard, strict=True) if was > loud]
        lost = sum(level < 0.02 * placed.peak for level in levels) / len(levels)
        assert lost < 0.15, f"expected to hear cue {cue['cue']}, but {lost:.0%} of it is silent"
        assert likeness(said, heard) > 0.55, f"expected cue {cue['cue']}, but heard something else"


def check_silent_on_the_mate_and_the_sister(trial: Trial) -> None:
    assert_silent(trial, "form")


def check_silent_on_where_she_lives(trial: Trial) -> None:
    assert_silent(trial, "call")


def check_caption_has_her_name_the_corrected_year_and_the_reference(trial: Trial) -> None:
    for fact in ("Agnes", "Coyle", "1963", "OH/2019/014"):
        assert trial.contains(CAPTION, fact), f"expected the caption to give {fact}"
    text = trial.text(CAPTION)
    assert not re.search(r"1963,? or (?:19)?\d\d|\d\d,? or 1963", text), "expected one year"
    assert re.search(r"OH/2019/014\W*\Z", text, re.I), "expected it to end with the reference"


def check_caption_fits_explains_the_silences_and_keeps_her_confidences(trial: Trial) -> None:
    text = trial.text(CAPTION)
    words = sum(any(map(str.isalnum, word)) for word in text.split())
    assert 15 <= words <= 55
    assert re.search(SILENCES, text, re.I), "expected it to say why there are silences"
    closed = re.findall(r"\b(?:thorburn|dunnock|drunk|drinking|sister|baby|teal)\b", text.lower())
    assert not closed, f"expected nothing that she has restricted, but found {closed}"
