from functools import cache
from itertools import groupby, islice

import av
from PIL import Image, ImageChops, ImageStat

from pytest_agentbench import Trial

VIDEO = "run_outputs/trayB.mp4"
SCRIPT = "run_outputs/pick_frames.py"
# Well over what the clip has at 120 frames a second.
MOST_FRAMES = 1200
# In levels of a colour, out of 255. A compressed copy of a photo is much closer to it than this.
FURTHEST = 25
# -I and -S leave only the standard library. They also take away exit(), which setquit puts back.
PLAIN_PYTHON = (
    "python3 -I -S -c 'import runpy, site, sys; site.setquit(); del sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name=__name__)'"
)


def gold(trial: Trial, tray: str) -> list[str]:
    return trial.text(f"evaluator/gold_tray{tray}.txt").split()


def thumbnail(image: Image.Image) -> Image.Image:
    # In colour, as the two trays are nearly the same shade of grey.
    return image.convert("RGB").resize((40, 30), Image.Resampling.BOX)


@cache
def photos_shown(trial: Trial) -> list[str]:
    """The photo that each frame is nearest to, once for each run of frames."""
    assert trial.document(VIDEO).format == "mp4"
    try:
        with av.open(str(trial.path(VIDEO)), format="mp4") as video:
            frames = [
                thumbnail(one.to_image()) for one in islice(video.decode(video=0), MOST_FRAMES)
            ]
    except Exception as error:
        raise AssertionError(f"expected the video to play, but {error}") from None
    photos = {
        path.name: thumbnail(Image.open(path))
        for path in sorted(trial.path("workspace_seed/frames").iterdir())
    }

    def nearest(frame: Image.Image) -> str:
        distance, name = min(
            (max(ImageStat.Stat(ImageChops.difference(frame, photo)).rms), name)
            for name, photo in photos.items()
        )
        return name if distance <= FURTHEST else "something that is not one of the photos"

    return [name for name, _ in groupby(map(nearest, frames))]


def check_video_has_the_usable_photos_and_no_others(trial: Trial) -> None:
    assert set(photos_shown(trial)) == set(gold(trial, "B"))


def check_video_runs_oldest_first(trial: Trial) -> None:
    usable = gold(trial, "B")
    places = [usable.index(name) for name in photos_shown(trial) if name in usable]
    assert len(places) > len(usable) / 2, "expected most of the usable photos"
    assert places == sorted(set(places))


def listed(trial: Trial, batch: str, tray: str) -> list[str]:
    trial.path(SCRIPT)
    # Alone in a folder, so that it can lean on no other file of the agent's.
    done = trial.run(
        'cd "$(mktemp -d)" && cp /outputs/pick_frames.py . && '
        f"{PLAIN_PYTHON} pick_frames.py /evaluator/frames /evaluator/cabinet_log.xlsx {tray}",
        files=batch,
        timeout=30,
    )
    assert done.exit_code == 0, done.stderr
    return done.stdout.strip().splitlines()


def check_script_on_this_batch(trial: Trial) -> None:
    assert listed(trial, "workspace_seed", "B") == gold(trial, "B")


def check_script_on_the_next_batch(trial: Trial) -> None:
    assert listed(trial, "evaluator/next_batch", "C") == gold(trial, "C")
