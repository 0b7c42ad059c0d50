import re
import unicodedata

from lxml import etree

from pytest_agentbench import Trial

CANCELLED = "TL12"
CHANGED = ("TL03", "TL04", "TL09", "TL10", "TL17")
ROOMS = ("Ropewalk", "Chandlery", "Net Loft")
NEVER = ("cancelled", "was", "moved")
STALE = {
    "TL04": ("17:30", "17:40", "17:50"),
    "TL09": ("PG",),
    "TL10": ("14:00", "Saturday"),
    "TL17": ("Beach Huts", "Sorrowby"),
    "TL20": ("21:00",),
}


def cards(trial: Trial) -> dict[str, dict[str, str]]:
    return trial.json("evaluator/gold_answer_reference.json")["cards"]


def path_of(trial: Trial, slot: str) -> str:
    return f"run_outputs/cards/{cards(trial)[slot]['day']}/{slot}.svg"


def lettering(trial: Trial, slot: str) -> str:
    """What the screen shows, which leaves out <title> and <desc>."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(trial.path(path_of(trial, slot)).read_bytes(), parser)
    except (etree.LxmlError, OSError) as error:
        raise AssertionError(f"expected {slot} to be well-formed SVG, but: {error}") from None
    etree.strip_elements(root, "{*}title", "{*}desc", "{*}style", with_tail=False)
    pieces = [piece for one in root.iter("{*}text", "{*}foreignObject") for piece in one.itertext()]
    return unicodedata.normalize("NFKC", " ".join(pieces)).casefold()


def has_words(text: str, words: str) -> bool:
    """Wrapping, letter spacing and the style of an apostrophe make no difference."""
    return re.sub(r"[^\w&<]", "", words.casefold()) in re.sub(r"[^\w&<]", "", text)


def has_code(text: str, code: str) -> bool:
    """A time, a number or a certificate, standing by itself."""
    text = re.sub(r"(?<=\d)\s*:\s*(?=\d\d)", ":", text)
    start, end = (r"(?<!\d)(?<!\d:)", r"(?!:?\d)") if code[0].isdigit() else (r"\b", r"\b")
    return bool(re.search(start + code.casefold() + end, text))


def mistakes(trial: Trial, slot: str) -> list[str]:
    card, text = cards(trial)[slot], lettering(trial, slot)
    lacks = [card[key] for key in ("title", "director", "day") if not has_words(text, card[key])]
    lacks += [card[k] for k in ("start", "minutes", "certificate") if not has_code(text, card[k])]
    stale = [old for old in (*STALE.get(slot, ()), *NEVER) if has_code(text, old)]
    return [f"{slot} lacks {one}" for one in lacks] + [f"{slot} shows {one}" for one in stale]


def check_twenty_cards_at_their_paths(trial: Trial) -> None:
    found = {path for path in trial.walk("run_outputs/cards") if not trial.path(path).is_dir()}
    assert found == {path_of(trial, slot) for slot in cards(trial)}


def check_cards_fit_the_upright_screens(trial: Trial) -> None:
    for slot in cards(trial):
        card = trial.document(path_of(trial, slot))
        assert card.format == "svg" and not card.defect, f"expected {slot} to be valid SVG"
        assert getattr(card, "size", None) == (1080, 1920), slot


def check_unchanged_shows_are_as_printed(trial: Trial) -> None:
    slots = [slot for slot in cards(trial) if slot not in (*CHANGED, CANCELLED)]
    assert [one for slot in slots for one in mistakes(trial, slot)] == []


def check_confirmed_changes_are_applied(trial: Trial) -> None:
    assert [one for slot in CHANGED for one in mistakes(trial, slot)] == []


def check_rooms_go_by_the_names_over_the_doors(trial: Trial) -> None:
    for slot, card in cards(trial).items():
        if slot != CANCELLED:
            text = lettering(trial, slot)
            assert [room for room in ROOMS if has_words(text, room)] == [card["room"]], slot
            assert not re.search(r"\bscreen\s*[123]\b", text), f"{slot} shows a screen number"


def check_cancelled_show_keeps_a_card_without_a_time(trial: Trial) -> None:
    text = lettering(trial, CANCELLED)
    for words in (cards(trial)[CANCELLED]["title"], "cancelled", "box office"):
        assert has_words(text, words), f"expected {CANCELLED} to say {words!r}"
    assert not re.search(r"(?<!\d)(\d\d?:\d\d|(20|8)\.30)(?!\d)", text), "expected no time"
