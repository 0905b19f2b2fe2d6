"""What became of each design in a search."""

from patternbench.results.searched import Fate, Tried
from patternbench.searches.belief import Belief
from patternbench.searches.course import Search

_IN_THE_RUNNING = 0.05
"""A chance of being the best."""


def fates(search: Search, belief: Belief) -> list[Tried]:
    """The pick, its rivals, and then those that lasted longest."""
    designs = [
        Tried(
            name=option.name,
            tasks=int(belief.counts[design]),
            quality=round(min(1, max(0, float(belief.quality.mean[design]))), 4),
            cost=round(float(f"{belief.costs.mean[design]:.4g}"), 11),
            fate=_fate(belief, design, search.pick),
            spent_by_then=float(f"{search.spent_by_last_trial[design]:.9g}"),
        )
        for design, option in enumerate(search.problem.options)
    ]
    rank = {"picked": 0, "in the running": 1}
    return sorted(designs, key=lambda one: (rank.get(one.fate, 2), -one.spent_by_then, -one.tasks))


def _fate(belief: Belief, design: int, pick: int | None) -> Fate:
    if design == pick:
        return "picked"
    if not belief.counts[design]:
        return "untried"
    if belief.is_too_dear[design]:
        return "too dear"
    if belief.is_too_slow[design]:
        return "too slow"
    if pick is None or belief.chances[design] >= min(_IN_THE_RUNNING, belief.chances[pick] / 3) > 0:
        return "in the running"
    qualities, costs = belief.quality.mean, belief.costs.mean
    is_as_good = qualities[design] >= qualities[pick] - belief.margin
    return "dearer" if is_as_good and costs[design] > costs[pick] else "behind"
