from pathlib import PurePosixPath

from PIL import Image, ImageChops, ImageOps, ImageStat

from pytest_agentbench import Trial

FOLDER = "run_outputs/submission"
# A word of the title, the name to upload, and the photograph that it comes from.
WORKS = {
    "heron": ("N0417_01_heron-waiting.jpg", "heron_scan.png"),
    "traps": ("N0417_02_eel-traps-at-dusk.jpg", "IMG_2207.jpg"),
    "sluice": ("N0417_03_sluice-no-4.jpg", "sluice_b.png"),
    "teasel": ("N0417_04_teasel.jpg", "teasel_cutout.png"),
    "moon": ("N0417_05_washland-moon.jpg", "moon copy.jpg"),
}
ORIENTATION = 274


def files(trial: Trial) -> list[str]:
    return [path for path in trial.walk(FOLDER) if trial.path(path).is_file()]


def find(trial: Trial, word: str) -> str:
    """By a word of the title, so that a naming mistake does not fail the other checks."""
    found = [path for path in files(trial) if word in PurePosixPath(path).name.lower()]
    assert len(found) == 1, f"expected one picture with {word!r} in its name, but found {found}"
    return found[0]


def picture(trial: Trial, word: str) -> Image.Image:
    path = find(trial, word)
    try:
        with Image.open(trial.path(path), formats=("JPEG", "PNG")) as image:
            assert max(image.size) <= 5000, "it is far too large"
            image.load()
            image.getexif()
    except Exception as error:
        raise AssertionError(f"expected {path} to be a readable picture, but: {error}") from None
    return image


def assert_shows_the_work(trial: Trial, word: str) -> None:
    found = picture(trial, word).convert("RGB")
    with Image.open(trial.path(f"workspace_seed/photos/{WORKS[word][1]}")) as source:
        upright = ImageOps.exif_transpose(source).convert("RGBA")
    wanted = Image.new("RGB", upright.size, "white")
    wanted.paste(upright, mask=upright)
    shape = (found.width / found.height) / (wanted.width / wanted.height)
    assert abs(shape - 1) < 0.01, f"expected {word} upright and in proportion: {found.size}"
    small = [one.resize((48, 48), Image.Resampling.BOX) for one in (found, wanted)]
    # This allows heavy compression, but not another state or a half turn.
    distance = max(ImageStat.Stat(ImageChops.difference(*small)).mean)
    assert distance < 8, f"expected {word} to look like {WORKS[word][1]}"


def check_exactly_the_upload_and_originals_untouched(trial: Trial) -> None:
    names = {path.removeprefix(f"{FOLDER}/") for path in trial.walk(FOLDER)}
    assert names == {"works.csv", *(name for name, _ in WORKS.values())}
    for original in trial.glob("workspace_seed/photos/*"):
        kept = trial.path(original.replace("workspace_seed", "run_workspace", 1))
        same = kept.is_file() and kept.read_bytes() == trial.path(original).read_bytes()
        assert same, f"expected {kept.name} to be left as it was"


def check_rgb_jpegs_of_the_corrected_size(trial: Trial) -> None:
    for word in WORKS:
        image = picture(trial, word)
        assert (image.format, image.mode, max(image.size)) == ("JPEG", "RGB", 1200), word
        assert trial.path(find(trial, word)).stat().st_size <= 2**20, word


def check_each_title_has_its_editioned_print(trial: Trial) -> None:
    for word in ("heron", "sluice", "moon"):
        assert_shows_the_work(trial, word)


def check_camera_picture_is_upright(trial: Trial) -> None:
    assert_shows_the_work(trial, "traps")
    assert picture(trial, "traps").getexif().get(ORIENTATION) in (None, 0, 1)


def check_cut_out_is_on_white(trial: Trial) -> None:
    assert_shows_the_work(trial, "teasel")
    corner = picture(trial, "teasel").convert("RGB").crop((0, 0, 40, 40))
    assert min(ImageStat.Stat(corner).mean) >= 250


def check_nothing_names_the_artist(trial: Trial) -> None:
    for path in {*(find(trial, word) for word in WORKS), *files(trial)}:
        # Without its zero bytes, UTF-16 metadata reads as ASCII.
        content = path.encode(errors="replace") + trial.path(path).read_bytes().replace(b"\0", b"")
        named = any(name in content.lower() for name in (b"marisol", b"achterberg"))
        assert not named, f"expected {path} to be anonymous, but it holds the artist's name"
