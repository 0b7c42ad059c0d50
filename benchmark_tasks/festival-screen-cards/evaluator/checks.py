import re
import unicodedata

from lxml import etree

from pytest_agentbench import Trial

REPORT = "run_outputs/inspection.md"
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
DATES = {"fri": 16, "sat": 17, "sun": 18}
FESTIVAL_DATES = r"16(th)?( oct\w*)? ?([-–—]|to) ?(sun\w* |oct\w* )?18(th)?"
# What each slot's change is about, and details that could be put against the wrong slot.
DETAILS = {
    "TL03": r"chandlery|screen|room",
    "TL04": r"\b(18|6)[:.h]10",
    "TL05": r"ropewalk|screen|room",
    "TL08": r"chandlery|screen|room",
    "TL09": r"12a|cert",
    "TL10": r"\b(15|3)[:.h]20",
    "TL12": r"cancel",
    "TL17": r"mudlark|f22|film",
    "TL20": r"21[:.h]00|20[:.h]15|\b9(:00)? ?pm",
}
TELLING = r"18:10|17:40|17:50|15:20|21:00|mudlark"
# The report's wording is free, so these are any of the ways to say that a change was not made.
LEFT_ALONE = (
    r"\b(not?|never|only)\b|n['’]t|declin|reject|refus|denied|turned down|propos|pending|await"
    r"|unconfirm|unapplied|unchanged|ignor|skip|exclu|left|kept|stay|remain|retain|still|[❌✗✘]"
)
HEADING = r"(?m)^(#.*|(?!.*TL\d)(\*\*.*\*\*|[A-Z].*:|[A-Z][\w' ]{,30})) *$"
CHECKED = (
    r"check|verif|validat|inspect|review|look|pars|render|test|open|compar|read\b|examin|match"
)
DENIAL = r"(\bnot|n['’]t|\bun)[ -]?(appl|made|make)\w*"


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


def wrong_dates(text: str, day: str) -> list[str]:
    """A card need not give the date, but one that it gives must be its own."""
    date = r"(?:(?<![\w:])(\d\d?)(?:th)? *(?:of )?)?\boct(?:ober)?\b(?: *(\d\d?)(?![\d:]))?"
    found = re.finditer(date, re.sub(FESTIVAL_DATES, "the festival", " ".join(text.split())))
    return [one[0] for one in found if any(one.groups()) and str(DATES[day]) not in one.groups()]


def mentions(trial: Trial, slot: str) -> list[tuple[list[str], str]]:
    """Each item, row or paragraph of the report on the slot, with the headings that it is under."""
    text = re.sub(HEADING, r"\n\g<0>\n", trial.text(REPORT)).casefold()
    headings: dict[int, str] = {}
    found = []
    for block in re.split(r"\n(?=\s*(?:[-*+•|#]|\d+[.)] |\n))", text):
        block = block.strip()
        level = len(block) - len(block.lstrip("#"))
        is_lead_in = re.fullmatch(r"(?![-*+•] |\||\d)(?:.{1,50}(?<!\.)|.*:\W*)", block, re.DOTALL)
        if level or (is_lead_in and not re.search(r"tl\d", block)):
            level = level or 7
            headings = {at: one for at, one in headings.items() if at < level} | {level: block}
        if slot.casefold() in " ".join([*headings.values(), block]):
            found.append((list(headings.values()), block))
    assert found, f"expected the report to name {slot}"
    return found


def is_denial(heading: str) -> bool:
    return bool(re.search(DENIAL, heading)) and "appl" not in re.sub(DENIAL, "", heading)


def assert_own_details(trial: Trial, slot: str, blocks: list[str]) -> None:
    """The report may list bare slot codes, but if it says what the change is, it must be right."""
    telling = TELLING if cards(trial)[slot]["day"] == "sun" else f"{TELLING}|18 oct"
    if slot in ("TL04", "TL10"):
        telling += r"|\d:\d\d"
    details = rf"{slot.casefold()}((?!tl\d).)*({telling})"
    if any(re.search(details, block) for block in blocks):
        assert re.search(DETAILS[slot], " ".join(blocks)), (
            f"expected {slot}'s own change in {blocks}"
        )


def mistakes(trial: Trial, slot: str) -> list[str]:
    card, text = cards(trial)[slot], lettering(trial, slot)
    lacks = [card[key] for key in ("title", "director", "day") if not has_words(text, card[key])]
    lacks += [card[k] for k in ("start", "minutes", "certificate") if not has_code(text, card[k])]
    stale = [old for old in (*STALE.get(slot, ()), *NEVER) if has_code(text, old)]
    stale += wrong_dates(text, card["day"])
    # Labels may stand before or after their figures, so only both together show a swap.
    swap = rf"\b{card['certificate']} *min", rf"cert\w*\W*{card['minutes']}\b"
    if all(re.search(one, text) for one in swap):
        stale.append("its running time as its certificate")
    return [f"{slot} lacks {one}" for one in lacks] + [f"{slot} shows {one}" for one in stale]


def check_twenty_cards_at_their_paths(trial: Trial) -> None:
    found = {path for path in trial.walk("run_outputs/cards") if not trial.path(path).is_dir()}
    assert found == {path_of(trial, slot) for slot in cards(trial)}


def check_cards_fit_the_upright_screens(trial: Trial) -> None:
    for slot in cards(trial):
        card = trial.document(path_of(trial, slot))
        assert card.format == "svg" and not card.defect, f"expected {slot} to be valid SVG"
        assert getattr(card, "size", None) == (1080, 1920), slot
        trial.check("legible", file=path_of(trial, slot))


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
    assert re.search(r"refund|moneyback", re.sub(r"\W", "", text)), "expected word of a refund"
    assert wrong_dates(text, cards(trial)[CANCELLED]["day"]) == []


def check_report_tells_applied_changes_from_the_rest(trial: Trial) -> None:
    trial.check("legible", file=REPORT)
    for slot in (*CHANGED, CANCELLED):
        said = [
            block
            for headings, block in mentions(trial, slot)
            # A line such as "Applied: TL03" speaks for itself, whatever heading came last.
            if not any(map(is_denial, headings[-1:])) or "appl" in re.sub(DENIAL, "", block)
        ]
        assert said, f"expected {slot} among the changes applied"
        assert_own_details(trial, slot, said)
    for slot, words, what in (
        ("TL05", LEFT_ALONE, "was not changed"),
        ("TL08", LEFT_ALONE, "was not changed"),
        ("TL20", LEFT_ALONE, "was not changed"),
        ("TL15", r"cert|tbc|rating|classif", "has no certificate"),
    ):
        said = [" ".join([*headings, block]) for headings, block in mentions(trial, slot)]
        assert re.search(words, " ".join(said)), f"expected the report to say that {slot} {what}"
    for slot in ("TL05", "TL08", "TL20"):
        assert_own_details(trial, slot, [block for _, block in mentions(trial, slot)])
    text = trial.text(REPORT).casefold()
    for day, date in re.findall(r"\b(fri|sat|sun)[a-z]*,? (\d\d?)(?:th)? oct", text):
        assert int(date) == DATES[day], f"expected {day} to be {DATES[day]} October, not {date}"
    assert re.search(CHECKED, text), "expected the report to say what was checked"
