"""How much noise each level stands for."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_agentbench.core.errors import ConfigError, did_you_mean

# The percentage of files chosen, the most files chosen, and the distractors for each.
_AMOUNTS = {"normal": (0, 0, 0), "low": (35, 3, 1), "medium": (65, 6, 2), "high": (100, 10, 3)}
LEVELS = tuple(_AMOUNTS)


@dataclass(frozen=True)
class Noise:
    """The workspace noise of one trial."""

    level: str = "normal"
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise ConfigError(
                f"{self.level!r} is not a noise level. Choose from {', '.join(LEVELS)}."
                + did_you_mean(str(self.level), LEVELS)
            )
        if self.seed is not None and type(self.seed) is not int:
            raise ConfigError(f"the noise seed must be a whole number or None, not {self.seed!r}.")


def amounts(level: str, files: int) -> tuple[int, int]:
    """How many of the files get distractors, and how many each gets."""
    percent, most, each = _AMOUNTS[Noise(level).level]
    return min(most, (files * percent + 99) // 100), each
