"""How much of their start and their end two texts share."""

from __future__ import annotations

from bisect import bisect_left


def common_start(one: str, other: str) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def common_ends(one: str, other: str) -> tuple[int, int]:
    """The two lengths never overlap."""
    head = common_start(one, other)
    return head, common_start(one[head:][::-1], other[head:][::-1])
