"""Quality against cost for all that a search tried, with cost on a log scale."""

import math
from dataclasses import dataclass

from patternbench.reports import units
from patternbench.reports.charts import BOTTOM, LEFT, RIGHT, TOP, cost_axis
from patternbench.results.searched import Searched, Tried

_SMALLEST, _LARGEST = 2.5, 7
_MOST_TICKS = 7


@dataclass(frozen=True)
class Dot:
    design: Tried
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class SearchChart:
    dots: list[Dot]
    x_name: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def search_chart(search: Searched) -> SearchChart:
    tried = [one for one in search.designs if one.tasks]
    ticks = _cost_ticks([one.cost for one in tried if one.cost] or [1])
    floor = min(8, math.floor(10 * min(one.quality for one in tried))) // 2 * 2 / 10
    most_tasks = max(one.tasks for one in tried)

    def x(cost: float) -> float:
        share = math.log(max(cost, ticks[0]) / ticks[0]) / math.log(ticks[-1] / ticks[0])
        return round(LEFT + (RIGHT - LEFT) * share, 1)

    def y(quality: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (quality - floor) / (1 - floor), 1)

    def radius(tasks: int) -> float:
        return round(_SMALLEST + (_LARGEST - _SMALLEST) * math.sqrt(tasks / most_tasks), 1)

    name, label = cost_axis(search.cost_unit, ticks[-1])
    qualities = [floor + (1 - floor) * step / 4 for step in range(5)]
    return SearchChart(
        [Dot(one, x(one.cost), y(one.quality), radius(one.tasks)) for one in reversed(tried)],
        name,
        [(x(tick), label(tick)) for tick in ticks],
        [(y(quality), units.percent(round(quality, 2))) for quality in qualities],
    )


def _cost_ticks(costs: list[float]) -> list[float]:
    low, high = min(costs) / 1.1, max(costs) * 1.1
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 2)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        round_costs = [factor * 10.0**power for power in powers for factor in factors]
        first = max(cost for cost in round_costs if cost <= low)
        last = min(cost for cost in round_costs if cost >= high)
        if len(ticks := [cost for cost in round_costs if first <= cost <= last]) <= _MOST_TICKS:
            break
    return ticks
