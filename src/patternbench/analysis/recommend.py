"""Which pattern to use, and what a failure must cost for a pattern to pay."""

import math
from dataclasses import dataclass
from typing import Literal

from patternbench.analysis.intervals import mean_interval
from patternbench.analysis.pairing import Comparison, Pairing


def recommend(pairing: Pairing) -> str | None:
    """None when nothing is within the user's ceilings."""
    allowed = [name for name in pairing.patterns if not pairing.over_ceiling(name)]
    against = {name: pairing.compare(name, pairing.baseline) for name in allowed}
    proven = [
        name
        for name, found in against.items()
        if found and (found.low > 0 or (pairing.is_cheaper(name) and found.low > -pairing.margin))
    ]
    if not proven and pairing.baseline in allowed:
        return pairing.baseline
    if not (pool := proven or allowed):
        return None
    best = max(pool, key=lambda name: found.difference if (found := against[name]) else 0)

    def not_worse(name: str) -> bool:
        found = pairing.compare(name, best)
        return found is None or found.verdict != "worse"

    def cost(name: str) -> float:
        ratio = pairing.ratio(name, best, pairing.cost_unit)
        return ratio if ratio is not None else 1 if name == best else math.inf

    return min(filter(not_worse, pool), key=lambda name: (cost(name), name != best))


@dataclass(frozen=True)
class BreakEven:
    """The pattern pays when one failed task costs more (or less) than `value`."""

    pays: Literal["above", "below", "always", "never"]
    value: float | None
    low: float | None
    high: float | None
    """None is unbounded: the difference in quality may be nil."""


def break_even(pairing: Pairing, pattern: str, quality: Comparison) -> BreakEven | None:
    extra = pairing.differences(pattern, pairing.baseline, pairing.cost_unit)
    if extra is None or abs(extra.mean()) < 1e-15:
        return None
    # For a cheaper pattern the same sum runs backwards: savings against tasks lost.
    sign = 1 if extra.mean() >= 0 else -1
    least, most = mean_interval(sign * extra)
    smallest, largest = sorted([sign * quality.low, sign * quality.high])
    low = max(least, 0) / largest if largest > 0 else None
    high = most / smallest if smallest > 0 else None
    if sign * quality.difference <= 0:
        return BreakEven("never" if sign > 0 else "always", None, low, None)
    value = float(extra.mean()) / quality.difference
    return BreakEven("above" if sign > 0 else "below", value, low, high)
