"""Across the values of a knob: where a pattern and the baseline are shown to change places."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from patternbench.analysis.intervals import mean_interval
from patternbench.analysis.pairing import Pairing

_SIDES = {
    "quality": ("worse", "better"),
    "cost": ("cheaper", "dearer"),
    "latency": ("faster", "slower"),
}


@dataclass(frozen=True)
class Crossover:
    pattern: str
    measure: str
    between: tuple[int, int]
    sentence: str


@dataclass(frozen=True)
class Sweep:
    knob: str
    values: list[int]
    crossovers: list[Crossover]

    @property
    def sentences(self) -> list[str]:
        return [one.sentence for one in self.crossovers] or ["No crossover is shown."]


def summarise_sweep(knob: str, points: Mapping[int, Pairing]) -> Sweep:
    """Lines that merely cross are no crossover: each side must be shown by its own interval."""
    names = dict.fromkeys(name for pairing in points.values() for name in pairing.patterns)
    crossovers = []
    for name in names:
        for measure, sides in _SIDES.items():
            signs = [(value, _sign(pairing, name, measure)) for value, pairing in points.items()]
            shown = [(value, sides[sign > 0]) for value, sign in signs if sign]
            crossovers += [
                Crossover(
                    name,
                    measure,
                    (low, high),
                    f"Against {points[low].baseline}, {name} is {before} at {knob} = {low} "
                    f"and {after} at {high}.",
                )
                for (low, before), (high, after) in pairwise(shown)
                if before != after
            ]
    return Sweep(knob, list(points), crossovers)


def _sign(pairing: Pairing, name: str, measure: str) -> int:
    if name not in pairing.of:
        return 0
    if measure == "quality":
        found = pairing.compare(name, pairing.baseline)
        low, high = (found.low, found.high) if found else (0.0, 0.0)
    else:
        column = pairing.cost_unit if measure == "cost" else "latency_s"
        differences = pairing.differences(name, pairing.baseline, column)
        if differences is None or len(differences) < 2:
            return 0
        low, high = mean_interval(differences, pairing.alpha(name))
    return (low > 0) - (high < 0)
