"""The search on simulated tables, whose true pass rates are known, and its speed on a large one.

python benchmarks/search_shapes.py [SEEDS]
"""

import sys
import time

import numpy as np
from scipy.special import ndtr
from search_tables import RIVALS, Table, search_table

from patternbench.analysis.intervals import rate_interval
from patternbench.results.criteria import Criteria

SHARE = 0.12
SHAPES = ("structured", "no structure", "near ties", "dearest is best", "near 100%")


def simulated(shape, seed, models=7, tasks=300):
    """Two agents, each on any model. Returns the table, and each design's true pass rate."""
    rng = np.random.default_rng(seed)
    first, second = np.divmod(np.arange(models**2), models)
    prices = 1e-4 * np.geomspace(1, 30, models)
    skills = np.linspace(-1, 1, models) if shape == "dearest is best" else rng.normal(size=models)
    own = rng.normal(size=models**2)
    merit = 0.4 * skills[first] + skills[second] + 0.2 * own * (shape != "dearest is best")
    centre, spread = {"near ties": (0.5, 0.03), "near 100%": (1.9, 0.3)}.get(shape, (0.2, 0.3))
    level = centre + spread * (own if shape == "no structure" else merit)
    # A task is hard partly for all, partly for one model, and partly for one design.
    for_models = rng.normal(size=(models, tasks))[
        rng.permutation(second) if shape == "no structure" else second
    ]
    hardness = 0.7 * rng.normal(size=tasks) + 0.5 * for_models
    hardness = hardness + np.sqrt(0.26) * rng.normal(size=hardness.shape)
    sizes = rng.lognormal(0, 0.4, tasks) * rng.lognormal(0, 0.3, hardness.shape)
    names = [f"first=m{a}:second=m{b}" for a, b in zip(first, second, strict=True)]
    costs = (prices[first] + 2 * prices[second])[:, None] * sizes
    return Table(names, (hardness < level[:, None]).astype(float), costs), ndtr(level)


def one_search(shape, seed):
    """Each method's loss, whether the interval held, the stated chance, and if it was right."""
    table, rates = simulated(shape, seed)
    search = search_table(table, Criteria(margin=0), SHARE * table.whole_cost)
    rng = np.random.default_rng(seed)
    picks = [
        search.pick,
        *(rival(table, None, search.purse.spent, rng) for rival in RIVALS.values()),
    ]
    held_out = search.checking.grades[search.pick, : search.checked]
    low, high = rate_interval(held_out.mean(), len(held_out))
    return (
        *(100 * (rates.max() - rates[picks])),
        low <= rates[search.pick] <= high,
        search.belief.chances[search.pick],
        search.pick == rates.argmax(),
    )


def time_a_large_search():
    table, _ = simulated("structured", 0, models=23, tasks=2000)
    start = time.perf_counter()
    search = search_table(table, Criteria(), SHARE * table.whole_cost)
    seconds, trials = time.perf_counter() - start, search.choosing.counts.sum()
    print(
        f"\n{len(table.names)} designs, 2,000 tasks: {seconds:.1f} s to choose {trials:,} trials."
    )


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    print(
        "| shape | points lost | by halving | by random | interval holds | chance given | right |"
    )
    for shape in SHAPES:
        means = np.mean([one_search(shape, seed) for seed in range(seeds)], axis=0)
        cells = [f"{lost:.1f}" for lost in means[:3]] + [f"{share:.0%}" for share in means[3:]]
        print(f"| {shape} | {' | '.join(cells)} |", flush=True)
    time_a_large_search()
