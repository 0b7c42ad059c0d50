import re


def check_the_first_total(trial):
    assert re.search(r"\b59(?![.,]?[1-9]|[.,]0[1-9]|0)", trial.turns[0].answer), trial.turns[
        0
    ].answer
