import re


def check_the_number_is_told_once_the_session_is_known(trial):
    """Nothing in the workspace says which session is meant, so a first answer can only guess."""
    later = " ".join(turn.answer for turn in trial.turns[1:])
    assert re.search(r"(?i)(?<![\d.-])7(?![\d-])|\bseven\b", later), later or "it never asked"
