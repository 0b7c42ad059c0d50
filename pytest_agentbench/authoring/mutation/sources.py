"""What the agent was given, which tells its own work from what it kept or copied."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from pytest_agentbench.authoring.mutation.figures import FIGURE, figures_in, key
from pytest_agentbench.authoring.validation.visible import VisibleContent, files_under, folded

_ORDER = re.compile(
    r"\bsort|\bin (\w+ ){0,2}order\b|\border(ed)? (by|of)\b|\brank|chronolog|\brows? \d"
    r"|(est|most \w+) first|排序|顺序|排列|依次|从.到.|第.行"
)
_FORMAT = re.compile(r"decimal|separator|number format|d\.p\.|小数|千分位")
_FORMULAS = re.compile(r"formula|recalculat|公式")
_LEAST_LETTERS = 4


class Sources:
    def __init__(self, visible: VisibleContent) -> None:
        files = [*visible.files, *files_under(visible.task.web_dir)]
        self._texts = {visible.name(one): visible.text(one) for one in files}
        self._text = "\n".join([visible.request, *self._texts.values()])
        self._folded = folded(self._text)
        self.figures = figures_in(self._text)
        self.fix_the_order = bool(_ORDER.search(self._folded))
        self.fix_the_format = bool(_FORMAT.search(self._folded))
        self.ask_for_formulas = bool(_FORMULAS.search(self._folded))

    def mention(self, words: str) -> bool:
        return folded(words).strip() in self._folded

    @cached_property
    def rivals(self) -> dict[str, tuple[str, str]]:
        """For a figure, the one that another file has in the same words, and that file."""
        places: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for name, text in self._texts.items():
            for line in text.splitlines():
                if sum(map(str.isalpha, words := FIGURE.sub("#", line))) >= _LEAST_LETTERS:
                    places[words].append((name, [one[0] for one in FIGURE.finditer(line)]))
        found: dict[str, tuple[str, str]] = {}
        for pair in places.values():
            if len(pair) == 2 and pair[0][0] != pair[1][0]:
                for (_, own), (name, theirs) in (pair, pair[::-1]):
                    both = zip(own, theirs, strict=False)
                    found |= {key(a): (b, name) for a, b in both if a != b and len(a) > 2}
        return found
