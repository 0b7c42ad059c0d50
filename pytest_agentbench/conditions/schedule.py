"""When network faults begin and end. It follows from the seed alone."""

from __future__ import annotations

import heapq
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_agentbench.core.seeds import derive
from pytest_agentbench.tasks.network_faults import NetworkFault, NetworkFaults


@dataclass(frozen=True)
class Moment:
    """``event`` is selected, skip, apply or clear; ``at`` is in seconds from the agent's start."""

    at: float
    event: str
    phase: str
    fault: NetworkFault


def schedule(faults: NetworkFaults, seed: int) -> Iterator[Moment]:
    """In order of time, and without end if there are periodic faults."""
    if not faults.enabled:
        return
    clearing: list[tuple[float, int, Moment]] = []
    draws = heapq.merge(_startup(faults, seed), _periodic(faults, seed), key=lambda one: one.at)
    for number, draw in enumerate(draws):
        # A fault that ends just as the next begins stays until then, so there is no gap.
        while clearing and clearing[0][0] < draw.at:
            yield heapq.heappop(clearing)[2]
        yield draw
        if draw.event == "selected":
            yield Moment(draw.at, "apply", draw.phase, draw.fault)
            end = draw.at + draw.fault.duration_seconds
            heapq.heappush(clearing, (end, number, Moment(end, "clear", draw.phase, draw.fault)))
    yield from (moment for _, _, moment in sorted(clearing))


def first_use(faults: NetworkFaults, seed: int) -> Iterator[NetworkFault]:
    """Those that will begin when the agent looks their host up."""
    chance = random.Random(derive(seed, "first use"))
    return (one for one in faults.first_use if faults.enabled and chance.random() < one.probability)


def _draw(at: float, phase: str, fault: NetworkFault, chance: random.Random) -> Moment:
    return Moment(at, "selected" if chance.random() < fault.probability else "skip", phase, fault)


def _startup(faults: NetworkFaults, seed: int) -> Iterator[Moment]:
    chance, at = random.Random(derive(seed, "startup")), 0.0
    for fault in faults.startup:
        yield (draw := _draw(at, "startup", fault, chance))
        at += fault.duration_seconds if draw.event == "selected" else 0


def _periodic(faults: NetworkFaults, seed: int) -> Iterator[Moment]:
    chance = random.Random(derive(seed, "periodic"))
    for tick in itertools.count(1) if faults.periodic else ():
        for fault in faults.periodic:
            yield _draw(tick * faults.interval_seconds, "periodic", fault, chance)
