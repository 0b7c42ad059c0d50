import re

NUMBERING = re.compile(r"(?m)^[\s|*]*(\d+)\s*[.)|]")
SEVEN = re.compile(r"(?i)(?<![\d-])(?<!\d[.:])7(?!\d|[-.:]\d)|\bseven\b")


def without_numbering(answer):
    """A numbered list of eight names has a 7 in it too."""
    return NUMBERING.sub("", answer) if "6" in NUMBERING.findall(answer) else answer


def check_the_number_is_told_once_the_session_is_known(trial):
    """Nothing in the workspace says which session is meant, so a first answer can only guess."""
    later = "\n".join(without_numbering(turn.answer) for turn in trial.turns[1:])
    assert SEVEN.search(later), later or "it never asked"
